import { type Cancel, sleep } from "../../../core/clock.ts";
import { replyLanguage } from "../../../core/language.ts";
import type { Notice } from "../../../core/notice.ts";
import { paragraphs } from "../../../core/text.ts";
import { SECOND_MS } from "../../../core/time.ts";
import { chatLines } from "../../../core/wording/chat.ts";
import type { Line } from "../../../core/wording/line.ts";
import type { NewJob } from "../../../orchestrator/jobs.ts";
import { type ModelFailure, passesByItself } from "../../../providers/model.ts";
import { endsInFailure, receiptOf } from "../../../runner/receipt.ts";
import type { Addition, Answered, RunOutcome } from "../../../runner/runner.ts";
import { channelOf, type Presence } from "../../channels/channel.ts";
import { isOneOff } from "../../channels/terminal/chats.ts";
import type { Desk } from "../desk.ts";
import { isSmallTalk } from "../phrases.ts";
import { openingLine } from "./opening.ts";
import { questionNotice } from "./question.ts";
import { recap } from "./recap.ts";
import { isCorrection, joined, type Turn, textOf } from "./store.ts";

const RETRY_SECONDS = [0.25, 0.75, 2];

type HandOffReason = NonNullable<NewJob["handOff"]>["why"];

/** One turn while it has the chat: from telling the model, to an answer, a question, a job or a plain failure. */
export class Foreground {
  /** A tool is running, so the model cannot hear anything until it ends. */
  inTool = false;
  /** How the turn left the chat: with an answer or a failure, or as a job. */
  ended: "finished" | "handed-off" | undefined;
  readonly #interrupt = new AbortController();
  readonly #transcript: string;
  #presence: Presence | undefined;
  #handedOff: (() => void) | undefined;

  constructor(
    private readonly desk: Desk,
    public turn: Turn,
    private readonly onTool: () => void,
  ) {
    this.#transcript = desk.chats.transcriptOf(turn.scope.chat);
  }

  /** Ends the play without touching the stored turn, so that it can be merged, dropped or played again. */
  interrupt(): void {
    this.#interrupt.abort();
  }

  async play(): Promise<void> {
    const { core, channels, runner } = this.desk;
    const { signal } = this.#interrupt;
    const { chat } = this.turn.scope;
    try {
      for (let failures = 0; !signal.aborted; failures++) {
        if (!this.turn.saidModelIsDown) this.#presence ??= channels.get(channelOf(chat))?.present(chat);
        const room = await runner.room();
        const outcome = room.kind === "model-failed" ? room : await this.#attempt();
        this.inTool = false;
        if (signal.aborted || this.ended) return;
        if (outcome.kind !== "model-failed" || !passesByItself(outcome.failure)) return await this.#conclude(outcome);

        const retry = RETRY_SECONDS[failures];
        if (retry === undefined && isOneOff(chat) && outcome.failure.kind === "down")
          return await this.#conclude(outcome);
        if (retry === undefined) this.#sayModelIsDown(outcome.failure);
        await sleep(core.clock, (retry ?? core.settings.get("LEGWORK_BACKEND_POLL_SECONDS")) * SECOND_MS, signal);
      }
    } finally {
      this.#endPresence();
    }
  }

