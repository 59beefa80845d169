import { APIError, OpenAI } from "openai";
import { codeOf, messageOf } from "../../core/errors.ts";
import { wellFormedJson } from "../json.ts";
import { type Fault, faultIn, UNREADABLE } from "./fault.ts";
import { type Endpoint, send } from "./http.ts";

/** The longest timer that Node has. The caller's own timers end a silent call. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

class Client extends OpenAI {
  /** The library keeps only a body's `error` field, and not every server has one. */
  protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers) {
    return new APIError(status, body ?? { message: text }, text, headers);
  }
}

/** Our own headers go out in place of the library's, which would add any `OPENAI_*` values in the environment. */
function clientFor({ base, key }: Endpoint): Client {
  return new Client({
    baseURL: base,
    apiKey: "unused",
    maxRetries: 0,
    timeout: NO_TIMEOUT_MS,
    logLevel: "off",
    async fetch(url, init) {
      const response = await send(String(url), key, String(init?.body), init?.signal ?? undefined);
      return new Response(response, { status: response.statusCode });
    },
  });
}

/** Posts `body` and gives each streamed event to `onEvent`. A stream that just stops is for the caller to notice. */
export async function streamEvents(
  endpoint: Endpoint,
  path: string,
  body: object,
  signal: AbortSignal,
  onEvent: (event: unknown) => void,
): Promise<Fault | undefined> {
  try {
    const options = { body: wellFormedJson(body), headers: { "content-type": "text/plain" }, stream: true, signal };
    for await (const event of await clientFor(endpoint).post<AsyncIterable<unknown>>(path, options)) onEvent(event);
    return undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return UNREADABLE;
    // An error inside a stream has no status.
    if (error instanceof APIError && error.error) return faultIn(error.status ?? 500, error.error);
    const cause = error instanceof Error && error.cause ? error.cause : error;
    return faultIn(undefined, codeOf(cause) ?? messageOf(cause));
  }
}
