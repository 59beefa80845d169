import { randomBytes } from "node:crypto";
import type { AssistantMessage, Message, ModelRequest, ToolCall } from "../model.ts";
import type { Completion } from "../provider.ts";
import { CALL_TAG, callsInText, type TextCalls } from "./text-calls.ts";
import { splitThinking } from "./thinking.ts";

export type Reading =
  | { kind: "message"; message: AssistantMessage }
  /** `unclosed` is text after a `<think>` that never ended, which may have been meant as the answer. */
  | { kind: "empty"; thought: boolean; unclosed: string };

type Asked = Pick<ModelRequest, "messages" | "tools" | "schema">;

/** Nine letters and digits, the only form that Mistral's templates take. */
export const newCallId = () => randomBytes(5).toString("hex").slice(1);

function withIds(calls: readonly ToolCall[]): ToolCall[] {
  const taken = new Set([""]);
  return calls.map((call) => {
    const id = taken.has(call.id) ? newCallId() : call.id;
    taken.add(id);
    return { ...call, id };
  });
}

/** A model that shows what a file or page said is not asking for it to be run. */
function quotesAResult({ sources }: TextCalls, messages: readonly Message[]): boolean {
  const squashed = (text: string) => text.replace(/\s+/g, "");
  const results = messages.filter(({ role }) => role === "tool").map(({ content }) => squashed(content));
  return sources.map(squashed).some((source) => source && results.some((result) => result.includes(source)));
}

function recoverCalls(answer: string, thought: string, { tools, messages }: Asked): TextCalls | undefined {
  // A call left at the very end of the thinking counts only when it is whole and nothing else was said.
  const inThought = !answer && CALL_TAG.test(thought) && /<\/(tool_call|function)>$/.test(thought);
  const found = callsInText(inThought ? thought : answer, tools);
  if (!found || quotesAResult(found, messages)) return undefined;
  return inThought ? { ...found, text: "" } : found;
}

/** What the model meant by a completion. */
export function readCompletion(completion: Completion, asked: Asked): Reading {
  const split = splitThinking(completion.text);
  const thought = (split.thought.trim() || completion.reasoning || "").trim();
  const mayRecover = !asked.schema && asked.tools.length > 0 && completion.calls.length === 0;
  const recovered = mayRecover ? recoverCalls(split.answer.trim(), thought, asked) : undefined;
  const calls = withIds((asked.schema ? [] : (recovered ?? completion).calls).filter(({ name }) => name));
  // Words that lead up to a call too broken to read are no answer.
  const text = recovered ? (calls.length > 0 ? recovered.text : "") : split.answer;
  if (!text.trim() && calls.length === 0) {
    const isUnclosed = completion.finish === "stop" && !completion.text.includes("</think") && !CALL_TAG.test(thought);
    return { kind: "empty", thought: thought !== "", unclosed: isUnclosed ? split.thought.trim() : "" };
  }
  // A reply that was cut by length is continued, and needs the space that it ended on.
  const content = completion.finish === "length" && calls.length === 0 ? text : text.trim();
  const message: AssistantMessage = { role: "assistant", content };
  if (calls.length > 0) message.calls = calls;
  if (completion.native !== undefined) message.native = completion.native;
  return { kind: "message", message };
}
