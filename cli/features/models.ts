import { EventEmitter } from "node:events";
import type { Core } from "../../core/core.ts";
import { messageOf } from "../../core/errors.ts";
import type { Notify } from "../../core/notice.ts";
import { estimateTokens } from "../../core/tokens.ts";
import type { Message, ModelFailed, ModelFailure, Models, ToolCall } from "../../providers/model.ts";
import type { Feature } from "../feature.ts";

const failed = (kind: ModelFailure["kind"], text: string): ModelFailed => ({
  kind: "model-failed",
  failure: { kind, line: { en: text, zh: text, ja: text } },
});

function wire(messages: readonly Message[]) {
  const sent: { role: string; content: string; tool_calls?: unknown; tool_call_id?: string }[] = [];
  for (const message of messages) {
    const last = sent.at(-1);
    if (message.role === "user" && last?.role === "tool") sent.push({ role: "assistant", content: "(paused)" });
    const calls = message.role === "assistant" && message.calls?.length ? message.calls : undefined;
    const tool_calls = calls?.map(({ id, ...call }) => ({ id, type: "function", function: call }));
    if (message.role === "tool") sent.push({ role: "tool", content: message.content, tool_call_id: message.callId });
    else if (last?.role === message.role)
      Object.assign(last, { content: `${last.content}\n\n${message.content}`, tool_calls });
    else sent.push({ role: message.role, content: message.content, tool_calls });
  }
  return sent;
}

export function modelsFeature(core: Core, _notify: Notify): Feature & { models: Models } {
  const root = () => core.settings.get("LOCAL_BASE_URL")?.replace(/\/v1$/, "");
  const models: Models = {
    events: new EventEmitter(),
    canEscalate: () => false,
    estimate: (messages, tools) => estimateTokens(JSON.stringify([messages, tools])),
    async serving() {
      if (!root()) return failed("not-set-up", "No model is set up.");
      try {
        const props = (await (await fetch(`${root()}/props`)).json()) as {
          default_generation_settings: { n_ctx: number };
        };
        const list = (await (await fetch(`${root()}/v1/models`)).json()) as { data: { id: string }[] };
        return { kind: "serving", model: list.data[0]?.id ?? "", window: props.default_generation_settings.n_ctx };
      } catch (error) {
        return failed("down", messageOf(error));
      }
    },
    async call({ messages, tools, schema, temperature, maxTokens, signal, onText, tier }) {
      const serving = await models.serving(tier);
      if (serving.kind !== "serving") return serving;
      const { OpenAI, APIError } = await import("openai");
      try {
        const stream = await new OpenAI({
          baseURL: `${root()}/v1`,
          apiKey: "none",
          maxRetries: 0,
        }).chat.completions.create(
          {
            model: serving.model,
            messages: wire(messages) as never,
            stream: true,
            temperature,
            max_tokens: maxTokens,
            ...(tools.length > 0 && {
              tools: tools.map((tool) => ({ type: "function" as const, function: tool })),
              tool_choice: schema ? ("none" as const) : undefined,
            }),
            response_format: schema && { type: "json_schema", json_schema: { name: schema.name, schema: schema.json } },
          },
          { signal },
        );
        let content = "";
        let finish: string | undefined;
        const calls: ToolCall[] = [];
        for await (const { choices } of stream) {
          finish = choices[0]?.finish_reason ?? finish;
          content += choices[0]?.delta.content ?? "";
          if (choices[0]?.delta.content) onText?.(content);
          for (const piece of choices[0]?.delta.tool_calls ?? []) {
            const call = calls[piece.index] ?? { id: piece.id ?? "", name: piece.function?.name ?? "", arguments: "" };
            calls[piece.index] = { ...call, arguments: call.arguments + (piece.function?.arguments ?? "") };
          }
        }
        if (signal.aborted) return { kind: "cancelled" };
        if (!finish) return failed("down", "The reply was cut off.");
        if (!content && calls.length === 0) return failed("garbled", "The reply was empty.");
        const message = { role: "assistant" as const, content, ...(calls.length > 0 && { calls }) };
        return { kind: "reply", message, finish: finish === "length" ? "length" : "stop", model: serving.model };
      } catch (error) {
        if (signal.aborted) return { kind: "cancelled" };
        const refused = error instanceof APIError && error.status !== undefined && error.status < 502;
        const kind = !refused ? "down" : /context/.test(messageOf(error)) ? "overflow" : "refused";
        return failed(kind, messageOf(error));
      }
    },
  };
  return { models };
}
