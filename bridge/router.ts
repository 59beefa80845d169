import { nearest } from "../core/nearest.ts";
import type { Action, Asker } from "../core/notice.ts";
import { chatLines } from "../core/wording/chat.ts";
import { commandLines } from "../core/wording/commands.ts";
import type { Line } from "../core/wording/line.ts";
import type { Question } from "../runner/tool.ts";
import type { Heard } from "./channel.ts";
import type { Chosen } from "./choices.ts";
import type { Command, CommandReply } from "./command.ts";
import type { Desk } from "./desk.ts";
import { commandIn, controlIn, looksLikeSecret, standsAlone } from "./phrases.ts";
import { isOneOff } from "./terminal/chats.ts";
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

function answers(words: string, question: Question | undefined): boolean {
  if (!words || !question?.open) return false;
  return !standsAlone(words) || (question.secret === true && looksLikeSecret(words));
}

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

  /** In order: a tap, a command, a typed choice, a control phrase, the answer to a turn's question, else a request. */
  function fromOwner(content: Heard["content"], asker: Asker): Reply | Promise<Reply> {
    if (content.kind === "tap") return act(choices.tap(content.button), asker);
    if (content.kind === "stop") return parts.stopChat(asker);
    const { chat } = asker;
    const text = content.text.trim();
    const job = jobAddressed(chat, content);

    const typed = commandIn(text);
    const command = typed && findCommand(typed.name === "start" ? "help" : typed.name);
    if (command) return runCommand(command, typed.argument, job, asker);
    const slip = typed && noSuchCommand(typed);
    if (slip) return slip;

    const turn = turns.current(chat);
    const active = jobs.active();
    // A password says nothing about the chat's language, and must stay out of the searchable history.
    const maybeSecret = [turn, ...active].some((work) => work?.question?.secret);
    const speaker = maybeSecret ? asker : { chat, lang: chats.hear(chat, text) };
    // A caption is about its file, whatever it says.
    const words = content.files.length === 0 ? text : "";
    const names = active.map(({ name }) => name);
    const phrase = controlIn(words, names);

    const chosen = choices.typed(chat, words, {
      job,
      isReply: content.replyTo !== undefined,
      latestOnly: phrase !== undefined || turn?.question?.open,
    });
    if (chosen) return act(chosen, speaker);

    const control = phrase && phrase.control !== "recap" && findCommand(COMMAND_FOR[phrase.control]);
    if (control) return runCommand(control, phrase.control === "stop" ? (phrase.name ?? "") : "", job, speaker);

    if (turn && !phrase && job === undefined && answers(words, turn.question) && turns.answer(turn, words)) return;

    if (!maybeSecret) parts.onOwnerSaid(chat, text);
    // A running job has no need to be quoted its own card or question.
    const isToJob = content.replyTo !== undefined && words !== "" && active.some(({ id }) => id === job);
    triage.take(
      newTurn(isToJob ? { ...content, material: "" } : content, "owner", speaker, phrase?.control === "recap"),
      job,
    );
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

  /** The job whose message this replies to. All that `legwork ask` says after its request is said to its job. */
  function jobAddressed(chat: string, { replyTo }: Message): number | undefined {
    return replyTo === undefined ? jobOfOneOff(chat)?.id : parts.jobOf(chat, replyTo);
  }

  function jobOfOneOff(chat: string) {
    return isOneOff(chat) ? jobs.active().find(({ scope }) => scope.chat === chat) : undefined;
  }

  /** A stop or resume that replies to a job's message means that job, and no other. */
  function runCommand(command: Command, argument: string, job: number | undefined, asker: Asker) {
    const meansJob = !argument && job !== undefined && (command.name === "stop" || command.name === "resume");
    return command.run(meansJob ? (jobs.get(job)?.name ?? `#${job}`) : argument, asker);
  }

  /** Undefined for text such as "/tmp is full", which is a request. */
  function noSuchCommand({ name, argument }: { name: string; argument: string }): Line | undefined {
    const known = commands.map((command) => command.name);
    const meant = nearest(name, known, name.length > 4 ? 2 : 1);
    if (meant) return commandLines.didYouMean(name, meant);
    return argument ? undefined : commandLines.unknown(name);
  }

  function act(chosen: Chosen | undefined, asker: Asker): Reply | Promise<Reply> {
    const action = chosen && actions[chosen.action];
    return action ? action(chosen.value, asker) : chatLines.staleChoice;
  }

  function say(chat: string, reply: Reply): undefined {
    if (!reply) return;
    const said = "text" in reply ? reply : { text: reply[chats.langOf(chat)] };
    // `legwork ask` ends with its job, not with the thanks for an answer, and reads on while the job still asks.
    const job = jobOfOneOff(chat);
    if (job) desk.notify({ chat, kind: job.question ? "question" : "info", text: said.text });
    else desk.notify({ chat, kind: "answer", ends: "done", ...said });
  }

  return {
    route,
    /** Whether text must not wait behind anything. */
    isUrgent: (text: string) => commandIn(text) !== undefined || controlIn(text, []) !== undefined,
  };
}