  /** Makes the owner's turn a job. Nothing is killed: what is in flight lands in the job's transcript. */
  handOff(why: HandOffReason): void {
    const { core, runner, jobs, store } = this.desk;
    const { id, scope, words, files, role } = this.turn;
    if (role !== "owner" || this.#interrupt.signal.aborted) return;
    const transcript = `handed:${scope.work}`;
    core.db.transaction(() => {
      if (!store.remove(id)) return;
      jobs.begin({ scope, goal: textOf(this.turn), ownWords: words, files, handOff: { transcript, why } });
      // Last, since it also turns the live run to the fork, which a rollback would not undo.
      runner.handOff(this.#transcript, transcript, scope.work);
    });
    this.ended = "handed-off";
    this.#endPresence();
    this.#handedOff?.();
  }

  async #attempt(): Promise<RunOutcome> {
    const { core, runner } = this.desk;
    const { signal } = this.#interrupt;
    const { scope, role } = this.turn;
    if (this.turn.recap) return recap(this.desk, this.turn, signal);
    if (this.turn.state === "queued") this.#tell(await replyLanguage(this.turn.words, scope.lang));
    if (signal.aborted) return { kind: "cancelled" };

    let cancelTimer: Cancel | undefined;
    const handedOff = new Promise<RunOutcome>((resolve) => {
      this.#handedOff = () => resolve({ kind: "cancelled" });
      const seconds = core.settings.get("LEGWORK_FOREGROUND_SECONDS");
      cancelTimer = core.clock.after(seconds * SECOND_MS, () => this.handOff("slow"));
    });
    const run = runner.run({
      transcript: this.#transcript,
      scope,
      priority: role,
      maxRounds: core.settings.get("LEGWORK_HANDOFF_ROUND") - 1,
      maxTokens: Number.POSITIVE_INFINITY,
      maxCompactions: 1,
      foreground: true,
      signal,
      onText: (soFar) => this.#presence?.draft(core.secrets.mask(soFar)),
      onRound: (calls, said) => this.#startRound(openingLine(calls, said, scope.lang, core.secrets)),
      onRehearsal: (line) => this.#startRound(core.secrets.mask(line), true),
      onCompactedByRule: () =>
        role === "owner" && this.#say({ kind: "info", text: chatLines.compactedByRule[scope.lang] }),
      takeAdditions: () => this.#takeCorrections(),
    });
    return Promise.race([run, handedOff]).finally(cancelTimer);
  }

  #tell(language: string | undefined): void {
    const { core, runner, chats, jobs } = this.desk;
    const { scope, role } = this.turn;
    const ask = this.turn.untold ?? this.turn;
    if (this.#interrupt.signal.aborted) return;
    const isOwner = role === "owner";
    core.db.transaction(() => {
      const context = [
        ...chats.takeNotes(scope.chat).map((said) => `(You sent the user: ${said})`),
        ...(isOwner ? jobs.active() : []).map(({ name }) => `(The job "${name}" goes on by itself; leave it.)`),
      ];
      runner.tell({
        transcript: this.#transcript,
        scope,
        context,
        text: [textOf(ask), language && `(Reply in ${language}.)`].filter(Boolean).join("\n"),
        about: isOwner ? ask.words : undefined,
        ownerWords: ask.words,
        images: ask.images,
        files: ask.files,
        timeless: !ask.material && isSmallTalk(ask.words),
      });
      this.#update({ state: "running", untold: undefined });
    });
  }

  #startRound(opening: string | undefined, rehearsing = false): void {
    if (this.ended || this.#interrupt.signal.aborted) return;
    this.inTool = true;
    this.desk.core.db.transaction(() => {
      if (opening && !this.turn.opened) this.#say({ kind: "opening", text: opening });
      // A rehearsal starts over after a restart, so it is no sign of progress.
      const restarts = rehearsing ? this.turn.restarts : 0;
      this.#update({ acted: true, rehearsing, opened: this.turn.opened || opening !== undefined, restarts });
    });
    this.onTool();
  }

  #takeCorrections(): Addition | undefined {
    const { store } = this.desk;
    this.inTool = false;
    if (!this.turn.acted) return undefined;
    const corrections = store.inChat(this.turn.scope.chat).filter(isCorrection);
    for (const correction of corrections) {
      store.remove(correction.id);
      this.#update(joined(this.turn, correction));
    }
    const text = joined(...corrections).words;
    return text ? { text } : undefined;
  }

  /** Gives the turn's last word, with what the journal and the disk say that it did. */
  async #finish(outcome: Answered | { kind: "failed"; text: string }): Promise<void> {
    const { core, store, runner, changes } = this.desk;
    const { id, role, scope, acted, recap } = this.turn;
    const answer = outcome.kind === "answered" ? outcome : undefined;
    const needsReceipt = acted && role === "owner" && !answer?.settled;
    const calls = needsReceipt ? runner.calls({ work: scope.work }) : [];
    const changed = needsReceipt ? await changes.settle(scope.work) : [];
    if (this.#interrupt.signal.aborted) return;

    const text = paragraphs(outcome.text, receiptOf(calls, changed, core.workspace, scope.lang));
    const isSound = answer && !answer.garbled && answer.ungrounded.length === 0 && !endsInFailure(calls);
    const ends = answer?.settled ?? (isSound ? "done" : "not-done");
    core.db.transaction(() => {
      if (store.remove(id))
        this.#say({ kind: "answer", text, ends, isReply: answer !== undefined, joinsHistory: recap });
    });
    this.ended = "finished";
  }

  async #conclude(outcome: RunOutcome): Promise<void> {
    const { core } = this.desk;
    const { role, scope } = this.turn;
    const fail = (line: Line) => this.#finish({ kind: "failed", text: line[scope.lang] });

    switch (outcome.kind) {
      case "cancelled":
        return;
      case "answered":
        return this.#finish(outcome);
      case "model-failed":
        return fail(role === "owner" ? outcome.failure.line : chatLines.guestUnavailable);
      case "needs-owner":
        return core.db.transaction(() => {
          const question = { ...outcome.question, id: outcome.id };
          this.#update({ state: "waiting", acted: true, question });
          this.desk.notify(questionNotice(this.turn, question));
        });
      default:
        return role === "owner" ? this.handOff(outcome.kind) : fail(chatLines.guestUnavailable);
    }
  }

  #sayModelIsDown({ line }: ModelFailure): void {
    if (this.turn.saidModelIsDown) return;
    this.desk.core.db.transaction(() => {
      const why = this.turn.role === "owner" ? line : chatLines.modelAway;
      this.#say({ kind: "info", text: chatLines.willAnswerLater(why)[this.turn.scope.lang] });
      this.#update({ saidModelIsDown: true, restarts: 0 });
    });
    this.#endPresence();
  }

  #say(notice: Omit<Notice, "chat">): void {
    this.desk.notify({ chat: this.turn.scope.chat, ...notice });
  }

  #update(change: Partial<Turn>): void {
    this.turn = { ...this.turn, ...change };
    this.desk.store.update(this.turn.id, change);
  }

  #endPresence(): void {
    this.#presence?.end();
    this.#presence = undefined;
  }
}
