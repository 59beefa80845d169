/** What the run loop does for a model too weak to steer itself. Guests have no tools, so they get none of it. */
import { randomBytes } from "node:crypto";
import type { Lang } from "../../core/wording/line.ts";
import type { Expected, Message } from "../../providers/model.ts";
import { LONGEST_READ } from "../asked/orders.ts";
import { REMINDERS } from "../prompts.ts";
import type { CallRecord } from "../runner.ts";
import type { Entry, Progress } from "../transcripts.ts";
import type { Run, Workshop } from "../workshop.ts";
import { expectedTools } from "./expectation.ts";
import { firstLooks } from "./looks.ts";

/** What a run is for: a step's own task, or the owner's latest words. */
const wordsOf = ({ about, ownerWords }: Entry) => (about ?? ownerWords ?? "").slice(0, LONGEST_READ);

/** Calls that read what a new request names, as if the model had made them. */
export function lookingFirst(
  { core }: Workshop,
  run: Run,
  entries: readonly Entry[],
  progress: Progress,
): Message | undefined {
  const request = entries.at(-1);
  if (run.priority === "guest" || progress.rounds > 0 || !request?.mark) return undefined;
  const calls = firstLooks(core, wordsOf(request)).map((path) => ({
    // Mistral's templates take only nine letters or digits.
    id: randomBytes(5).toString("hex").slice(1),
    name: "read_file",
    arguments: JSON.stringify({ path }),
  }));
  return calls.length > 0 ? { role: "assistant", content: "", calls } : undefined;
}

/** The call that is due, if code can tell. It is `plain` until one has gone wrong, and variety is wanted. */
export function guidance(
  { core, journal }: Workshop,
  run: Run,
  entries: readonly Entry[],
): { expects: Expected; plain: boolean } | undefined {
  const request = entries.findLast(({ mark }) => mark !== undefined);
  if (run.priority === "guest" || !request) return undefined;
  const all = journal.records("work", run.scope.work);
  const calls = all.filter(({ transcript }) => transcript === run.transcript);
  // A later run cannot tell what an earlier one has left to do, and must not be held to doing it again.
  const followsEffects = all.some(({ transcript, effectful }) => effectful && transcript !== run.transcript);
  const expects = expectedTools(core, request, followsEffects ? "" : wordsOf(request), calls);
  const plain = calls.every(({ outcome }) => outcome === "ok");
  if (expects) return { expects, plain };
  if (entries.at(-1)?.message.role !== "tool") return undefined;
  return { expects: { reminder: afterResult(wordsOf(request), calls, run.scope.lang) }, plain: false };
}

/** Asked for the result when it has only looked, it would describe the work as done. */
function afterResult(words: string, calls: readonly CallRecord[], lang: Lang): string {
  if (calls.at(-1)?.outcome !== "ok") return REMINDERS.admit(lang);
  return REMINDERS[calls.some(({ effectful }) => effectful) ? "finish" : "carryOn"](words, lang);
}
