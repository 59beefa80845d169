import type { IncomingMessage } from "node:http";
import { codeOf, messageOf } from "../../core/errors.ts";
import { parseJson } from "../json.ts";
import { type Fault, faultIn } from "./fault.ts";

export interface Endpoint {
  /** Ends in the API's version, such as `/v1`. */
  base: string;
  key: string | undefined;
}

const CONNECT_MS = 4000;
const PAGE_MS = 10_000;
const PAGE_CHARACTERS = 8_000_000;

/** People give the bare host, the `/v1` base or the whole chat address; all mean the same server. */
export function endpointAt(typed: string, key: string | undefined): Endpoint {
  const base = typed.replace(/\/(chat\/completions|responses|models)$/, "");
  return { base: /\/v\d/.test(new URL(base).pathname) ? base : `${base}/v1`, key };
}

/**
 * A POST when there is a body, else a GET. Only connecting has a time limit. This is not `fetch`, which gives up
 * after five silent minutes: slow hardware needs longer than that to read a prompt.
 */
export async function send(
  url: string,
  key: string | undefined,
  body?: string,
  signal?: AbortSignal,
): Promise<IncomingMessage> {
  const { request } = await (url.startsWith("https:") ? import("node:https") : import("node:http"));
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  return new Promise((resolve, reject) => {
    let answered = false;
    const outgoing = request(url, { method: body ? "POST" : "GET", headers, signal, timeout: CONNECT_MS });
    outgoing.on("response", (response) => {
      answered = true;
      resolve(response);
    });
    outgoing.on("timeout", () => {
      if (outgoing.socket?.connecting) outgoing.destroy(Object.assign(new Error("no route"), { code: "EHOSTUNREACH" }));
    });
    outgoing.on("error", (error) => {
      // llama.cpp closes a connection after a stream, having said that it would keep it. That is no outage.
      const wasStale = !answered && outgoing.reusedSocket && /ECONNRESET|EPIPE/.test(codeOf(error) ?? "");
      if (wasStale) resolve(send(url, key, body, signal));
      else reject(error);
    });
    outgoing.end(body);
  });
}

/** A response's JSON, or else its text. */
export async function documentOf(response: IncomingMessage): Promise<unknown> {
  let text = "";
  for await (const piece of response.setEncoding("utf8")) {
    text += piece;
    if (text.length > PAGE_CHARACTERS) break;
  }
  return parseJson(text) ?? text;
}

export type Page = { kind: "page"; json: unknown } | Fault;

/** A small JSON document. `json` is undefined when the server sent something else. */
export async function fetchPage(url: string, key: string | undefined, body?: object): Promise<Page> {
  const deadline = AbortSignal.timeout(PAGE_MS);
  try {
    const response = await send(url, key, body && JSON.stringify(body), deadline);
    const document = await documentOf(response);
    if (response.statusCode !== 200) return faultIn(response.statusCode, document);
    return { kind: "page", json: typeof document === "string" ? undefined : document };
  } catch (error) {
    // It took the connection and has not answered: that is a busy server, not a dead one.
    return deadline.aborted ? faultIn(429, "") : faultIn(undefined, codeOf(error) ?? messageOf(error));
  }
}
