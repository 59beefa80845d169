import type * as z from "zod";
import type { Core } from "../core/core.ts";
import { estimateTokens } from "../core/tokens.ts";
import type { ModelFailed, Models } from "../providers/model.ts";
import type { Changes, Confinement } from "../runner/confinement.ts";
import type { Runner } from "../runner/runner.ts";
import type { Job } from "./job.ts";
import type { Limits } from "./policy.ts";
import { REPLY_TOKENS, request } from "./prompts.ts";
import type { JobStore } from "./store.ts";

export interface JobParts {
  core: Core;
  runner: Runner;
  models: Pick<Models, "canEscalate">;
  confinement: Confinement;
  changes: Pick<Changes, "settle">;
  /** Whether a message in this chat has yet to be placed, and so may turn out to correct a job. */
  isSorting?(chat: string): boolean;
}

/** What a job is advanced with. A job has at most one at a time; its signal aborts on stop and at shutdown. */
export interface Worker extends JobParts {
  store: JobStore;
  signal: AbortSignal;
}

/** A move that came to nothing. It has changed no state, so it is simply made again. */
export type Interruption = ModelFailed | { kind: "cancelled" };

export interface Asked<Value> {
  name: keyof typeof REPLY_TOKENS;
  schema: z.ZodType<Value>;
  prompt: string;
  after?: string;
}

/** Asks the main model. `value` is undefined when it gave nothing usable, and the caller has a fallback for that. */
export async function decide<Value>(
  { runner, signal }: Worker,
  { scope }: Job,
  asked: Asked<Value>,
): Promise<{ kind: "decided"; value?: Value } | Interruption> {
  const room = await runner.room();
  if (room.kind !== "room") return room;
  const maxTokens = Math.min(REPLY_TOKENS[asked.name], Math.floor(room.tokens / 3));
  const decision = await runner.decide({ ...asked, scope, tier: "main", priority: "job", maxTokens, signal });
  const unusable =
    decision.kind === "unusable" ||
    (decision.kind === "model-failed" && ["garbled", "overflow"].includes(decision.failure.kind));
  return unusable ? { kind: "decided" } : decision;
}

/** A step keeps at least this much of the window to work in. */
const WORKING_TOKENS = 700;
/** However large the window, a small model does worse for being told more than this. */
const MOST_SPARE_TOKENS = 6000;

/** The tokens that a prompt may spend beyond the owner's words. `fits` is false when those alone leave no room. */
export async function spareTokens({ core, runner }: Worker, job: Job) {
  const room = await runner.room();
  if (room.kind !== "room") return room;
  const left = Math.min(room.tokens, core.settings.get("LEGWORK_STEP_TOKENS")) - estimateTokens(request(job));
  const fits = room.tokens - estimateTokens(request(job)) >= WORKING_TOKENS;
  return {
    kind: "spare",
    guided: room.guided,
    fits,
    tokens: Math.max(150, Math.min(MOST_SPARE_TOKENS, left * 0.35)),
  } as const;
}

export function limitsNow({ core, models }: Worker): Limits {
  return { splitDepth: core.settings.get("LEGWORK_SPLIT_DEPTH"), canEscalate: models.canEscalate() };
}
