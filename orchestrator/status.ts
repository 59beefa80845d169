/** Where a job stands, in the owner's words. All of it is pure. */
import { jobLines, standingLines } from "../core/wording/jobs.ts";
import type { Line } from "../core/wording/line.ts";
import type { Job } from "./job.ts";
import type { JobSummary } from "./jobs.ts";
import { nameFrom } from "./plans.ts";
import { currentStep, doneIn, leavesOf, numbersOf, type Step, skippedIn } from "./step.ts";

const TITLE_TOKENS = 36;

/** A step in a few words. */
export const titleOf = ({ task, items }: Pick<Step, "task" | "items">) =>
  nameFrom(items?.join(", ") ?? task, TITLE_TOKENS);

function statusOf({ state, steps }: Job): JobSummary["status"] {
  if (state.kind === "working") return steps.length === 0 ? "started" : "running";
  return state.kind === "done" ? "done" : "blocked";
}

function standingOf(job: Job): Line | undefined {
  const { state, steps } = job;
  switch (state.kind) {
    case "working": {
      if (job.waitingForModel) return standingLines.waitingForModel;
      if (steps.length === 0) return standingLines.planning;
      const step = currentStep(steps);
      if (!step) return standingLines.reporting;
      if (leavesOf(steps).length === 1) return standingLines.atOnlyStep(titleOf(step));
      return standingLines.atStep(numbersOf(steps).get(step.key) ?? "", steps.length, titleOf(step));
    }
    case "asking":
      return standingLines.waitingForOwner;
    case "pausing":
    case "paused":
      return standingLines[state.why.kind];
    case "unfinished": {
      const skipped = skippedIn(steps).length;
      if (skipped === 0) return standingLines.testsNotPassed;
      return standingLines.stepsNotDone(skipped, skipped + doneIn(steps).length);
    }
    case "done":
      return undefined;
  }
}

export const statusLine = (job: Job) => jobLines.status(job.name, statusOf(job), standingOf(job));

export function summaryOf(job: Job): JobSummary {
  const { id, name, scope, goal, state } = job;
  return {
    id,
    name,
    scope,
    goal,
    status: statusOf(job),
    line: statusLine(job),
    question: state.kind === "asking" ? state.question : undefined,
    resumable: state.kind === "pausing" || state.kind === "paused" || state.kind === "unfinished",
  };
}
