import { once } from "node:events";
import { noted } from "./call.ts";
import { compact } from "./compaction/compact.ts";
import { messagesOf } from "./compaction/trim.ts";
import { afterMove, consult } from "./guide.ts";
import { NOTES, talkPrompt } from "./prompts.ts";
import { weighReply } from "./reply.ts";
import { openRoundOf, playRound } from "./round.ts";
import type { RunOutcome } from "./runner.ts";
import { type Entry, NO_PROGRESS, type Progress, type StoredEntry } from "./transcripts.ts";
import { limitOf } from "./window.ts";
import { type Frame, frameFor, type Run, type Workshop } from "./workshop.ts";

/** After the server says that a request was too long for it, the next must be this much of that size at most. */
const SHRINK_AFTER_OVERFLOW = 0.75;

/**
 * The run loop. Each pass reads where the transcript stands and takes the one next step, storing it before the next
 * pass; so a new run, a resumed one and one after a crash are all the same thing.
 */
export async function runLoop(shop: Workshop, run: Run): Promise<RunOutcome> {
  const { transcripts, journal } = shop;
  let threshold = run.maxTokens;

  for (;;) {
    const frame = await frameFor(shop, run.priority);
    if (run.signal.aborted || run.handedOff) return { kind: "cancelled" };
    if (frame.kind === "model-failed") return frame;
    const entries = transcripts.entries(run.transcript);
    const progress = transcripts.progress(run.transcript);

    // Calls that have no results yet are run first.
    const round = openRoundOf(entries, progress.openRound);
    if (round) {
      if (progress.rounds >= run.maxRounds && !journal.find(round.key, 0)) return { kind: "too-big" };
      const hasOutsideInView = entries.some(({ outside }) => outside);
      const outcome = await playRound(shop, run, round, frame, hasOutsideInView);
      if (outcome) return run.handedOff ? { kind: "cancelled" } : outcome;
      continue;
    }

    // News reopens a run that would have ended; an answer waits for its background calls.
    if (progress.guided !== "call" && appendNews(shop, run)) continue;
    if (progress.ended) return { kind: progress.ended };
    if (progress.answer) {
      const going = journal.unheard(run.transcript).flatMap(({ id }) => shop.background.endOf(id) ?? []);
      if (going.length === 0) return progress.answer;
      if (run.foreground) return { kind: "too-big" };
      await Promise.race([...going, once(run.signal, "abort")]);
      continue;
    }

    // A weak model's guide moves first. Words that came while it was working void the move.
    const isNew = frame.guided && !progress.guided && progress.sentBack.length === 0 && isForGuide(run, entries);
    if (isNew || progress.guided === "call") {
      const move = await consult(shop, run, entries, progress);
      if (move.kind === "cancelled" || run.signal.aborted) return { kind: "cancelled" };
      if (move.kind === "model-failed") return run.handedOff ? { kind: "cancelled" } : move;
      if (!isNew || !appendNews(shop, run)) transcripts.append(run.transcript, ...afterMove(move, progress));
      continue;
    }

    // Otherwise it is the model's turn, in a request that fits the window.
    const size = frame.sizeOf(messagesOf(entries));
    const limit = limitOf(frame, threshold);
    if (size > limit) {
      if (progress.compactions >= run.maxCompactions) return { kind: "too-big" };
      const { how } = await compact(shop, run, frame, limit);
      if (run.signal.aborted) return { kind: "cancelled" };
      if (how === "by-rule") run.onCompactedByRule?.();
      transcripts.append(run.transcript, [], { ...progress, compactions: progress.compactions + 1 });
      continue;
    }

    const result = await callModel(shop, run, frame, entries, progress);
    if (result.kind === "cancelled" || run.signal.aborted) return { kind: "cancelled" };
    if (result.kind === "reply") {
      transcripts.append(run.transcript, ...weighReply(shop, run, result, progress));
      continue;
    }
    if (run.handedOff) return { kind: "cancelled" };
    threshold = Math.floor(size * SHRINK_AFTER_OVERFLOW);
    if (result.failure.kind !== "overflow" || limitOf(frame, threshold) >= size) return result;
  }
}

/** A guest has no tools, a picture is for the model's own eyes, and a stronger model needs no guide. */
function isForGuide(run: Run, entries: readonly Entry[]): boolean {
  const { mark, message } = entries.at(-1) ?? {};
  return run.priority !== "guest" && !run.escalate && !!mark && message?.role === "user" && !message.images;
}

function callModel(shop: Workshop, run: Run, frame: Frame, entries: StoredEntry[], progress: Progress) {
  const { core, models } = shop;
  const streams = progress.rounds === 0 && progress.sentBack.length === 0;
  const talks = progress.guided === "talk";
  return models.call({
    tier: "main",
    priority: run.priority,
    messages: [talks ? { role: "system", content: talkPrompt(run.scope.lang) } : frame.system, ...messagesOf(entries)],
    tools: talks ? [] : frame.tools,
    mustCall: progress.rounds === 0 ? progress.firstTools : undefined,
    temperature: core.settings.get(talks ? "LEGWORK_PLAN_TEMPERATURE" : "LEGWORK_TOOL_TEMPERATURE"),
    origin: { chat: run.scope.chat, work: run.scope.work, transcript: run.transcript },
    escalate: run.escalate,
    isNowJob: () => run.handedOff === true,
    signal: run.signal,
    onText: streams ? run.onText : undefined,
  });
}

/** Appends the owner's additions and the ends of background calls. False when there are none. */
function appendNews({ core, transcripts, journal, evidence, background }: Workshop, run: Run): boolean {
  return core.db.transaction(() => {
    const news: Entry[] = [];
    for (const { id, input, later } of journal.unheard(run.transcript)) {
      if (!later && background.endOf(id)) continue;
      const result = later ?? noted("unknown", NOTES.unknown);
      journal.markHeard(id, result);
      const content = NOTES.backgroundEnded(input, result.text);
      news.push({ message: { role: "user", content }, outside: result.outside });
    }
    // In a chat, an answer that is ready goes out first, and what came meanwhile is the next turn.
    const { rounds, compactions, answer } = transcripts.progress(run.transcript);
    const addition = run.foreground && answer ? undefined : run.takeAdditions?.();
    if (addition) {
      evidence.noteOwnerWords(addition, run.scope);
      news.push({
        message: { role: "user", content: addition },
        mark: run.foreground ? "request" : "pinned",
        ownerWords: addition,
      });
    }
    if (news.length === 0) return false;
    transcripts.append(run.transcript, news, { ...NO_PROGRESS, rounds, compactions });
    return true;
  });
}
