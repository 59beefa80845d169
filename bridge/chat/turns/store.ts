import { randomBytes } from "node:crypto";
import { basename } from "node:path";
import type { Core } from "../../../core/core.ts";
import { paragraphs } from "../../../core/text.ts";
import { headOf } from "../../../core/tokens.ts";
import type { Scope } from "../../../runner/scope.ts";
import type { Question } from "../../../runner/tool.ts";
import type { Role } from "../../channels/channel.ts";
import { standsAlone } from "../phrases.ts";

const NAME_TOKENS = 20;

/** A message that asks for something. */
export interface Ask {
  /** The sender's own words. */
  words: string;
  /** Quotes, forwards and attachments, worded for the model. */
  material: string;
  files: string[];
  images: string[];
}

export interface Turn extends Ask {
  id: number;
  scope: Scope;
  role: Role;
  /**
   * `sorting` and `asking` belong to triage. Then it is `queued`, `running` once the model has been told it, and
   * `waiting` while the owner has a question. A finished turn is deleted.
   */
  state: "sorting" | "asking" | "queued" | "running" | "waiting";
  since: number;
  /** To be answered from what has been seen, with no tools. */
  recap?: boolean;
  /** A tool round has started, so later messages are no longer merged into it. */
  acted?: boolean;
  /** A guide is working it out and has changed nothing, so a correction is still merged into it. */
  rehearsing?: boolean;
  opened?: boolean;
  /** After a merge, the part that the model has not been told yet. */
  untold?: Ask;
  saidModelIsDown?: boolean;
  restarts?: number;
  /** The job that "add or new?" was asked about. */
  job?: number;
  /** Whatever question is open by now, the owner had not seen it when they wrote this. */
  crossed?: boolean;
  /** Set while it is `waiting`. */
  question?: TurnQuestion;
}

export type TurnQuestion = { id: number } & Question;

export const textOf = ({ words, material }: Ask) => paragraphs(material, words);

/** What to call a turn in the chat. */
export function nameOf({ words, material, files }: Ask): string {
  const whole = words || files.map((file) => basename(file)).join(", ") || material;
  const start = headOf(whole, NAME_TOKENS);
  return `${start.replace(/\s+/g, " ").trim()}${start === whole ? "" : "…"}`;
}

export const joined = (...asks: Ask[]): Ask => ({
  words: asks.flatMap(({ words }) => words || []).join("\n"),
  material: asks.flatMap(({ material }) => material || []).join("\n"),
  files: asks.flatMap(({ files }) => files),
  images: asks.flatMap(({ images }) => images),
});

/** "No, the other folder" belongs to the turn that is at work. A question gets a turn of its own. */
export const isCorrection = ({ state, recap, material, words }: Turn) =>
  state === "queued" && !recap && !material && !standsAlone(words);

export const isInTriage = ({ state }: Turn) => state === "sorting" || state === "asking";

/** The turns that are not finished. There are only ever a few. */
export class TurnStore {
  constructor(private readonly core: Core) {
    core.db.migrate("turns", [
      `CREATE TABLE turns (id INTEGER PRIMARY KEY AUTOINCREMENT, chat TEXT NOT NULL, turn TEXT NOT NULL) STRICT;
       CREATE INDEX turns_by_chat ON turns (chat);`,
    ]);
  }

  add(turn: Omit<Turn, "id" | "scope" | "since">, { chat, lang }: Pick<Scope, "chat" | "lang">): Turn {
    const scope = { work: randomBytes(9).toString("base64url"), chat, lang };
    const stored = { ...turn, scope, since: this.core.clock.now() };
    const { id } = this.core.db.run("INSERT INTO turns (chat, turn) VALUES (?, ?)", chat, JSON.stringify(stored));
    return { ...stored, id };
  }

  get(id: number): Turn | undefined {
    return this.#select("WHERE id = ?", id)[0];
  }

  inChat(chat: string): Turn[] {
    return this.#select("WHERE chat = ?", chat);
  }

  all(): Turn[] {
    return this.#select("");
  }

  update(id: number, change: Partial<Turn>): void {
    const turn = this.get(id);
    if (turn) this.core.db.run("UPDATE turns SET turn = ? WHERE id = ?", JSON.stringify({ ...turn, ...change }), id);
  }

  /** False when it had already ended. */
  remove(id: number): boolean {
    return this.core.db.run("DELETE FROM turns WHERE id = ?", id).changes > 0;
  }

  #select(where: string, ...values: (string | number)[]): Turn[] {
    return this.core.db
      .all<{ id: number; turn: string }>(`SELECT id, turn FROM turns ${where} ORDER BY id`, ...values)
      .map(({ id, turn }) => ({ ...(JSON.parse(turn) as Turn), id }));
  }
}
