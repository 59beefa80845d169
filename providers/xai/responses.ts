import * as z from "zod";
import type { Message } from "../model.ts";
import type { Completion } from "../provider.ts";
import { CUT_OFF, type Fault, faultIn, UNREADABLE } from "../wire/fault.ts";
import { reported } from "../wire/listing.ts";

const TICKS_PER_USD = 1e10;

/** Encrypted reasoning, which only the model that wrote it can read. */
const sealed = z.object({ sealedBy: z.string(), reasoning: z.array(z.looseObject({})) });

/** A message as items of the Responses API. `model` is the one whose reasoning goes back with it. */
export function inputItems(message: Message, model: string | undefined): unknown[] {
  const { role, content } = message;
  if (message.role === "tool") return [{ type: "function_call_output", call_id: message.callId, output: content }];
  if (message.role === "assistant") {
    const native = sealed.safeParse(message.native).data;
    const calls = (message.calls ?? []).map(({ id, name, arguments: written }) => ({
      type: "function_call",
      call_id: id,
      name,
      arguments: written,
    }));
    return [
      // `status` comes with an item, and is refused when it goes back.
      ...(native && native.sealedBy === model ? native.reasoning.map(({ status: _, ...item }) => item) : []),
      ...(content ? [{ role, content }] : []),
      ...calls,
    ];
  }
  if (message.role !== "user" || !message.images?.length) return [{ role, content }];
  const images = message.images.map((url) => ({ type: "input_image", image_url: url }));
  return [{ role, content: [...images, { type: "input_text", text: content }] }];
}

const event = z.object({ type: z.string(), delta: z.unknown().optional(), response: z.unknown().optional() });
const functionCall = z.object({ call_id: z.string(), name: z.string(), arguments: z.string() });
const answer = z.object({
  content: z.array(z.object({ text: z.string().optional(), refusal: z.string().optional() })),
});
const response = z.object({
  model: z.string().optional(),
  output: z.array(z.looseObject({ type: z.string() })),
  usage: z
    .object({
      input_tokens: reported,
      output_tokens: reported,
      input_tokens_details: z.object({ cached_tokens: z.int().nullish() }).nullish(),
      cost_in_usd_ticks: z.number().nonnegative().nullish(),
    })
    .nullish(),
});

/** Follows a streamed Responses reply. Its last event holds the whole of it. */
export class ResponseStream {
  #result: Completion | Fault = CUT_OFF;

  constructor(
    private readonly model: string,
    private readonly onOutput: (text: string) => void,
  ) {}

  take = (given: unknown): void => {
    const { type, delta, response: whole } = event.safeParse(given).data ?? {};
    // Reasoning can be silent for minutes, so any event counts as a start.
    this.onOutput(type === "response.output_text.delta" && typeof delta === "string" ? delta : "");
    if (type === "response.completed") this.#result = this.#completion(whole, "stop");
    if (type === "response.incomplete") this.#result = this.#completion(whole, "length");
    if (type === "response.failed" || type === "error") this.#result = faultIn(500, whole ?? given);
  };

  result(): Completion | Fault {
    return this.#result;
  }

  #completion(whole: unknown, finish: Completion["finish"]): Completion | Fault {
    const { data } = response.safeParse(whole);
    if (!data) return UNREADABLE;
    const { model = this.model, output, usage } = data;
    const items = <Item>(type: string, shape: z.ZodType<Item>) =>
      output.flatMap((item) => (item.type === type && shape.safeParse(item).data) || []);
    const reasoning = output.filter((item) => item.type === "reasoning" && item.encrypted_content);
    const ticks = usage?.cost_in_usd_ticks ?? undefined;
    return {
      kind: "completion",
      text: items("message", answer)
        .flatMap(({ content }) => content.map((part) => part.text ?? part.refusal ?? ""))
        .join(""),
      calls: items("function_call", functionCall).map(({ call_id, ...call }) => ({ id: call_id, ...call })),
      finish,
      model,
      usage: {
        prompt: usage?.input_tokens,
        cached: usage?.input_tokens_details?.cached_tokens ?? undefined,
        output: usage?.output_tokens,
        billedUsd: ticks === undefined ? undefined : ticks / TICKS_PER_USD,
      },
      native: reasoning.length > 0 ? { sealedBy: this.model, reasoning } : undefined,
    };
  }
}
