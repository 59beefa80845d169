import type { Secrets } from "../core/secrets.ts";
import type { Job } from "./job.ts";
import type { JobDetail, StepDetail } from "./jobs.ts";
import { setbackLine } from "./notices.ts";
import { summaryOf } from "./status.ts";
import { numbersOf, type Step } from "./step.ts";

/** All of a job, for the page, with secrets masked. */
export function detailOf(job: Job, secrets: Secrets): JobDetail {
  const numbers = numbersOf(job.steps);
  const detailed = (step: Step): StepDetail => {
    const { task, doneWhen, check, items, stage, transcripts, escalated, setback } = step;
    return {
      number: numbers.get(step.key) ?? "",
      task,
      doneWhen,
      check,
      items,
      stage: stage.kind,
      ...(stage.kind === "done" && { result: stage.result, evidence: stage.evidence }),
      setback: setback && setbackLine(setback),
      transcripts,
      escalated,
      parts: step.parts.map(detailed),
    };
  };
  const detail: JobDetail = {
    ...summaryOf(job),
    files: job.files,
    // A very short secret is not masked by value.
    pins: job.pins.map((pin) => (pin.kind === "answer" && pin.secret ? { ...pin, words: "[secret]" } : pin)),
    handOffTranscript: job.handOff?.transcript,
    startedAt: job.startedAt,
    workedMs: job.workedMs,
    steps: job.steps.map(detailed),
  };
  return JSON.parse(JSON.stringify(detail), (_, value) => (typeof value === "string" ? secrets.mask(value) : value));
}
