/** Makes what a planner wrote safe to run. All of it is pure. */
import { headOf } from "../core/tokens.ts";
import { jobLines } from "../core/wording/jobs.ts";
import { type Job, type RequiredTests, unplannedAdditions } from "./job.ts";
import { CONDITIONS, type PlanReply } from "./prompts.ts";
import { everyStep, isUntouched, type PlannedStep } from "./step.ts";

const NAME_TOKENS = 16;

const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();
const sameWords = (a: string, b: string) => oneLine(a).toLowerCase() === oneLine(b).toLowerCase();

/** The start of `text`, on one line, ending at a word where it has spaces. */
export function nameFrom(text: string, tokens = NAME_TOKENS): string {
  const line = oneLine(headOf(text.trimStart(), tokens * 4));
  const head = headOf(line, tokens);
  return head === line ? line : `${head.replace(/ [\x21-\x7e]{0,15}$/, "")}…`;
}

/** The check as a command that can fail, or empty: one that always passes would be reported as proof. */
export function usableCheck(written: string): string {
  const command = written
    .trim()
    .replace(/^`+(?:(?:ba)?sh\n)?([^`]*)`+$/, "$1")
    .replace(/\|\|\s*(?:true|echo\b[^;&|\n]*)\s*$/, "")
    .trim();
  return /^(?:true|:|exit 0|none|null|n\/a|empty|-|(?:echo|printf)\b[^;&|\n]*)$/i.test(command) ? "" : command;
}

/** The reply's steps, less blanks, stutters and the tasks in `finished`, in at most `most` steps. */
export function stepsFrom(reply: PlanReply, most: number, finished: readonly string[] = []): PlannedStep[] {
  const steps: PlannedStep[] = [];
  /** Where each step of the reply ended up. */
  const places: (number | undefined)[] = [];
  for (const written of reply.steps) {
    const task = written.task.trim();
    if (!task || finished.some((each) => sameWords(each, task))) {
      places.push(undefined);
      continue;
    }
    if (!sameWords(steps.at(-1)?.task ?? "", task)) {
      steps.push({
        task,
        doneWhen: written.done_when.trim(),
        check: usableCheck(written.check),
        needs: (written.needs ?? []).flatMap((number) => places[number - 1] ?? []),
        forEach: written.for_each?.trim() || undefined,
      });
    }
    places.push(steps.length - 1);
  }
  return regroup(steps, most);
}

/** Joins neighbours until at most `most` steps are left. Nothing is cut. */
export function regroup(steps: readonly PlannedStep[], most: number): PlannedStep[] {
  if (steps.length <= most) return [...steps];
  const groupOf = (place: number) => Math.floor((place * most) / steps.length);
  return Array.from({ length: most }, (_, group) => {
    const members = steps.filter((_step, place) => groupOf(place) === group);
    const checks = members.map(({ check }) => check).filter(Boolean);
    return {
      task: members.map(({ task }) => task).join("\n"),
      doneWhen: members.map(({ doneWhen }) => doneWhen).join("\n"),
      check: checks.length > 1 ? checks.map((check) => `( ${check} )`).join(" && ") : (checks[0] ?? ""),
      needs: [...new Set(members.flatMap(({ needs }) => needs.map(groupOf)))].filter((need) => need !== group),
      forEach: members.length === 1 ? members[0]?.forEach : undefined,
    };
  });
}

/** The tasks that a split or replan must not bring back. "Run the tests" may be both done and still to come. */
export function finishedTasks({ steps }: Job): string[] {
  const toCome = steps.filter(isUntouched);
  return everyStep(steps)
    .filter(({ stage, task }) => stage.kind === "done" && !toCome.some((step) => sameWords(step.task, task)))
    .map(({ task }) => task);
}

const codeMadeStep = (task: string, doneWhen: string): PlannedStep => ({ task, doneWhen, check: "", needs: [] });

/** What an unusable plan becomes. */
export const wholeGoalStep = (job: Job) => codeMadeStep(jobLines.wholeGoalTask[job.scope.lang], CONDITIONS.wholeGoal);

export function repairStep(job: Job, tests: RequiredTests): PlannedStep {
  return codeMadeStep(jobLines.repairTask(tests.command)[job.scope.lang], CONDITIONS.repaired(tests));
}

/** The steps to come after additions. Unless the replan changed something, the old ones stay and the additions follow. */
export function afterReplan(job: Job, replanned: readonly PlannedStep[]): PlannedStep[] {
  const toCome = job.steps.filter(isUntouched);
  const unchanged =
    replanned.length === toCome.length && replanned.every(({ task }, at) => sameWords(task, toCome[at]?.task ?? ""));
  if (replanned.length > 0 && !unchanged) return [...replanned];

  const kept = toCome.map((step) => ({
    ...step,
    needs: toCome.flatMap(({ key }, place) => (step.needs.includes(key) ? place : [])),
  }));
  const task = jobLines.additionTask(unplannedAdditions(job).join("\n"))[job.scope.lang];
  return [...kept, { ...codeMadeStep(task, CONDITIONS.addition), followsUp: true }];
}

/** One step for each `size` items. The whole step's check waits until they have all ended. */
export function batchesOf({ task }: PlannedStep, items: readonly string[], size: number): PlannedStep[] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, batch) => ({
    ...codeMadeStep(task, CONDITIONS.batch),
    items: items.slice(batch * size, (batch + 1) * size),
  }));
}
