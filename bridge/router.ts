import { nearest } from "../core/nearest.ts";
import type { Action, Asker } from "../core/notice.ts";
import { chatLines } from "../core/wording/chat.ts";
import { commandLines } from "../core/wording/commands.ts";
import type { Line } from "../core/wording/line.ts";
import type { Heard } from "./channel.ts";
import type { Chosen } from "./choices.ts";
import type { Command, CommandReply } from "./command.ts";
import type { Desk } from "./desk.ts";
import { commandIn, controlIn, standsAlone } from "./phrases.ts";
import type { Triage } from "./triage/triage.ts";
import type { Turns } from "./turns/turns.ts";

export interface RouterParts {
  desk: Desk;
  turns: Turns;
  triage: Triage;
  commands: readonly Command[];
  actions: Readonly<Record<string, Action>>;
  /** Stops whatever this chat started, with no question asked. */
  stopChat(asker: Asker): CommandReply | undefined;
  jobOf(chat: string, platformMessage: string): number | undefined;
  settle(id: number): void;
  onOwnerSaid(chat: string, text: string): void;
}

type Message = Extract<Heard["content"], { kind: "message" }>;
type Reply = CommandReply | Line | undefined;

const COMMAND_FOR = { status: "jobs", stop: "stop", "which-model": "model" } as const;

export function createRouter(parts: RouterParts) {
  const { desk, turns, triage, commands, actions } = parts;
  const { core, chats, choices, jobs, store } = desk;

  /** What a message leads to is stored in the transaction that takes it out of the inbox. */
  function route({ id, chat, role, content }: Heard): Promise<void> | undefined {
    const reply = core.db.transaction(() => {
      parts.settle(id);
      const asker = { chat, lang: chats.langOf(chat) };
      const reply = role === "owner" ? fromOwner(content, asker) : fromGuest(content, asker);
      if (reply instanceof Promise) return { later: reply };
      return say(chat, reply);
    });
    return reply?.later.then((late) => say(chat, late));
  }

  function fromOwner(content: Heard["content"], asker: Asker): Reply | Promise<Reply> {
    if (content.kind === "tap") return act(choices.tap(content.button), asker);
    if (content.kind === "stop") return parts.stopChat(asker);
    const { chat } = asker;
    const text = content.text.trim();

    const typed = commandIn(text);
    const command = typed && findCommand(typed.name === "start" ? "help" : typed.name);
    if (command) return command.run(typed.argument, asker);
    const meant =
      typed &&
      nearest(
        typed.name,
        commands.map(({ name }) => name),
        typed.name.length > 4 ? 2 : 1,
      );
    if (meant) return commandLines.didYouMean(typed.name, meant);
    if (typed && !typed.argument) return commandLines.unknown(typed.name);

    const repliesTo = content.replyTo === undefined ? undefined : parts.jobOf(chat, content.replyTo);
    const isBare = content.files.length === 0;
    const waiting = turns.current(chat);
    const active = jobs.active();
    // A password says nothing about the chat's language, and must stay out of the searchable history.
    const maybeSecret = waiting?.question?.secret || active.some(({ question }) => question?.secret);
    const speaker = { chat, lang: maybeSecret ? asker.lang : chats.hear(chat, text) };

    const chosen = isBare ? choices.typed(chat, text, repliesTo) : undefined;
    if (chosen) return act(chosen, speaker);

    const phrase = isBare
      ? controlIn(
          text,
          active.map(({ name }) => name),
        )
      : undefined;
    const control = phrase && phrase.control !== "recap" ? findCommand(COMMAND_FOR[phrase.control]) : undefined;
    const jobName = phrase?.name ?? active.find((job) => job.id === repliesTo)?.name;
    if (control) return control.run(control.name === "stop" ? (jobName ?? "") : "", speaker);

    const isAnswer =
      waiting?.question?.open && isBare && text && repliesTo === undefined && !phrase && !standsAlone(text);
    if (isAnswer && turns.answer(waiting, text)) return undefined;

    if (!maybeSecret) parts.onOwnerSaid(chat, text);
    triage.take(newTurn(content, "owner", speaker, phrase?.control === "recap"), repliesTo);
    return undefined;
  }

  function fromGuest(content: Heard["content"], asker: Asker): Reply | Promise<Reply> {
    if (content.kind === "tap") return chatLines.ownerOnly;
    if (content.kind === "stop") return parts.stopChat(asker);
    const name = commandIn(content.text)?.name;
    if (name === "new") return findCommand(name)?.run("", asker);
    if (name === "stop") return parts.stopChat(asker) ?? commandLines.idle;
    if (name === "help" || name === "start") return commandLines.guestIntro;
    if (name && findCommand(name)) return chatLines.ownerOnly;
    turns.enqueue(newTurn(content, "guest", { ...asker, lang: chats.hear(asker.chat, content.text) }));
    return undefined;
  }

  function newTurn({ text, material, files, images }: Message, role: Heard["role"], asker: Asker, recap = false) {
    return store.add({ words: text.trim(), material, files, images, role, recap, state: "sorting" }, asker);
  }

  function findCommand(name: string): Command | undefined {
    return commands.find((command) => command.name === name);
  }

  function act(chosen: Chosen | undefined, asker: Asker): Reply | Promise<Reply> {
    const action = chosen && actions[chosen.action];
    return action ? action(chosen.value, asker) : chatLines.staleChoice;
  }

  function say(chat: string, reply: Reply): undefined {
    if (!reply) return;
    const said = "text" in reply ? reply : { text: reply[chats.langOf(chat)] };
    desk.notify({ chat, kind: "answer", ends: "done", ...said });
  }

  return {
    route,
    /** Whether text must not wait behind anything. */
    isUrgent: (text: string) => commandIn(text) !== undefined || controlIn(text, []) !== undefined,
  };
}
