import { shorten } from "../core/tokens.ts";
import { lastChangeFailed, receiptOf } from "../runner/receipt.ts";
import type { Job } from "./job.ts";
import { isSmoothErrand } from "./policy.ts";
import { verdictPrompt, verdictSchema } from "./prompts.ts";
import type { Evidence, Setback, Step } from "./step.ts";
import { decide, type Interruption, type Worker } from "./worker.ts";

/** How `test` and other programs complain of their own arguments. That says nothing about the step. */
const MISTYPED = /too many arguments|binary operator expected|missing .\].|(?:invalid|unrecognized|illegal) option/;

export type CheckFailed = Extract<Setback, { kind: "check-failed" }>;
export type Checked = { kind: "checked"; evidence: Evidence } | CheckFailed;

export async function runCheck({ scope }: Job, { check }: Step, { confinement, signal }: Worker): Promise<Checked> {
  if (!check) return { kind: "checked", evidence: { check: "none", verdict: "not-asked" } };
  const result = await confinement.run("check", check, scope, signal);
  const output = shorten(result.output, 300);
  if (result.kind === "failed" && !MISTYPED.test(output)) return { kind: "check-failed", command: check, output };
  const outcome = result.kind === "passed" ? "passed" : "dropped";
  return { kind: "checked", evidence: { check: outcome, checkOutput: output, verdict: "not-asked" } };
}

export type Verdict = { kind: "accepted"; evidence: Evidence } | { kind: "rejected"; reason: string } | Interruption;

/** The model's verdict, asked at the end of the step's own transcript so that it sees the tool results. */
export async function judge(
  job: Job,
  step: Step,
  transcript: string,
  checked: Evidence,
  worker: Worker,
): Promise<Verdict> {
  const calls = worker.runner.calls({ transcript });
  if (isSmoothErrand(job, step, calls)) return { kind: "accepted", evidence: checked };

  const prompt = verdictPrompt(job, step, checked, calls);
  const verdict = await decide(worker, job, { name: "verdict", schema: verdictSchema, prompt, after: transcript });
  if (verdict.kind !== "decided") return verdict;
  if (!verdict.value) return { kind: "accepted", evidence: { ...checked, verdict: "broken" } };

  // The reason may reach the owner, as why a step was skipped.
  const reason = worker.runner.ground(shorten(verdict.value.reason, 200), job.scope).text;
  if (!verdict.value.done) return { kind: "rejected", reason };
  return { kind: "accepted", evidence: { ...checked, verdict: "passed", reason } };
}

/** Set when the job's last try at a change failed and nothing has changed. No verdict makes that done. */
export async function receiptOfFailure({ scope }: Job, { core, runner, changes }: Worker): Promise<string | false> {
  const calls = runner.calls({ work: scope.work });
  if (!lastChangeFailed(calls) || (await changes.settle(scope.work)).length > 0) return false;
  return receiptOf(calls, [], core.workspace, scope.lang);
}
