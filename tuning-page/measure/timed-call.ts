import { randomUUID } from "node:crypto";
import type { AssistantMessage, ModelFailed, ModelRequest } from "../../providers/model.ts";
import type { PageParts } from "../parts.ts";
import type { Timing } from "../shapes.ts";

export type Timed = { kind: "timed"; message: AssistantMessage; timing: Timing };
export type Untimed = ModelFailed | { kind: "cancelled" };
export type TrialRequest = Omit<ModelRequest, "origin" | "tools" | "temperature"> &
  Partial<Pick<ModelRequest, "tools">>;

/** One call through the same queue, modes and daily limit as any other, timed by its own record. */
export async function timedCall({ core, models, records }: PageParts, request: TrialRequest): Promise<Timed | Untimed> {
  const work = `page:${randomUUID()}`;
  const result = await models.call({
    tools: [],
    temperature: core.settings.get(request.schema ? "LEGWORK_PLAN_TEMPERATURE" : "LEGWORK_TOOL_TEMPERATURE"),
    origin: { chat: "", work, transcript: "page" },
    ...request,
  });
  if (result.kind !== "reply") return result;
  const {
    firstTokenMs = null,
    totalMs = 0,
    promptTokens = null,
    cachedTokens = null,
    outputTokens = null,
    usd = 0,
  } = records.ofWork(work).at(-1) ?? {};
  // The first token's time is mostly the reading of the prompt, so it is left out of the writing speed.
  const tokensPerSecond = firstTokenMs === null ? null : perSecond((outputTokens ?? 0) - 1, totalMs - firstTokenMs);
  const counts = { promptTokens, cachedTokens, outputTokens, tokensPerSecond };
  return {
    kind: "timed",
    message: result.message,
    timing: { model: result.model, firstTokenMs, totalMs, usd, ...counts },
  };
}

export const perSecond = (tokens: number, ms: number) => (tokens > 0 && ms > 0 ? (tokens * 1000) / ms : null);
