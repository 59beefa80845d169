// The web build is one file; the default one brings an HTTP stack of its own.
import { Api, GrammyError, HttpError, type RawApi } from "grammy/web";
import type { Clock } from "../../../core/clock.ts";
import { codeOf, messageOf } from "../../../core/errors.ts";
import { type Request, request, textOf } from "../../../core/http.ts";

const CALL_SECONDS = 30;
/** grammy's own time-out, set beyond every deadline of ours. */
const NEVER_SECONDS = 3600;
/** A hundred updates, each of the largest kind, come to a few million. */
const MOST_ANSWER_CHARACTERS = 32_000_000;

export type Failure =
  | { kind: "rate-limited"; afterMs: number }
  /** Telegram read the request and said no; the same request would get the same answer. */
  | { kind: "refused"; code: number; why: string; movedTo?: number }
  | { kind: "bad-token" }
  /** No answer, or a server error. The request may or may not have been carried out. */
  | { kind: "unreachable"; why: string; timedOut: boolean };

export type Outcome<Result> = { kind: "ok"; result: Result } | Failure;

type Payload<Method extends keyof RawApi> = Parameters<RawApi[Method]>[0];
type Result<Method extends keyof RawApi> = Awaited<ReturnType<RawApi[Method]>>;

export interface CallOptions {
  seconds?: number;
  signal?: AbortSignal;
}

/** As much of `fetch` as grammy uses. */
async function fetchJson(url: string, options: Request) {
  // The agent keeps connections alive by itself, and nock hangs when a header asks for it.
  const { connection: _, ...headers } = options.headers ?? {};
  const response = await request(url, { ...options, headers });
  return { json: async (): Promise<unknown> => JSON.parse(await textOf(response, MOST_ANSWER_CHARACTERS)) };
}

/** The one way to the Bot API: every call has a deadline, and a failure is a value that never holds the token. */
export class Client {
  readonly #api: Api;

  constructor(
    readonly root: string,
    private readonly token: string,
    private readonly clock: Clock,
  ) {
    this.#api = new Api(token, {
      apiRoot: root,
      timeoutSeconds: NEVER_SECONDS,
      fetch: fetchJson as unknown as typeof fetch,
    });
  }

  call<Method extends keyof RawApi>(method: Method, payload: Payload<Method>, options?: CallOptions) {
    const send = this.#api.raw[method] as (payload: unknown, signal: AbortSignal) => Promise<Result<Method>>;
    return this.#attempt((signal) => send(payload, signal), options);
  }

  /** For the few methods that take no payload. */
  ask<Method extends "getMe" | "getWebhookInfo">(method: Method, options?: CallOptions) {
    const send = this.#api.raw[method] as (signal: AbortSignal) => Promise<Result<Method>>;
    return this.#attempt(send, options);
  }

  async download(fileId: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    const file = await this.call("getFile", { file_id: fileId }, { signal });
    if (file.kind !== "ok") throw new Error(reasonOf(file));
    const response = await request(`${this.root}/file/bot${this.token}/${file.result.file_path}`, { signal });
    if (response.statusCode === 200) return response;
    response.destroy();
    throw new Error(`HTTP ${response.statusCode}`);
  }

  async #attempt<Value>(
    send: (signal: AbortSignal) => Promise<Value>,
    { seconds = CALL_SECONDS, signal }: CallOptions = {},
  ): Promise<Outcome<Value>> {
    const attempt = new AbortController();
    const abort = () => attempt.abort();
    const cancel = this.clock.after(seconds * 1000, abort);
    signal?.addEventListener("abort", abort);
    if (signal?.aborted) abort();
    try {
      return { kind: "ok", result: await send(attempt.signal) };
    } catch (error) {
      if (attempt.signal.aborted) return { kind: "unreachable", why: `no answer in ${seconds} s`, timedOut: true };
      return this.#sort(error);
    } finally {
      cancel();
      signal?.removeEventListener("abort", abort);
    }
  }

  #sort(error: unknown): Failure {
    if (!(error instanceof GrammyError)) {
      const cause = error instanceof HttpError ? error.error : error;
      const why = cause instanceof SyntaxError ? "the answer was not JSON" : (codeOf(cause) ?? messageOf(cause));
      return { kind: "unreachable", why: why.replaceAll(this.token, "<token>"), timedOut: false };
    }
    const { error_code: code, description: why = "no reason given", parameters } = error;
    if (code === 429) return { kind: "rate-limited", afterMs: Math.max(1, parameters.retry_after ?? 5) * 1000 };
    // A token of the wrong shape gets 404, as it makes the whole path unknown.
    if (code === 401 || code === 404) return { kind: "bad-token" };
    if (code >= 400 && code < 500) return { kind: "refused", code, why, movedTo: parameters.migrate_to_chat_id };
    return { kind: "unreachable", why, timedOut: false };
  }
}

export const reasonOf = (failure: Failure) => ("why" in failure ? failure.why : failure.kind.replace("-", " "));
