import { Readable, Writable } from "node:stream";
import { type ClientConnection, client, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { Core } from "../../core/core.ts";
import type { Tethered } from "../../core/tether.ts";
import { launch } from "./launch.ts";

const START_MS = 60_000;

const modelsSchema = z.object({
  currentModelId: z.string(),
  availableModels: z.array(
    z.object({ modelId: z.string(), _meta: z.object({ totalContextTokens: z.number() }).optional().catch(undefined) }),
  ),
});
export type ModelList = z.infer<typeof modelsSchema>;

const greetingSchema = z.object({
  authMethods: z.array(z.object({ id: z.string() })).catch([]),
  _meta: z.object({ agentVersion: z.string().catch("unknown"), modelState: modelsSchema }),
});

/** The standard updates and xAI's own come in this one shape. Only what Legwork uses is read. */
const updateSchema = z.object({
  sessionUpdate: z.string(),
  toolCallId: z.string().optional(),
  kind: z.string().optional(),
  title: z.string().nullish(),
  content: z.object({ text: z.string() }).optional().catch(undefined),
  usage: z.record(z.string(), z.unknown()).optional().catch(undefined),
  _meta: z
    .object({ tools: z.array(z.string()) })
    .optional()
    .catch(undefined),
});
export type Update = z.infer<typeof updateSchema>;
const notificationSchema = z.object({ sessionId: z.string(), update: updateSchema });

const mcpRequestSchema = z.object({
  id: z.union([z.string(), z.number()]),
  method: z.string(),
  params: z.object({ protocolVersion: z.string(), name: z.string(), arguments: z.unknown() }).partial().default({}),
});
export type McpRequest = z.infer<typeof mcpRequestSchema>;

export interface Listener {
  update(update: Update): void;
  /** Whether the CLI may make this call. */
  permits(toolCallId: string, input: unknown): boolean;
  /** The result of a request to our MCP server, or undefined for a method that it does not have. */
  serve(request: McpRequest): Promise<object | undefined>;
}

/** One running `grok agent stdio`. It routes what the CLI says to the session that it is about. */
export class Agent {
  version = "unknown";
  models?: ModelList;
  /** Rejects, with the CLI's last words, once it is gone. */
  readonly gone: Promise<never>;
  readonly #child: Tethered;
  readonly #connection: ClientConnection;
  /** By session id, and by the id of the session's MCP server. */
  readonly #listeners = new Map<string, Listener>();
  /** Updates can overtake the answer that tells us a new session's id. */
  #early: z.infer<typeof notificationSchema>[] = [];
  #opening = 0;

  constructor(
    private readonly core: Core,
    readonly program: string,
  ) {
    this.#child = launch(core, program);
    const stream = ndJsonStream(Writable.toWeb(this.#child.stdin), Readable.toWeb(this.#child.stdout));
    this.#connection = client({ name: "legwork" })
      .onNotification("*", ({ params }) => this.#hear(params))
      .onRequest("session/request_permission", ({ params: { sessionId, toolCall, options } }) => {
        const permitted = this.#listeners.get(sessionId)?.permits(toolCall.toolCallId, toolCall.rawInput);
        const option = options.find(({ kind }) => kind === (permitted ? "allow_once" : "reject_once"));
        return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
      })
      // MCP travels over this same pipe, so there is no port for another program to call our tools on.
      .onRequest(
        "_x.ai/mcp/sdk_call",
        z.object({ serverId: z.string(), message: mcpRequestSchema }),
        async ({ params }) => {
          const result = await this.#listeners.get(params.serverId)?.serve(params.message);
          const answer = result ? { result } : { error: { code: -32601, message: "Method not found" } };
          return { jsonrpc: "2.0", id: params.message.id, ...answer };
        },
      )
      .connect(stream);
    void this.#connection.closed.then(() => this.#child.stdin.end());
    this.gone = this.#child.ended.then(({ status, lastWords }) => {
      this.#connection.close();
      throw new Error(`grok ended with status ${status ?? "unknown"}. ${lastWords.slice(-150)}`.trim());
    });
    this.gone.catch(() => {});
  }

  get alive(): boolean {
    return !this.#connection.signal.aborted;
  }

  async greet(): Promise<void> {
    const cancel = this.core.clock.after(START_MS, () => void this.close());
    try {
      const answer = await this.request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
      const { authMethods, _meta } = greetingSchema.parse(answer);
      this.version = _meta.agentVersion;
      this.models = _meta.modelState;
      // Any other method would open a browser.
      const saved = authMethods.find(({ id }) => id === "cached_token");
      if (saved) await this.request("authenticate", { methodId: saved.id });
    } finally {
      cancel();
    }
  }

  async request(method: string, params: object): Promise<unknown> {
    try {
      return await this.#connection.agent.request(method, params);
    } catch (error) {
      if (this.alive) throw error;
      return this.gone;
    }
  }

  async openSession(serverId: string, params: object, listener: Listener): Promise<string> {
    this.#listeners.set(serverId, listener);
    this.#opening++;
    try {
      const answer = await this.request("session/new", params);
      const { sessionId, models } = z
        .object({ sessionId: z.string(), models: modelsSchema.optional().catch(undefined) })
        .parse(answer);
      this.models = models ?? this.models;
      this.#listeners.set(sessionId, listener);
      for (const early of this.#early) if (early.sessionId === sessionId) listener.update(early.update);
      return sessionId;
    } finally {
      if (--this.#opening === 0) this.#early = [];
    }
  }

  /** Stops the session's turn, and has the CLI delete its copy of the conversation. */
  async endSession(serverId: string, sessionId: string | undefined, cwd: string): Promise<void> {
    this.#listeners.delete(serverId);
    if (!sessionId) return;
    this.#listeners.delete(sessionId);
    await this.#connection.agent
      .notify("session/cancel", { sessionId })
      .then(() => this.request("_x.ai/session/delete", { sessionId, cwd }))
      .catch((error: unknown) => this.core.log.debug({ err: error }, "a grok session was not deleted"));
  }

  async close(): Promise<void> {
    this.#connection.close();
    await this.#child.end();
  }

  #hear(params: unknown): void {
    const heard = notificationSchema.safeParse(params).data;
    if (!heard) return;
    const listener = this.#listeners.get(heard.sessionId);
    if (listener) listener.update(heard.update);
    else if (this.#opening > 0) this.#early.push(heard);
  }
}
