import { appendFileSync } from "node:fs";
import { textOf } from "../../tests/fakes/model-rules.ts";
import { messageIn, type Tokens, tokensIn, wordsIn } from "./events.ts";
import { essenceOf, hashOf } from "./reply-cache.ts";

export interface Call extends Tokens {
  isReplayed: boolean;
}

export interface RecordingTerms {
  seed: number;
  /** Whether a reply given at another time of day would be wrong now. */
  timeMatters: boolean;
  most: Pick<Tokens, "uncached" | "written">;
}

/** One attempt's model calls, and its transcript. */
export class Recording {
  readonly calls: Call[] = [];
  /** The text of the newest reply, without its thinking or calls. */
  lastSaid = "";
  /** Set when the attempt is ended for a reason that a rerun would not meet, so a reply cut short is not kept. */
  isAbandoned = false;
  onOutOfTokens = () => {};
  readonly #start = performance.now();
  readonly #timesSent = new Map<string, number>();
  #previous: string[] = [];

  constructor(
    readonly file: string,
    private readonly terms: RecordingTerms,
  ) {}

  get seconds() {
    return Math.round((performance.now() - this.#start) / 100) / 10;
  }

  get isOutOfTokens() {
    const { most } = this.terms;
    return this.total("written") > most.written || this.total("uncached") > most.uncached;
  }

  total(count: keyof Tokens) {
    return this.calls.reduce((sum, call) => sum + call[count], 0);
  }

  write(words: string) {
    appendFileSync(this.file, words);
  }

  heading(title: string) {
    this.write(`\n\n=== ${this.seconds} s: ${title}\n`);
  }

  /** Names one sample. A request that is sent again gets a new name, and a rerun gets the same names in order. */
  nextKey(body: object): string {
    const { seed, timeMatters } = this.terms;
    const request = essenceOf(body, timeMatters);
    const times = this.#timesSent.get(request) ?? 0;
    this.#timesSent.set(request, times + 1);
    return hashOf(request, seed, times);
  }

  /** Writes only what the last request did not start with. */
  begin({ tools = [], messages = [], response_format }: any): Call {
    const call = { prompt: 0, uncached: 0, written: 0, isReplayed: false };
    this.calls.push(call);
    const parts: string[] = [
      `[tools] ${tools.map((tool: any) => tool.function?.name).join(", ")}`,
      ...messages.map((message: any) => `[${message.role}] ${textOf(message)}`),
    ];
    const firstNew = parts.findIndex((part, index) => part !== this.#previous[index]);
    this.#previous = parts;
    this.lastSaid = "";
    const decision = response_format?.json_schema?.name;
    this.heading(`call ${this.calls.length}${decision ? ` (${decision})` : ""}`);
    this.write(`${firstNew < 0 ? "(the same again)" : parts.slice(firstNew).join("\n")}\n>>> `);
    return call;
  }

  hear(call: Call, event: unknown) {
    Object.assign(call, tokensIn(event));
    this.lastSaid += messageIn(event).content ?? "";
    const words = wordsIn(event);
    if (words) this.write(words);
    if (this.isOutOfTokens) this.onOutOfTokens();
  }

  end({ prompt, uncached, written, isReplayed }: Call) {
    this.write(`\n(prompt ${prompt}, uncached ${uncached}, wrote ${written}${isReplayed ? ", replayed" : ""})`);
  }
}
