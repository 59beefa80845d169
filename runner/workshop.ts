import type { Core } from "../core/core.ts";
import type { Message, ModelFailed, Models, Priority, Tier, ToolSpec } from "../providers/model.ts";
import type { Background } from "./background.ts";
import type { Changes } from "./confinement.ts";
import type { Evidence } from "./grounding/evidence.ts";
import type { Grounding } from "./grounding/ground.ts";
import type { Guide } from "./guide.ts";
import type { Journal } from "./journal.ts";
import { GUEST_PROMPT, ownerPrompt } from "./prompts.ts";
import type { RunRequest } from "./runner.ts";
import type { Gate, Tool } from "./tool.ts";
import type { Transcripts } from "./transcripts.ts";
import { type Shares, sharesOf } from "./window.ts";

/** All that a run works with. */
export interface Workshop {
  core: Core;
  models: Models;
  tools: readonly Tool[];
  specs: readonly ToolSpec[];
  gate: Gate;
  guide: Guide;
  changes: Changes;
  transcripts: Transcripts;
  journal: Journal;
  evidence: Evidence;
  grounding: Grounding;
  background: Background;
}

/** A run in progress. A hand-off changes its `transcript`: what is in flight lands there, and then it ends. */
export interface Run extends RunRequest {
  handedOff?: boolean;
}

/** What every request starts with, and how the real window is shared out after it. */
export interface Frame extends Shares {
  kind: "frame";
  window: number;
  /** The model is weak enough that code should steer it. */
  guided: boolean;
  system: Message;
  tools: readonly ToolSpec[];
  /** The size of a request that holds these messages. */
  sizeOf(messages: readonly Message[]): number;
}

export async function frameFor(shop: Workshop, priority: Priority, tier: Tier = "main"): Promise<Frame | ModelFailed> {
  const serving = await shop.models.serving(tier);
  if (serving.kind === "model-failed") return serving;
  const system: Message = { role: "system", content: priority === "guest" ? GUEST_PROMPT : ownerPrompt(shop.core) };
  const tools = priority === "guest" ? [] : shop.specs;
  const sizeOf = (messages: readonly Message[]) => shop.models.estimate([system, ...messages], tools);
  const { window, guided = false } = serving;
  return { kind: "frame", window, guided, system, tools, sizeOf, ...sharesOf(window, sizeOf([])) };
}
