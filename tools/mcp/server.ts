import type { CallToolResult, Tool as McpTool } from "@modelcontextprotocol/sdk/types.js";
import type { Cancel } from "../../core/clock.ts";
import type { Core } from "../../core/core.ts";
import { messageOf } from "../../core/errors.ts";
import type { Entry } from "./config.ts";
import type { Connection } from "./connection.ts";

/** A first `npx` has to download the server. */
const START_SECONDS = 120;
const RETRY_AFTER_MS = 60_000;
const IDLE_MS = 30 * 60_000;

export type Broken = { kind: "broken"; problem: string };
export type Listing = { kind: "listed"; tools: McpTool[] } | Broken;
type Started = { kind: "started"; connection: Connection } | Broken;

/** One entry of `mcp.json`: started when first needed, stopped when idle, and started again if it has died. */
export class McpServer {
  /** What the last start found. It outlasts the process, so that a search wakes no idle server. */
  listing?: Listing;
  #connection?: Connection;
  #starting?: Promise<Started>;
  #failedAt = Number.NEGATIVE_INFINITY;
  #calls = 0;
  #cancelIdle?: Cancel;
  #retired = false;

  constructor(
    private readonly core: Core,
    readonly name: string,
    readonly entry: Entry,
  ) {
    if (entry.kind === "broken") this.listing = entry;
  }

  get running(): boolean {
    return this.#connection?.closed === false;
  }

  /** The server has changed its tools since `listing`. */
  get stale(): boolean {
    return this.#connection?.stale === true;
  }

  async list(): Promise<Listing> {
    if (this.listing?.kind === "listed" && !this.stale) return this.listing;
    const started = await this.#start();
    return started.kind === "broken" ? started : (this.listing ?? { kind: "listed", tools: [] });
  }

  /** Sent once and never again by itself: after a broken line, nobody knows whether it took effect. */
  async call(
    tool: string,
    input: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<{ kind: "result"; result: CallToolResult } | { kind: "refused" | "lost"; problem: string } | Broken> {
    const started = await this.#start();
    if (started.kind === "broken") return started;
    const { connection } = started;
    if (signal.aborted) return { kind: "refused", problem: "the call was stopped before it was sent" };
    this.#calls++;
    try {
      return { kind: "result", result: await connection.call(tool, input, signal) };
    } catch (error) {
      if (signal.aborted) return { kind: "lost", problem: "it was stopped before it answered" };
      return { kind: connection.closed ? "lost" : "refused", problem: messageOf(error) };
    } finally {
      this.#calls--;
      this.#stopWhenIdle();
    }
  }

  /** For good: the entry has changed, or Legwork is ending. */
  async retire(): Promise<void> {
    this.#retired = true;
    this.#cancelIdle?.();
    await this.#connection?.close();
  }

  #start(): Promise<Started> {
    this.#starting ??= this.#connect().finally(() => {
      this.#starting = undefined;
    });
    return this.#starting;
  }

  async #connect(): Promise<Started> {
    const { core, entry } = this;
    if (entry.kind === "broken") return entry;
    const justFailed = Math.abs(core.clock.now() - this.#failedAt) < RETRY_AFTER_MS;
    if (this.listing?.kind === "broken" && justFailed) return this.listing;
    const { Connection } = await import("./connection.ts");
    if (this.#retired) return { kind: "broken", problem: "it has been stopped" };
    const live = this.running ? this.#connection : undefined;
    if (live && !live.stale) return { kind: "started", connection: live };

    const connection = live ?? new Connection(core, entry);
    this.#connection = connection;
    const handshake = async () => {
      if (!live) await connection.open();
      return connection.listTools();
    };
    let cancelLimit: Cancel | undefined;
    try {
      const tools = await new Promise<McpTool[]>((resolve, reject) => {
        const late = () => reject(new Error(`it did not answer within ${START_SECONDS} seconds of starting`));
        cancelLimit = core.clock.after(START_SECONDS * 1000, late);
        handshake().then(resolve, reject);
      });
      this.listing = { kind: "listed", tools };
      this.#stopWhenIdle();
      return { kind: "started", connection };
    } catch (error) {
      await connection.close();
      this.#failedAt = core.clock.now();
      this.listing = { kind: "broken", problem: messageOf(error) };
      if (!this.#retired) core.log.warn(`The MCP server "${this.name}" did not start: ${messageOf(error)}`);
      return this.listing;
    } finally {
      cancelLimit?.();
    }
  }

  #stopWhenIdle(): void {
    this.#cancelIdle?.();
    if (this.#retired) return;
    this.#cancelIdle = this.core.clock.after(IDLE_MS, () => {
      if (this.#calls === 0) void this.#connection?.close();
    });
  }
}
