import type { CallRecord } from "../runner/runner.ts";
import type { Job } from "./job.ts";
import type { StepContext } from "./prompts.ts";
import { lastDoneTranscript, lineageOf, type Step } from "./step.ts";
import type { Worker } from "./worker.ts";

/** A weak model often does the next step too, so that one is told of this many of its effects. */
const OVERRUN_EFFECTS = 4;

/** What the journal can tell a step: what has been done towards it already, and how the run before it ended. */
export function contextOf(job: Job, step: Step, spare: number, { runner }: Worker): StepContext {
  const callsIn = (transcript?: string) => (transcript ? runner.calls({ transcript }) : []);
  const tried = lineageOf(job.steps, step.key).flatMap(({ transcripts }) => transcripts);
  const related = [...new Set([job.handOff?.transcript, ...tried])];
  const calls = step.followsUp ? runner.calls({ work: job.scope.work }) : related.flatMap(callsIn);
  const previous = step.followsUp || step.items ? undefined : lastDoneTranscript(job.steps);
  const effectsIn = (made: CallRecord[]) => made.filter(({ effectful }) => effectful);
  const overrun = related.includes(previous) ? [] : effectsIn(callsIn(previous)).slice(-OVERRUN_EFFECTS);
  return {
    effects: [...overrun, ...effectsIn(calls)],
    lastCall: callsIn(lastDoneTranscript(job.steps) ?? job.handOff?.transcript).at(-1),
    spare,
  };
}
