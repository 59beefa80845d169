import type { Cancel } from "../../core/clock.ts";
import { messageOf } from "../../core/errors.ts";
import { SECOND_MS } from "../../core/time.ts";
import { chatLines } from "../../core/wording/chat.ts";
import type { Line } from "../../core/wording/line.ts";
import { channelOf } from "../channel.ts";
import type { Desk } from "../desk.ts";
import { standsAlone } from "../phrases.ts";
import { isOneOff } from "../terminal/chats.ts";
import { type Turn, textOf } from "../turns/store.ts";
import type { Turns } from "../turns/turns.ts";
import { sortMessage } from "./sort.ts";

const ACTION = "triage";

/** Decides whether the owner's message is for a running job or is a turn of its own, asking once when unsure. */
export class Triage {
  readonly #waits = new Map<number, Cancel>();
  readonly #closing = new AbortController();
  /** Messages are sorted one at a time, so that additions keep their order. */
  #line: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly desk: Desk,
    private readonly turns: Turns,
  ) {
    turns.onFreed = (chat) => {
      for (const turn of desk.store.inChat(chat)) if (turn.state === "queued") this.take(turn);
    };
  }

  /** Takes a stored turn. `repliesTo` is the job whose message it answers. */
  take(turn: Turn, repliesTo?: number): void {
    const { store, jobs } = this.desk;
    const { chat } = turn.scope;
    for (const unanswered of store.inChat(chat)) if (unanswered.state === "asking") this.#startAsNew(unanswered);
    if (repliesTo !== undefined && !turn.recap) return this.#giveTo(repliesTo, turn);

    const isNew = turn.role === "guest" || turn.recap || isOneOff(chat) || standsAlone(turn.words);
    if (isNew || jobs.active().length === 0) return this.turns.enqueue(turn);
    store.update(turn.id, { state: "sorting" });
    this.#sortInTurn(turn);
  }

  recover(): void {
    for (const turn of this.desk.store.all()) {
      if (turn.state === "sorting") this.#sortInTurn(turn);
      if (turn.state === "asking") this.#wait(turn);
    }
  }

  readonly actions = {
    [ACTION]: (value: string): Line | undefined => {
      const [id, route] = value.split(":");
      const turn = this.desk.store.get(Number(id));
      if (turn?.state !== "asking") return chatLines.staleChoice;
      this.#endWait(turn);
      if (route === "add" && turn.job !== undefined) this.#giveTo(turn.job, turn);
      else this.turns.enqueue(turn);
      return undefined;
    },
  };

  async close(): Promise<void> {
    this.#closing.abort();
    for (const cancel of this.#waits.values()) cancel();
    await this.#line;
  }

  #sortInTurn(turn: Turn): void {
    this.#line = this.#line
      .then(() => this.#sort(turn))
      .catch((error: unknown) => {
        this.desk.core.log.error({ err: error }, `A message could not be sorted: ${messageOf(error)}`);
        this.turns.enqueue(turn);
      })
      .catch(() => {});
  }

  async #sort(turn: Turn): Promise<void> {
    const { core, jobs, runner, store, channels } = this.desk;
    const { scope } = turn;
    const { signal } = this.#closing;
    const [first, ...rest] = jobs.active();
    const presence = channels.get(channelOf(scope.chat))?.present(scope.chat);
    try {
      const sorted = first && (await sortMessage(runner, [first, ...rest], { text: textOf(turn), scope, signal }));
      if (signal.aborted || !store.get(turn.id)) return;
      core.db.transaction(() => {
        if (!sorted || sorted.route === "new") this.turns.enqueue(turn);
        else if (sorted.route === "add") this.#giveTo(sorted.job.id, turn);
        else this.#ask(turn, sorted.job.id);
      });
      // A turn that starts now shows its own presence first, so the chat's typing sign does not flicker.
      await Promise.resolve();
    } finally {
      presence?.end();
    }
  }

  /** An answer if the job has asked for one, else an addition; and if the job has just ended, a new turn. */
  #giveTo(id: number, turn: Turn): void {
    const { jobs, store, notify } = this.desk;
    const job = jobs.get(id);
    const isAnswer =
      job?.question?.open && turn.words !== "" && jobs.answer(id, job.question.secret ? turn.words : textOf(turn));
    if (!job || !(isAnswer || jobs.add(id, textOf(turn)))) return this.turns.enqueue(turn);
    store.remove(turn.id);
    const line = isAnswer ? chatLines.answerTaken(job.name) : chatLines.added(job.name);
    notify({ chat: turn.scope.chat, kind: "info", job: id, text: line[turn.scope.lang] });
  }

  #ask(turn: Turn, id: number): void {
    const { core, jobs, store, notify } = this.desk;
    const { chat, lang } = turn.scope;
    const job = jobs.active().find((active) => active.id === id);
    if (!job) return this.turns.enqueue(turn);
    const asking = { ...turn, state: "asking" as const, job: id, since: core.clock.now() };
    store.update(turn.id, asking);
    notify({
      chat,
      kind: "question",
      text: chatLines.addOrNew(job.name)[lang],
      choices: [
        { label: chatLines.add[lang], action: ACTION, value: `${turn.id}:add`, words: ["add", "加", "加入", "追加"] },
        { label: chatLines.asNew[lang], action: ACTION, value: `${turn.id}:new`, words: ["new", "新", "新的", "新規"] },
      ],
    });
    this.#wait(asking);
  }

  #wait(turn: Turn): void {
    const { core } = this.desk;
    const left = turn.since + core.settings.get("LEGWORK_TRIAGE_WAIT_SECONDS") * SECOND_MS - core.clock.now();
    this.#waits.set(
      turn.id,
      core.clock.after(left, () => core.db.transaction(() => this.#startAsNew(turn))),
    );
  }

  #startAsNew(turn: Turn): void {
    this.#endWait(turn);
    if (this.desk.store.get(turn.id)?.state === "asking") this.turns.enqueue(turn);
  }

  #endWait({ id }: Turn): void {
    this.#waits.get(id)?.();
    this.#waits.delete(id);
    this.desk.choices.withdraw({ action: ACTION, value: `${id}:new` });
  }
}
