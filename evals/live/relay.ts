import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { endpointAt, send } from "../../providers/wire/http.ts";
import type { FakeAnswer } from "../../tests/fakes/model.ts";
import { streamChat } from "../../tests/fakes/model-streams.ts";

/** One call as llama.cpp counted it, so far. */
export interface Counted {
  label: string;
  cached: number;
  read: number;
  written: number;
}

export interface Handling {
  label: string;
  /** Added to the request. Without them the server is not called. */
  parameters?: object;
  /** Given to Legwork in place of the server's reply. */
  answer?: FakeAnswer;
}

/** Stands before a real llama.cpp server, to read its counts and to steer a model that is too small to be told. */
export async function startRelay(baseUrl: string, handle: (body: any) => Handling) {
  const { origin } = new URL(endpointAt(baseUrl, undefined).base);
  const key = process.env.LOCAL_API_KEY;
  const calls: Counted[] = [];

  async function relay(path: string, sent: string, response: ServerResponse) {
    const hungUp = new AbortController();
    response.on("close", () => hungUp.abort());
    if (!sent) {
      const page = await send(origin + path, key);
      return void page.pipe(response.writeHead(page.statusCode!));
    }
    const { label, parameters, answer } = handle(JSON.parse(sent));
    if (parameters) {
      const counted = { label, cached: 0, read: 0, written: 0 };
      calls.push(counted);
      const body = JSON.stringify({ ...JSON.parse(sent), ...parameters, timings_per_token: true });
      const reply = await send(origin + path, key, body, hungUp.signal);
      if (!answer) response.writeHead(reply.statusCode!);
      for await (const piece of reply.setEncoding("utf8")) {
        const timings = [...piece.matchAll(/"timings":(\{[^}]*\})/g)].map((match) => JSON.parse(match[1])).at(-1);
        if (timings)
          Object.assign(counted, { cached: timings.cache_n, read: timings.prompt_n, written: timings.predicted_n });
        if (!answer) response.write(piece);
      }
    }
    if (answer) await streamChat(response, answer, { prompt: 0, cached: 0 }, calls.length);
    else response.end();
  }

  const server = createServer({ requestTimeout: 0 }, async (request, response) => {
    await relay(request.url!, await text(request), response).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, calls };
}
