import type { Cancel } from "../../../core/clock.ts";
import { messageOf } from "../../../core/errors.ts";
import { paragraphs } from "../../../core/text.ts";
import { SECOND_MS } from "../../../core/time.ts";
import { receiptLines } from "../../../core/wording/answers.ts";
import { chatLines } from "../../../core/wording/chat.ts";
import { commandLines } from "../../../core/wording/commands.ts";
import type { Line } from "../../../core/wording/line.ts";
import type { Desk } from "../desk.ts";
import { isSmallTalk, standsAlone } from "../phrases.ts";
import { Foreground } from "./foreground.ts";
import { ANSWER_ACTION, buttonFor, questionNotice } from "./question.ts";
import { isCorrection, isInTriage, joined, nameOf, type Turn } from "./store.ts";

/** How long a message waits behind a running tool before that turn is made a job, to free the chat. */
const PATIENCE_MS = 5 * SECOND_MS;
const MOST_RESTARTS = 3;
const FILES_SHOWN = 10;

const hasChat = ({ state }: Turn) => state === "running" || state === "waiting";

/** Any other message moves on from a turn's question, and the model reads it with that question in view. */
const leavesQuestionOpen = (next: Turn, { question }: Turn) =>
  question?.secret || next.recap || isSmallTalk(next.words);

/** Gives each chat to one turn at a time, in order. */
export class Turns {
  /** Called when a turn has become a job with messages still waiting, which may now be additions to it. */
  onFreed?: (chat: string) => void;
  readonly #playing = new Map<string, Foreground>();
  readonly #patience = new Map<string, Cancel>();
  readonly #busy = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();

  constructor(private readonly desk: Desk) {}

