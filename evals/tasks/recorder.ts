import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { parseJson } from "../../providers/json.ts";
import { endpointAt, send } from "../../providers/wire/http.ts";
import { textOf } from "../../tests/fakes/model-rules.ts";

export type Recorder = Awaited<ReturnType<typeof startRecorder>>;

/** One run's model calls, and its transcript. */
export class Recording {
  readonly calls: { read: number; cached: number; written: number }[] = [];
  firstTokenSeconds: number | undefined;
  /** The text of the newest reply, without its thinking or calls. */
  lastSaid = "";
  /** Told the name of a request's schema. True keeps the request from the server. */
  withholds = (_decision: string | undefined) => false;
  readonly #start = performance.now();
  #previous: string[] = [];

  constructor(
    readonly file: string,
    /** The first call may use nothing that the server has cached. */
    readonly isCold: boolean,
  ) {}

  get seconds() {
    return Math.round((performance.now() - this.#start) / 100) / 10;
  }

  write(words: string) {
    appendFileSync(this.file, words);
  }

  heading(title: string) {
    this.write(`\n\n=== ${this.seconds} s: ${title}\n`);
  }

  /** Writes only what the last request did not start with. */
  request({ tools = [], messages = [] }: any, decision: string | undefined) {
    const parts: string[] = [
      `[tools] ${tools.map((tool: any) => tool.function?.name).join(", ")}`,
      ...messages.map((message: any) => `[${message.role}] ${textOf(message)}`),
    ];
    const firstNew = parts.findIndex((part, index) => part !== this.#previous[index]);
    this.#previous = parts;
    this.lastSaid = "";
    this.heading(`call ${this.calls.length}${decision ? ` (${decision})` : ""}`);
    this.write(`${firstNew < 0 ? "(the same again)" : parts.slice(firstNew).join("\n")}\n>>> `);
  }
}

/** llama.cpp reports as it goes, so a call that is cut off is still counted. Other servers report at the end. */
function countsIn({ timings, prompt_progress: progress, usage }: any) {
  if (progress) return { read: progress.processed - progress.cache, cached: progress.cache };
  if (timings) return { read: timings.prompt_n, cached: timings.cache_n, written: timings.predicted_n };
  if (!usage) return {};
  const cached = usage.prompt_tokens_details?.cached_tokens ?? 0;
  return { read: usage.prompt_tokens - cached, cached, written: usage.completion_tokens };
}

const messageIn = ({ choices }: any) => choices?.[0]?.delta ?? choices?.[0]?.message ?? {};

function wordsIn(event: any): string {
  if (event.error) return `ERROR ${JSON.stringify(event.error)}`;
  const { reasoning_content, content, tool_calls } = messageIn(event);
  const calls = (tool_calls ?? []).flatMap(({ function: called }: any) => [
    called?.name && `\nCALL ${called.name} `,
    called?.arguments,
  ]);
  return [reasoning_content, content, ...calls].filter(Boolean).join("");
}

/** Stands between every system and the server. It changes nothing that the model reads or writes. */
export async function startRecorder(baseUrl: string, key: string | undefined) {
  const { origin } = new URL(endpointAt(baseUrl, key).base);
  let current: Recording | undefined;

  async function page(path: string): Promise<any> {
    return parseJson(await text(await send(origin + path, key)));
  }

  async function relay(request: IncomingMessage, response: ServerResponse) {
    const hungUp = new AbortController();
    response.on("close", () => hungUp.abort());
    const forward = async (body: string | undefined) => {
      const reply = await send(origin + request.url, key, body, hungUp.signal);
      response.writeHead(reply.statusCode!, { "content-type": reply.headers["content-type"] ?? "text/plain" });
      response.flushHeaders();
      return reply;
    };
    const recording = current;
    const sent = await text(request);
    if (!recording || !request.url!.endsWith("/chat/completions")) {
      return void response.end(await text(await forward(sent || undefined)));
    }

    const body = JSON.parse(sent);
    const decision = body.response_format?.json_schema?.name;
    if (recording.withholds(decision)) return;
    const counts = { read: 0, cached: 0, written: 0 };
    const isFirst = recording.calls.push(counts) === 1;
    recording.request(body, decision);
    const reply = await forward(
      JSON.stringify({
        ...body,
        ...(body.stream && { timings_per_token: true, return_progress: true }),
        ...(recording.isCold && isFirst && { cache_prompt: false }),
      }),
    );
    try {
      const lines = createInterface({ input: reply, signal: hungUp.signal });
      for await (const line of lines) {
        const event: any = parseJson(line.replace(/^data:/, "")) ?? {};
        Object.assign(counts, countsIn(event));
        recording.lastSaid += messageIn(event).content ?? "";
        const words = wordsIn(event);
        if (words && !event.error) recording.firstTokenSeconds ??= recording.seconds;
        if (words) recording.write(words);
        if (!event.prompt_progress || body.return_progress) response.write(`${line}\n`);
      }
      response.end();
    } finally {
      recording.write(`\n(read ${counts.read}, cached ${counts.cached}, wrote ${counts.written})`);
    }
  }

  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    relay(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const [props, models] = [await page("/props"), await page("/v1/models")];

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    model: (process.env.LOCAL_MODEL ?? models.data[0].id) as string,
    window: Number(process.env.LOCAL_WINDOW ?? props?.default_generation_settings?.n_ctx ?? 8192),
    record(recording: Recording) {
      current = recording;
    },
    /** Hangs up on the server, which finishes the batch that it is reading before it notices. */
    async settle() {
      current = undefined;
      server.closeAllConnections();
      const isBusy = (slots: unknown) => Array.isArray(slots) && slots.some((slot) => slot.is_processing);
      while (isBusy(await page("/slots"))) await setTimeout(1000);
    },
    close: () => server.close().closeAllConnections(),
  };
}
