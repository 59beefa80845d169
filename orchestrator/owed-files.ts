import { basename } from "node:path";
import { quote } from "shell-quote";
import { pathsIn } from "../core/mentions.ts";
import { jobLines } from "../core/wording/jobs.ts";
import { additionsIn, type Job } from "./job.ts";
import { type PlannedStep, skippedIn } from "./step.ts";
import type { Worker } from "./worker.ts";

const ASKS_TO_WRITE = /\b(?:write|save|create|export)\b[^.,;:\n]{0,40}$|(?:寫|存|輸出|匯出|建立)[^。，；：\n]{0,12}$/i;
const MAY_NOT_BE_OWED = /\b(?:if|unless|not|never|then (?:delete|remove)|temporary)\b|n['’]t\b|如果|不要|別|刪/i;
const STUCK_WORDS = /^[^ -~]+(?=[^.])/;

/** The files that a request plainly asks to have written. */
export function filesAskedFor(goal: string): string[] {
  return goal.split(/(?<=[.!?]\s|[。\n])/).flatMap((sentence) => {
    if (MAY_NOT_BE_OWED.test(sentence)) return [];
    const asked = pathsIn(sentence).flatMap(({ text, start }) => {
      const stuck = STUCK_WORDS.exec(text)?.[0] ?? "";
      const path = text.slice(stuck.length);
      const isAsked = ASKS_TO_WRITE.test(sentence.slice(Math.max(0, start - 60), start) + stuck);
      return isAsked && /^[\w~/.-]+\.\w+$/.test(path) ? path : [];
    });
    return asked.slice(0, 1);
  });
}

/**
 * A weak planner can leave out the very thing that was asked for, and every step still pass. So a job whose steps
 * are all done gets one more for each file that it owes and nothing shows.
 */
export async function stepsForOwedFiles(job: Job, { runner, changes }: Worker): Promise<PlannedStep[]> {
  // An addition may have changed what is wanted, and a timer's task may have had nothing to write.
  if (skippedIn(job.steps).length > 0 || additionsIn(job.pins).length > 0 || job.scope.scheduled) return [];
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