  /** Goes on with the turns that the last process left, in one chat or in all. */
  recover(chat?: string): void {
    const { store, core } = this.desk;
    const left = chat === undefined ? store.all() : store.inChat(chat);
    for (const turn of left) {
      if (turn.state !== "running" || turn.saidModelIsDown || this.#playing.has(turn.scope.chat)) continue;
      const restarts = (turn.restarts ?? 0) + 1;
      if (restarts < MOST_RESTARTS) store.update(turn.id, { restarts });
      else core.db.transaction(() => this.#fail(turn, chatLines.keptRestarting(nameOf(turn))));
    }
    for (const { scope } of left) this.#next(scope.chat);
  }

  /** Puts a stored turn in line. It joins the one before it, if that has not yet said or done anything. */
  enqueue(turn: Turn): void {
    const { store, core } = this.desk;
    const { chat } = turn.scope;
    core.db.transaction(() => {
      const [first, ...others] = store.inChat(chat).filter((other) => other.id !== turn.id && !isInTriage(other));
      store.update(turn.id, { state: "queued" });
      if (!first || others.length > 0 || first.id > turn.id) return;
      if (first.state === "waiting" && !leavesQuestionOpen(turn, first)) this.#lapse(first);
      const isOpen = !first.acted || (first.rehearsing && !standsAlone(turn.words));
      if (isOpen && !first.recap && !turn.recap) this.#merge(first, turn);
    });
    this.#later(() => this.#next(chat));
  }

  /** The turn that has this chat, or is about to. */
  current(chat: string): Turn | undefined {
    const turns = this.desk.store.inChat(chat);
    return turns.find(hasChat) ?? turns.find(({ state }) => state === "queued");
  }

  /** Gives a waiting turn the owner's answer. False when its question is no longer open. */
  answer(turn: Turn, answer: string): boolean {
    const { store, runner } = this.desk;
    if (turn.state !== "waiting" || !turn.question || !runner.answer(turn.question.id, answer)) return false;
    this.#withdrawButtons(turn);
    store.update(turn.id, { state: "running", question: undefined });
    this.#later(() => this.#next(turn.scope.chat));
    return true;
  }

  /** Shows a waiting turn's question again, as the chat's latest message. */
  askAgain(turn: Turn): void {
    if (!turn.question) return;
    const notice = questionNotice(turn, turn.question);
    this.#withdrawButtons(turn);
    this.desk.notify({ ...notice, text: `${chatLines.stillAsking[turn.scope.lang]}\n\n${notice.text}` });
  }

  readonly actions = {
    [ANSWER_ACTION]: (value: string): Line | undefined => {
      const [id = 0, questionId, option = 0] = value.split(":").map(Number);
      const turn = this.desk.store.get(id);
      const answer = turn?.question?.id === questionId ? turn?.question?.options[option]?.value : undefined;
      return turn && answer !== undefined && this.answer(turn, answer) ? undefined : chatLines.staleChoice;
    },
  };

  /**
   * Ends a turn and its corrections at once, so that no late answer follows, then says what it had changed. With
   * `closing`, that is said even when it is nothing, as the request's last word.
   */
  stop(turn: Turn, closing?: Line): void {
    const { notify, store } = this.desk;
    const { chat, lang } = turn.scope;
    if (turn.acted) for (const { id } of store.inChat(chat).filter(isCorrection)) store.remove(id);
    const changed = this.#abandon(turn);
    this.#track(
      changed.then((paths) => {
        const line = commandLines.alreadyChanged(paths.slice(0, FILES_SHOWN), Math.max(paths.length - FILES_SHOWN, 0));
        const text = (paths.length > 0 ? line : receiptLines.unchanged)[lang];
        if (closing) notify({ chat, kind: "answer", text: paragraphs(closing[lang], text), ends: "not-done" });
        else if (paths.length > 0) notify({ chat, kind: "info", text });
      }),
    );
    this.#later(() => this.#next(chat));
  }

  /** Compacts a chat in the background, when it is due or, with `asked`, in any case. */
  compact(turn: Pick<Turn, "scope" | "role">, asked = false): void {
    const { runner, chats, notify } = this.desk;
    const { scope, role } = turn;
    const request = {
      transcript: chats.transcriptOf(scope.chat),
      scope,
      priority: role === "guest" ? "guest" : asked ? "owner" : "job",
      signal: this.#closing.signal,
    } as const;
    const say = (line: Line) =>
      notify({ chat: scope.chat, kind: asked ? "answer" : "progress", text: line[scope.lang] });
    this.#track(
      runner.compactChat(request, asked).then((result) => {
        if (request.signal.aborted || request.transcript !== chats.transcriptOf(scope.chat)) return;
        if (result?.how === "by-rule" && role === "owner") say(chatLines.compactedByRule);
        else if (!asked) return;
        else if (!result) say(commandLines.cannotCompact);
        else if (result.how === "unchanged") say(commandLines.alreadyShort);
        else say(commandLines.compacted(result.tokensBefore, result.tokensAfter));
      }),
    );
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const cancel of this.#patience.values()) cancel();
    for (const foreground of this.#playing.values()) foreground.interrupt();
    while (this.#busy.size > 0) await Promise.all(this.#busy);
  }

  #merge(into: Turn, turn: Turn): void {
    const { store } = this.desk;
    store.update(into.id, {
      ...joined(into, turn),
      untold: into.state === "running" ? joined(turn) : into.untold && joined(into.untold, turn),
      state: "queued",
      scope: { ...into.scope, lang: turn.scope.lang },
      saidModelIsDown: false,
    });
    store.remove(turn.id);
    this.#interrupt(into);
  }

  #next(chat: string): void {
    if (this.#closing.signal.aborted) return;
    if (this.#playing.has(chat)) return this.#mindTheWait(chat);
    const turn = this.current(chat);
    if (turn && (turn.state !== "waiting" || this.#hasQueue(chat))) this.#track(this.#play(turn));
  }

  async #play(turn: Turn): Promise<void> {
    const { core, store, changes } = this.desk;
    const { chat, work } = turn.scope;
    const foreground = new Foreground(this.desk, turn, () => this.#mindTheWait(chat));
    this.#playing.set(chat, foreground);
    try {
      // The next message must not wait for the answer to a question, so a job keeps that open.
      if (turn.state === "waiting") {
        this.#withdrawButtons(turn);
        foreground.handOff("slow");
      } else await foreground.play();

      const { ended } = foreground;
      if (ended === "handed-off") this.onFreed?.(chat);
      if (ended === "finished" || store.get(turn.id)?.state === "waiting") await changes.settle(work);
      // After the reply has left, so that it is not kept waiting.
      if (ended === "finished") this.#track(new Promise(setImmediate).then(() => this.compact(turn)));
    } catch (error) {
      core.log.error({ err: error }, `A turn failed: ${messageOf(error)}`);
      const line = turn.role === "owner" ? chatLines.broke(messageOf(error)) : chatLines.guestUnavailable;
      if (store.get(turn.id)) core.db.transaction(() => this.#fail(foreground.turn, line));
    } finally {
      this.#patience.get(chat)?.();
      this.#patience.delete(chat);
      this.#playing.delete(chat);
    }
    this.#next(chat);
  }

  /** A message should not wait long behind a tool that may run for minutes. */
  #mindTheWait(chat: string): void {
    const isHeldUp = () => this.#playing.get(chat)?.inTool && this.#hasQueue(chat);
    if (this.#patience.has(chat) || !isHeldUp()) return;
    const cancel = this.desk.core.clock.after(PATIENCE_MS, () => {
      this.#patience.delete(chat);
      if (isHeldUp()) this.#playing.get(chat)?.handOff("slow");
    });
    this.#patience.set(chat, cancel);
  }

  #hasQueue(chat: string): boolean {
    return this.desk.store.inChat(chat).some(({ state }) => state === "queued");
  }

  /** The owner has moved on, and must not be left thinking that the earlier request is still in hand. */
  #lapse(turn: Turn): void {
    void this.#drop(turn);
    const { chat, lang } = turn.scope;
    this.desk.notify({ chat, kind: "info", text: chatLines.lapsed(nameOf(turn))[lang] });
  }

  #fail(turn: Turn, line: Line): void {
    void this.#abandon(turn);
    this.desk.notify({ chat: turn.scope.chat, kind: "answer", text: line[turn.scope.lang], ends: "not-done" });
  }

  /** Drops a turn and, if the model has been told it, closes it there, so that it is not taken up again. */
  #abandon(turn: Turn): Promise<string[]> {
    const changed = this.#drop(turn);
    if (hasChat(turn) || turn.untold) this.desk.runner.abandon(this.desk.chats.transcriptOf(turn.scope.chat));
    return changed;
  }

  #interrupt({ id, scope }: Turn): void {
    const playing = this.#playing.get(scope.chat);
    if (playing?.turn.id === id) playing.interrupt();
  }

  /** Removes a turn and ends its work. Resolves, once its tools are dead, to the files that it changed. */
  #drop(turn: Turn): Promise<string[]> {
    const { store, runner, changes } = this.desk;
    this.#interrupt(turn);
    store.remove(turn.id);
    this.#withdrawButtons(turn);
    const changed = runner.stop(turn.scope.work).then(() => changes.settle(turn.scope.work));
    this.#track(changed);
    return changed.then((files) => files.map(({ path }) => path));
  }

  #withdrawButtons({ id, question }: Turn): void {
    if (question) this.desk.choices.withdraw(buttonFor(id, question, 0));
  }

  /** Runs after the caller's transaction has committed. */
  #later(act: () => void): void {
    this.#track(Promise.resolve().then(act));
  }

  #track(work: Promise<unknown>): void {
    const tracked = work
      .catch((error: unknown) => this.desk.core.log.error({ err: error }, `A turn failed: ${messageOf(error)}`))
      .finally(() => this.#busy.delete(tracked));
    this.#busy.add(tracked);
  }
}
