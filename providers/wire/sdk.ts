// Only the library's stream decoder is used. Its client would load `fetch` (see core/http.ts), and send any `OPENAI_*`
// values in the environment to whichever server this is.
import type { IncomingMessage } from "node:http";
import { _iterSSEMessages as serverSentEvents } from "openai/core/streaming";
import { codeOf, messageOf } from "../../core/errors.ts";
import { isObject, parseJson, wellFormedJson } from "../json.ts";
import { type Fault, faultIn, UNREADABLE, WEB_PAGE } from "./fault.ts";
import { documentOf, type Endpoint, send } from "./http.ts";

const MOST_STREAM_BYTES = 64_000_000;
const MOST_EVENT_BYTES = 4_000_000;

/** Posts `body` and gives each streamed event to `onEvent`. A stream that just stops is for the caller to notice. */
export async function streamEvents(
  { base, key }: Endpoint,
  path: string,
  body: object,
  signal: AbortSignal,
  onEvent: (event: unknown) => void,
): Promise<Fault | undefined> {
  try {
    const response = await send(base + path, key, wellFormedJson(body), signal);
    const { statusCode = 0, headers } = response;
    if (statusCode >= 300) return faultIn(statusCode, await documentOf(response));
    if (!/html/i.test(headers["content-type"] ?? "")) return await readEvents(response, onEvent);
    response.destroy();
    return WEB_PAGE;
  } catch (error) {
    return faultIn(undefined, codeOf(error) ?? messageOf(error));
  }
}

async function readEvents(response: IncomingMessage, onEvent: (event: unknown) => void): Promise<Fault | undefined> {
  let [bytes, bytesAtLastEvent] = [0, 0];
  const isEndless = () => bytes > MOST_STREAM_BYTES || bytes - bytesAtLastEvent > MOST_EVENT_BYTES;
  // The decoder scans all that it holds again for each piece, so a long line is handed over whole.
  async function* pieces() {
    const held: Buffer[] = [];
    for await (const piece of response as AsyncIterable<Buffer>) {
      bytes += piece.length;
      if (isEndless()) return;
      held.push(piece);
      if (piece.includes("\n")) yield Buffer.concat(held.splice(0));
    }
    yield Buffer.concat(held);
  }

  let isDone = false;
  // Read to its end, so that the connection can be used again.
  for await (const { data } of serverSentEvents({ body: pieces() } as unknown as Response, new AbortController())) {
    if (isEndless()) break;
    bytesAtLastEvent = bytes;
    isDone ||= data.startsWith("[DONE]");
    if (isDone) continue;
    const event = parseJson(data);
    if (event === undefined) return UNREADABLE;
    // An error inside a stream has no status.
    if (isObject(event) && event.error) return faultIn(500, event.error);
    onEvent(event);
  }
  return isEndless() ? UNREADABLE : undefined;
}
