import type * as z from "zod";
import type { ModelFailed, Priority, Tier } from "../providers/model.ts";
import type { Scope } from "./scope.ts";
import type { Question, Receipt } from "./tool.ts";

/**
 * Notes for the newest message: the skills and memories that match `words`, in at most `room` tokens together.
 * A note that the transcript already holds is not added again.
 */
export type Briefing = (words: string, scope: Scope, room: number) => string[];

export interface Telling {
  transcript: string;
  scope: Scope;
  /** The message, as the model will read it. The runner adds the time and the briefings. */
  text: string;
  /** Things that the model should know first, which are not the owner's words. */
  context?: readonly string[];
  /** What to match skills and memories against. Without it, there is no briefing. */
  about?: string;
  /** The owner's own words in `text`. Their URLs count as seen, and as safe to fetch. */
  ownerWords?: string;
  /** What a guide is to act on, when that is not `ownerWords`. It never holds quoted material. */
  task?: string;
  images?: string[];
  files?: readonly string[];
  /** Compaction keeps this message verbatim for as long as the transcript lives: a step's brief. */
  pinned?: boolean;
  /** Leaves out the time, which a small model would talk about in place of returning a greeting. */
  timeless?: boolean;
}

/** What the owner added to a request that is under way. */
export interface Addition extends Pick<Telling, "task" | "files"> {
  text: string;
}

export interface StartingCall {
  tool: string;
  input: unknown;
}

export interface RunRequest {
  /** The run goes on from wherever this stands, so the same request resumes it after a question, outage or restart. */
  transcript: string;
  scope: Scope;
  /** A guest's run has no tools and a prompt that knows nothing of the owner. */
  priority: Priority;
  /** It ends as `too-big`, with the calls unstarted, rather than start a tool round past this since the last `tell`. */
  maxRounds: number;
  /** Above this, or what the window allows, it compacts; it is `too-big` when that is needed too often. */
  maxTokens: number;
  maxCompactions: number;
  /** Ends the run as `too-big` rather than wait for a background command. */
  foreground?: boolean;
  /** Runs on Grok, whatever would otherwise serve. */
  escalate?: boolean;
  signal: AbortSignal;
  /** Streams the answer, until a tool has been used: after that, text is held until it is grounded. */
  onText?(soFar: string): void;
  /** A round's first tool is starting. `said` is the model's text beside the calls, unless it holds call syntax. */
  onRound?(calls: readonly StartingCall[], said: string): void;
  /** A guide has begun to work the request out. Nothing is changed before the next `onRound`. */
  onRehearsal?(line: string): void;
  /** The summariser failed, and a digest made by code stands in for the older messages. */
  onCompactedByRule?(): void;
  /**
   * The owner's new words, if any, to append before the next model call or in place of ending. It is called inside
   * the transaction that appends them, so mark them as taken there.
   */
  takeAdditions?(): Addition | undefined;
  /** While this is true, a call that a guide chose does not start. */
  expectsAddition?(): boolean;
}

export interface Answered {
  kind: "answered";
  /** Anything in `ungrounded` is already marked in it as unconfirmed. */
  text: string;
  /** Paths, URLs and figures that had no evidence even after the text was sent back once. */
  ungrounded: string[];
  /** The model only wrote tool calls that could not be run, and `text` says so. */
  garbled?: boolean;
  /** Code wrote the text from what really happened, so it needs no grounding, receipt or verdict. */
  settled?: "done" | "not-done";
}

export type RunOutcome =
  | Answered
  | { kind: "needs-owner"; id: number; question: Question }
  | { kind: "too-big" | "looping" | "stalled" }
  /** Also when the transcript was handed off during the run. */
  | { kind: "cancelled" }
  | ModelFailed;

export interface DecisionRequest<Value> {
  name: string;
  /** Sent to constrain the reply, and used to check it. The model never sees it: describe the fields in `prompt`. */
  schema: z.ZodType<Value>;
  prompt: string;
  /** Asked at the end of this transcript, whose prefix the server has cached. The transcript is not changed. */
  after?: string;
  scope: Scope;
  tier: Tier;
  priority: Priority;
  maxTokens: number;
  signal: AbortSignal;
}

/** `unusable` is a reply that did not fit the schema, twice, or a prompt that cannot fit the window. */
export type Decision<Value> =
  { kind: "decided"; value: Value } | { kind: "unusable" } | { kind: "cancelled" } | ModelFailed;

/** One tool call as the journal has it. */
export interface CallRecord {
  transcript: string;
  tool: string;
  /** JSON. */
  input: string;
  /** `unknown`: it started and the process ended first. */
  outcome: "ok" | "failed" | "unknown";
  /** As the model saw it. */
  output: string;
  /** It was allowed to start, and could change something. */
  effectful: boolean;
  /** What it set out to do, where its effects make that plain: only to look, or to change files. */
  intent?: "look" | "change";
  /** The tool has sent the owner a receipt of its own. */
  receipt?: Receipt;
  startedAt: number;
  ms: number;
}

export interface Runner {
  /** Appends a message, creating the transcript if need be, and starts its count of rounds anew. Synchronous. */
  tell(telling: Telling): void;
  run(request: RunRequest): Promise<RunOutcome>;
  decide<Value>(request: DecisionRequest<Value>): Promise<Decision<Value>>;
  /** Stores the answer to a `needs-owner` question; then run again. False when it is no longer open. Synchronous. */
  answer(id: number, answer: string): boolean;
  /** Ends the work's runs and background commands, and withdraws its open questions. Resolves once they are dead. */
  stop(work: string): Promise<void>;
  /** The room for messages in one request: the real window, less the prompt, the tools and the reply. */
  room(): Promise<{ kind: "room"; tokens: number; guided: boolean } | ModelFailed>;
  /** Whether anything has been told to this transcript. */
  exists(transcript: string): boolean;
  /** The calls made in a transcript, or in a whole work, oldest first. A hand-off takes its turn's calls along. */
  calls(of: { transcript: string } | { work: string }): CallRecord[];
  /** Checks text against the work's evidence, with no model. */
  ground(text: string, scope: Scope): Answered;
}
