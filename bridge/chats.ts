import type { Core } from "../core/core.ts";
import { languageOf } from "../core/language.ts";
import { DAY_MS } from "../core/time.ts";
import { shorten } from "../core/tokens.ts";
import type { Lang } from "../core/wording/line.ts";
import { isOneOff } from "./channels/terminal/chats.ts";

/** When more than this was sent since the owner last wrote, the next turn hears only the latest. */
const MOST_NOTES = 5;
const NOTE_TOKENS = 400;
/** No one comes back to the chat of a `legwork ask`. */
const ONE_OFF_KEPT_MS = 7 * DAY_MS;

/** What is kept for each chat: its language, its current transcript, and what was said in it outside any turn. */
export class Chats {
  constructor(private readonly core: Core) {
    core.db.migrate("chats", [
      `CREATE TABLE chats (
         chat TEXT PRIMARY KEY, lang TEXT, conversation INTEGER NOT NULL DEFAULT 1, notes TEXT NOT NULL DEFAULT '[]',
         expires_at INTEGER
       ) STRICT;
       CREATE INDEX chats_expiring ON chats (expires_at) WHERE expires_at IS NOT NULL`,
    ]);
  }

  langOf = (chat: string): Lang => this.#row(chat)?.lang ?? this.core.settings.get("LEGWORK_LANG");

  /** Lets a message set the chat's language, and returns it. */
  hear(chat: string, text: string): Lang {
    const before = this.langOf(chat);
    const lang = languageOf(text, before);
    if (lang !== before) this.#set(chat, "lang", lang);
    return lang;
  }

  /** Only a transcript named `chat:` is kept for good. */
  transcriptOf(chat: string): string {
    return `${isOneOff(chat) ? "ask" : "chat"}:${chat}:${this.#row(chat)?.conversation ?? 1}`;
  }

  /** The old transcript keeps its name, so nothing that is still working on it can reach the new one. */
  startAnew(chat: string): void {
    this.#set(chat, "conversation", (this.#row(chat)?.conversation ?? 1) + 1);
    this.takeNotes(chat);
  }

  note(chat: string, said: string): void {
    // Masked first: half of a secret would no longer be recognised.
    const note = shorten(this.core.secrets.mask(said), NOTE_TOKENS);
    this.#set(chat, "notes", JSON.stringify([...this.#notes(chat), note].slice(-MOST_NOTES)));
  }

  takeNotes(chat: string): string[] {
    const notes = this.#notes(chat);
    if (notes.length > 0) this.#set(chat, "notes", "[]");
    return notes;
  }

  #notes(chat: string): string[] {
    return JSON.parse(this.#row(chat)?.notes ?? "[]") as string[];
  }

  #row(chat: string) {
    const sql = "SELECT lang, conversation, notes FROM chats WHERE chat = ?";
    return this.core.db.get<{ lang: Lang | null; conversation: number; notes: string }>(sql, chat);
  }

  #set(chat: string, column: "lang" | "conversation" | "notes", value: string | number): void {
    const { db, clock } = this.core;
    const expiresAt = isOneOff(chat) ? clock.now() + ONE_OFF_KEPT_MS : null;
    if (expiresAt) db.run("DELETE FROM chats WHERE expires_at < ?", clock.now());
    db.run(
      `INSERT INTO chats (chat, ${column}, expires_at) VALUES (:chat, :value, :expiresAt)
       ON CONFLICT DO UPDATE SET ${column} = :value, expires_at = :expiresAt`,
      { chat, value, expiresAt },
    );
  }
}
