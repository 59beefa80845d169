import { basename } from "node:path";
import { quote } from "shell-quote";
import { jobLines } from "../core/wording/jobs.ts";
import { filesAskedFor } from "../runner/asked/files.ts";
import { additionsIn, type Job } from "./job.ts";
import { type PlannedStep, settledText, skippedIn } from "./step.ts";
import type { Worker } from "./worker.ts";

/**
 * A weak planner can leave out the very thing that was asked for, and every step still pass. So a job whose steps
 * are all done gets one more for each file that it owes and nothing shows.
 */
export async function stepsForOwedFiles(job: Job, { runner, changes }: Worker): Promise<PlannedStep[]> {
  // An addition may have changed what is wanted, and a timer's task may have had nothing to write.
  if (skippedIn(job.steps).length > 0 || additionsIn(job.pins).length > 0 || job.scope.scheduled) return [];
  if (settledText(job.steps) !== undefined) return [];
  const unseen = filesAskedFor(job.goal).filter((path) => runner.ground(path, job.scope).ungrounded.length > 0);
  if (unseen.length === 0) return [];
  const changed = (await changes.settle(job.scope.work)).map(({ path }) => basename(path));
  return unseen
    .filter((path) => !changed.includes(basename(path)))
    .map((path) => ({
      task: jobLines.owedFileTask(path)[job.scope.lang],
      needs: [],
      doneWhen: `${path} holds what the request asks for.`,
      check: `test -e ${path.startsWith("~/") ? `~/${quote([path.slice(2)])}` : quote([path])}`,
    }))
    .filter(({ task }) => !job.steps.some((step) => step.task === task));
}
