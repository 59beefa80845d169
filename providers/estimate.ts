import { estimateTokens } from "../core/tokens.ts";
import type { Message, ToolSpec } from "./model.ts";
import { imagesOf } from "./wire/images.ts";

const TOKENS_PER_TURN = 6;
const TOKENS_PER_CALL = 15;
const TOKENS_PER_IMAGE = 1000;
const COUNTS_KEPT = 256;
/** A count further than this from the estimate is a placeholder or a cut prompt, and teaches nothing. */
const PLAUSIBLE = { least: 0.35, most: 3 };

function tokensOf(message: Message): number {
  const calls = message.role === "assistant" ? (message.calls ?? []) : [];
  const inCalls = calls.reduce((sum, call) => sum + TOKENS_PER_CALL + estimateTokens(call.name + call.arguments), 0);
  return TOKENS_PER_TURN + estimateTokens(message.content) + inCalls + imagesOf(message).length * TOKENS_PER_IMAGE;
}

/** Each start of a prompt, from the tools alone to the whole, with its rough size and a key to know it again by. */
function startsOf(messages: readonly Message[], tools: readonly ToolSpec[]) {
  let rough = tools.length > 0 ? estimateTokens(JSON.stringify(tools)) + tools.length * TOKENS_PER_TURN : 0;
  let characters = 0;
  const starts = [{ rough, key: "" }];
  for (const message of messages) {
    rough += tokensOf(message);
    characters += message.content.length;
    starts.push({ rough, key: `${starts.length} ${rough} ${characters}` });
  }
  return { starts, rough };
}

/**
 * Prompt sizes. A prompt only grows at its end, so its start has usually been counted by the server already, and
 * only what is new needs a guess. That guess is never scaled down: the next tool result may be all digits.
 */
export class Estimator {
  readonly #counted = new Map<string, number>();
  #model = "";
  /** The server's last count, over the rough one. */
  #ratio = 1;

  estimate(messages: readonly Message[], tools: readonly ToolSpec[]): number {
    const { starts, rough } = startsOf(messages, tools);
    const known = starts.findLast(({ key }) => this.#counted.has(key));
    const fixed = starts[messages[0]?.role === "system" ? 1 : 0]?.rough ?? 0;
    const counted = (known && this.#counted.get(known.key)) ?? fixed * Math.max(0.7, this.#ratio);
    return Math.ceil(counted + (rough - (known?.rough ?? fixed)) * Math.max(1, this.#ratio));
  }

  learn(model: string, messages: readonly Message[], tools: readonly ToolSpec[], counted: number): void {
    const { starts, rough } = startsOf(messages, tools);
    const ratio = counted / rough;
    if (ratio < PLAUSIBLE.least || ratio > PLAUSIBLE.most) return;
    if (model !== this.#model) this.#counted.clear();
    this.#model = model;
    // A short prompt is mostly the template's own text, which says little about the tokenizer.
    if (rough > 500) this.#ratio = ratio;
    this.#counted.set(starts.at(-1)?.key ?? "", counted);
    const [oldest] = this.#counted.keys();
    if (oldest !== undefined && this.#counted.size > COUNTS_KEPT) this.#counted.delete(oldest);
  }
}
