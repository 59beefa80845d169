import { shorten } from "../core/tokens.ts";
import type { Job } from "./job.ts";
import { continuesChat } from "./policy.ts";
import { verdictPrompt, verdictSchema } from "./prompts.ts";
import type { Evidence, Step } from "./step.ts";
import { decide, type Interruption, type Worker } from "./worker.ts";

/** How the sandbox refuses a "check" that tries to do the work itself. That says nothing about the step. */
const REFUSED_WRITE = /Read-only file system|Operation not permitted/;

export async function runCheck({ scope }: Job, { check }: Step, { confinement, signal }: Worker): Promise<Evidence> {
  if (!check) return { check: "none", verdict: "not-asked" };
  const { kind, output } = await confinement.run("check", check, scope, signal);
  const dropped = kind === "unrunnable" || REFUSED_WRITE.test(output);
  return { check: dropped ? "dropped" : kind, checkOutput: shorten(output, 300), verdict: "not-asked" };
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
  // A short errand that ended well is trusted as far as any turn of the chat.
  if (continuesChat(job, step) && calls.at(-1)?.outcome === "ok") return { kind: "accepted", evidence: checked };

  const prompt = verdictPrompt(job, step, checked, calls);
  const verdict = await decide(worker, job, { name: "verdict", schema: verdictSchema, prompt, after: transcript });
  if (verdict.kind !== "decided") return verdict;
  if (!verdict.value) return { kind: "accepted", evidence: { ...checked, verdict: "broken" } };

  // The reason may reach the owner, as why a step was skipped.
  const reason = worker.runner.ground(shorten(verdict.value.reason, 200), job.scope).text;
  if (!verdict.value.done) return { kind: "rejected", reason };
  return { kind: "accepted", evidence: { ...checked, verdict: "passed", reason } };
}
