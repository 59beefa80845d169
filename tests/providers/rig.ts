import { onTestFinished } from "vitest";
import { modelsFeature } from "../../cli/features/models.ts";
import type { Notice } from "../../core/notice.ts";
import type { Message, ModelRequest, ToolSpec } from "../../providers/model.ts";
import { testCore } from "../fakes/core.ts";
import { type FakeModelOptions, startFakeModel } from "../fakes/model.ts";

export const XAI_KEY = "xai-canary-0000-1111";

const tool = (name: string, properties: Record<string, object>): ToolSpec => ({
  name,
  description: `The ${name} tool.`,
  parameters: { type: "object", properties, required: Object.keys(properties).slice(0, 1) },
});
export const TOOLS = [
  tool("shell", { command: { type: "string" }, background: { type: "boolean" } }),
  tool("read_file", { path: { type: "string" } }),
];
export const VERDICT = { name: "verdict", json: { type: "object" } };

export const system: Message = { role: "system", content: "Be brief." };
export const user = (content: string, images?: string[]): Message => ({ role: "user", content, images });

/** The models of one Legwork, between a fake local server and a fake xAI whose key is saved. */
export async function startModels(
  options: { env?: Record<string, string>; local?: FakeModelOptions; grok?: FakeModelOptions } = {},
) {
  const [local, grok] = await Promise.all([
    startFakeModel(options.local),
    startFakeModel({ pose: "xai", key: XAI_KEY, window: 500_000, models: ["grok-4.7"], ...options.grok }),
  ]);
  onTestFinished(async () => void (await Promise.all([local.close(), grok.close()])));
  const core = testCore({ LOCAL_BASE_URL: local.url, XAI_BASE_URL: grok.url, XAI_API_KEY: XAI_KEY, ...options.env });
  const notices: Notice[] = [];
  const build = () => modelsFeature(core, (notice) => notices.push(notice));
  let feature = build();
  return {
    core,
    local,
    grok,
    notices,
    get feature() {
      return feature;
    },
    /** Forgets all that is not in the database. */
    restart() {
      feature = build();
    },
    serving: (tier: "main" | "fast" = "main"): Promise<any> => feature.models.serving(tier),
    ask: (request: Partial<ModelRequest> | string = {}): Promise<any> =>
      feature.models.call({
        tier: "main",
        priority: "owner",
        messages: [system, user(typeof request === "string" ? request : "hi")],
        tools: TOOLS,
        temperature: 0.7,
        origin: { chat: "telegram:1001", work: "turn:1", transcript: "chat:1001" },
        signal: new AbortController().signal,
        ...(typeof request === "string" ? {} : request),
      }),
  };
}

/** A reply's calls, as `[name, arguments]`. */
export const callsOf = (reply: any) => reply.message.calls?.map((call: any) => [call.name, JSON.parse(call.arguments)]);
