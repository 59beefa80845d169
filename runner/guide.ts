import { randomUUID } from "node:crypto";
import type { Message, ModelFailed } from "../providers/model.ts";
import { newCallId } from "../providers/reply/read.ts";
import type { Answered, CallRecord } from "./runner.ts";
import type { Scope } from "./scope.ts";
import type { Entry, Progress } from "./transcripts.ts";
import type { Run, Workshop } from "./workshop.ts";

/** A request to a model too weak to steer itself. */
export interface GuidedRequest {
  /** The owner's own words, with any that they have added. */
  words: string;
  /** The whole message as a model would read it, with its attachments, memories and the time. */
  message: string;
  /** The files that came with it. */
  files: readonly string[];
  /** The request before this one, and what came of it. */
  earlier: { words: string; reply: string; calls: { name: string; arguments: string }[] } | undefined;
  scope: Scope;
  signal: AbortSignal;
  /** A call with a prompt of the guide's own. It is not stored in the transcript. */
  complete(messages: Message[], options: CompletionOptions): Promise<Completed>;
  /** Tells the owner what is being done. */
  begin(line: string): void;
}

export interface CompletionOptions {
  maxTokens: number;
  temperature: number;
  stop?: string;
  schema?: { name: string; json: Record<string, unknown> };
}

export type Interruption = ModelFailed | { kind: "cancelled" };
export type Completed = { kind: "text"; text: string } | Interruption;

export type Move =
  /** Made as if the model had made it, through the gate and the journal. */
  | { kind: "call"; tool: string; input: object }
  | { kind: "answer"; text: string; done: boolean }
  /** The ordinary loop takes over, with no tools. */
  | { kind: "talk" }
  /** `first` are the tools that its first reply must call one of. */
  | { kind: "tools"; first?: readonly string[] };

/** Takes the decisions that a weak model cannot. It changes nothing itself, so after a crash it is simply asked again. */
export interface Guide {
  open(request: GuidedRequest): Promise<Move | Interruption>;
  /** After a call that it chose has ended. */
  conclude(request: GuidedRequest, call: CallRecord): Promise<Move | Interruption>;
}

/** Asks the guide for its next move. */
export function consult(shop: Workshop, run: Run, entries: readonly Entry[], progress: Progress) {
  const last = entries.findLastIndex(({ mark }) => mark !== undefined);
  const first = entries.findLastIndex(({ message }, at) => at < last && message.role !== "user") + 1;
  const wordsOf = (some: readonly Entry[]) =>
    some.flatMap(({ about, ownerWords }) => about ?? ownerWords ?? []).join("\n");
  const before = entries.slice(
    Math.max(
      0,
      entries.slice(0, first).findLastIndex(({ mark }) => mark),
    ),
    first,
  );
  const said = before.flatMap(({ message }) => (message.role === "assistant" ? message : []));
  const request: GuidedRequest = {
    words: wordsOf(entries.slice(first, last + 1)),
    message: entries
      .slice(first, last + 1)
      .map(({ message }) => message.content)
      .join("\n"),
    files: entries.slice(first, last + 1).flatMap(({ files }) => files ?? []),
    earlier: wordsOf(before)
      ? { words: wordsOf(before), reply: said.at(-1)?.content ?? "", calls: said.flatMap(({ calls }) => calls ?? []) }
      : undefined,
    scope: run.scope,
    signal: run.signal,
    async complete(messages, options) {
      const result = await shop.models.call({
        ...options,
        messages,
        tools: [],
        tier: "main",
        priority: run.priority,
        origin: { chat: run.scope.chat, work: run.scope.work, transcript: run.transcript },
        isNowJob: () => run.handedOff === true,
        signal: run.signal,
      });
      if (result.kind === "reply") return { kind: "text", text: result.message.content };
      return result.kind === "model-failed" && result.failure.kind === "garbled" ? { kind: "text", text: "" } : result;
    },
    begin: (line) => run.onRound?.([{ tool: "script", input: {} }], line),
  };
  const call = progress.guided === "call" ? shop.journal.records("work", run.scope.work).at(-1) : undefined;
  return call ? shop.guide.conclude(request, call) : shop.guide.open(request);
}

/** What a move adds to the transcript, and where that leaves the run. */
export function afterMove(move: Move, progress: Progress): [Entry[], Progress] {
  if (move.kind === "call") {
    const calls = [{ id: newCallId(), name: move.tool, arguments: JSON.stringify(move.input) }];
    const called: Entry = { message: { role: "assistant", content: "", calls } };
    return [[called], { ...progress, guided: "call", openRound: randomUUID() }];
  }
  if (move.kind === "talk") return [[], { ...progress, guided: "talk" }];
  if (move.kind === "tools") return [[], { ...progress, guided: "tools", firstTools: move.first }];
  const answer: Answered = {
    kind: "answered",
    text: move.text,
    ungrounded: [],
    settled: move.done ? "done" : "not-done",
  };
  return [[{ message: { role: "assistant", content: move.text } }], { ...progress, guided: undefined, answer }];
}
