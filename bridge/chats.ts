import type { Core } from "../core/core.ts";
import { languageOf } from "../core/language.ts";
import type { Lang } from "../core/wording/line.ts";

/** When more than this was sent since the owner last wrote, the next turn hears only the latest. */
const MOST_NOTES = 5;

/** What is kept for each chat: its language, its current transcript, and what was said in it outside any turn. */
export class Chats {
  constructor(private readonly core: Core) {
    core.db.migrate("chats", [
      `CREATE TABLE chats (
         chat TEXT PRIMARY KEY, lang TEXT, conversation INTEGER NOT NULL DEFAULT 1, notes TEXT NOT NULL DEFAULT '[]'
       ) STRICT`,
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

  transcriptOf(chat: string): string {
    return `chat:${chat}:${this.#row(chat)?.conversation ?? 1}`;
  }

  /** The old transcript keeps its name, so nothing that is still working on it can reach the new one. */
  startAnew(chat: string): void {
    this.#set(chat, "conversation", (this.#row(chat)?.conversation ?? 1) + 1);
    this.takeNotes(chat);
  }

  note(chat: string, said: string): void {
    this.#set(chat, "notes", JSON.stringify([...this.#notes(chat), said].slice(-MOST_NOTES)));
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
    const sql = `INSERT INTO chats (chat, ${column}) VALUES (?, ?) ON CONFLICT DO UPDATE SET ${column} = excluded.${column}`;
    this.core.db.run(sql, chat, value);
  }
}
