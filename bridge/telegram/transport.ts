// Node's own client, since the first use of `fetch` adds over 10 MiB to a service that mostly sits in a poll.
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";

/** Node gives each address 250 ms to connect, which is less than a round trip from East Asia to Telegram. */
const CONNECT_ATTEMPT_MS = 2000;

interface Request {
  method?: string;
  headers?: Record<string, string>;
  body?: string | AsyncIterable<Uint8Array>;
  /** Aborting closes the connection, so the next request gets a new one. */
  signal: AbortSignal;
}

export function request(url: string, { method, headers, body, signal }: Request): Promise<IncomingMessage> {
  const options = { method, headers, signal, autoSelectFamilyAttemptTimeout: CONNECT_ATTEMPT_MS };
  return new Promise((resolve, reject) => {
    const outgoing = (url.startsWith("https:") ? https : http).request(url, options, resolve).on("error", reject);
    if (typeof body === "object") pipeline(body, outgoing).catch(reject);
    else outgoing.end(body);
  });
}

/** As much of `fetch` as grammy uses. */
export async function fetchJson(url: string, options: Request) {
  // The agent keeps connections alive by itself, and nock hangs when a header asks for it.
  const { connection: _, ...headers } = options.headers ?? {};
  const response = await request(url, { ...options, headers });
  return { json: () => json(response) };
}
