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

const tokensOfTools = (tools: readonly ToolSpec[]) =>
  tools.length > 0 ? estimateTokens(JSON.stringify(tools)) + tools.length * TOKENS_PER_TURN : 0;

/** A start of a prompt: how many messages it holds, and its rough size. */
interface Start {
  messages: number;
  rough: number;
  characters: number;
}

/** To know a start again by. */
const keyOf = ({ messages, rough, characters }: Start) => `${messages} ${rough} ${characters}`;

/**
 * Prompt sizes. A prompt only grows at its end, so its start has usually been counted by the server already, and
 * only what is new needs a guess. That guess is never scaled down: the next tool result may be all digits.
 */
export class Estimator {
  readonly #counted = new Map<string, number>();
  /** Each round sizes the same messages and tools again. */
  readonly #rough = new WeakMap<object, number>();
  #model = "";
  /** The server's last count, over the rough one. */
  #ratio = 1;

  estimate(messages: readonly Message[], tools: readonly ToolSpec[]): number {
    const { starts, whole } = this.#startsOf(messages, tools);
    const known = starts.findLast((start) => this.#counted.has(keyOf(start)));
    const fixed = starts[messages[0]?.role === "system" ? 1 : 0]?.rough ?? 0;
    const counted = (known && this.#counted.get(keyOf(known))) ?? fixed * Math.max(0.7, this.#ratio);
    return Math.ceil(counted + (whole.rough - (known?.rough ?? fixed)) * Math.max(1, this.#ratio));
  }

  learn(model: string, messages: readonly Message[], tools: readonly ToolSpec[], counted: number): void {
    const { whole } = this.#startsOf(messages, tools);
    const ratio = counted / whole.rough;
    if (ratio < PLAUSIBLE.least || ratio > PLAUSIBLE.most) return;
    if (model !== this.#model) this.#counted.clear();
    this.#model = model;
    // A short prompt is mostly the template's own text, which says little about the tokenizer.
    if (whole.rough > 500) this.#ratio = ratio;
    this.#counted.set(keyOf(whole), counted);
    const [oldest] = this.#counted.keys();
    if (oldest !== undefined && this.#counted.size > COUNTS_KEPT) this.#counted.delete(oldest);
  }

  /** Each start of a prompt, from the tools alone to the whole. */
  #startsOf(messages: readonly Message[], tools: readonly ToolSpec[]) {
    let whole: Start = { messages: 0, rough: this.#size(tools, tokensOfTools), characters: 0 };
    const starts = [whole];
    for (const message of messages) {
      const rough = whole.rough + this.#size(message, tokensOf);
      whole = { messages: starts.length, rough, characters: whole.characters + message.content.length };
      starts.push(whole);
    }
    return { starts, whole };
  }

  #size<Part extends object>(part: Part, measure: (part: Part) => number): number {
    let tokens = this.#rough.get(part);
    if (tokens === undefined) {
      tokens = measure(part);
      this.#rough.set(part, tokens);
    }
    return tokens;
  }
}
