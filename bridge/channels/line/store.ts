import type { Core } from "../../../core/core.ts";
import { headOf } from "../../../core/tokens.ts";
import type { Recall } from "./events.ts";
import { TOKEN_MS } from "./policy.ts";

const MESSAGES_KEPT = 1000;
const QUOTE_TOKENS = 600;
const NOTES_KEPT = 20;

export interface ReplyToken {
  token: string;
  chat: string;
  /** When it came. */
  at: number;
  /** It is kept for what is said from this time on. Zero for one that came to collect whatever waits. */
  since: number;
}

/** A line of the channel's own, which is never worth a request: it rides with the chat's next message. */
export interface Note {
  id: number;
  text: string;
}

export type LineStore = ReturnType<typeof createLineStore>;

export function createLineStore({ db, clock }: Core) {
  db.migrate("line", [
    `CREATE TABLE line_tokens (token TEXT PRIMARY KEY, chat TEXT NOT NULL, at INTEGER NOT NULL, since INTEGER NOT NULL) STRICT;
     CREATE TABLE line_notes (
       id INTEGER PRIMARY KEY AUTOINCREMENT, chat TEXT NOT NULL, text TEXT NOT NULL, UNIQUE (chat, text)) STRICT;
     CREATE TABLE line_messages (
       chat TEXT NOT NULL, message TEXT NOT NULL, text TEXT NOT NULL, ours INTEGER NOT NULL, UNIQUE (chat, message)) STRICT`,
  ]);

  const recall: Recall = (chat, message) => {
    const row = db.get<{ text: string; ours: number }>(
      "SELECT text, ours FROM line_messages WHERE chat = ? AND message = ?",
      chat,
      message,
    );
    return row && { text: row.text, ours: row.ours === 1 };
  };

  return {
    keepToken(token: ReplyToken): void {
      db.run("DELETE FROM line_tokens WHERE at <= ?", clock.now() - TOKEN_MS.life);
      db.run("INSERT OR REPLACE INTO line_tokens VALUES (:token, :chat, :at, :since)", { ...token });
    },
    /** Those that still work, oldest first. One from before the clock was set back is of unknown age, so it is due. */
    tokens(chat: string): ReplyToken[] {
      const now = clock.now();
      return db
        .all<ReplyToken>(
          "SELECT * FROM line_tokens WHERE chat = ? AND at > ? ORDER BY at, rowid",
          chat,
          now - TOKEN_MS.life,
        )
        .map((token) => (token.at > now ? { ...token, at: now - TOKEN_MS.release, since: 0 } : token));
    },
    dropToken: ({ token }: ReplyToken) => void db.run("DELETE FROM line_tokens WHERE token = ?", token),

    addNote(chat: string, text: string): void {
      db.run("INSERT OR IGNORE INTO line_notes (chat, text) VALUES (?, ?)", chat, text);
      db.run(
        "DELETE FROM line_notes WHERE id IN (SELECT id FROM line_notes ORDER BY id DESC LIMIT -1 OFFSET ?)",
        NOTES_KEPT,
      );
    },
    notes: (chat: string) => db.all<Note>("SELECT id, text FROM line_notes WHERE chat = ? ORDER BY id", chat),
    dropNote: (id: number) => void db.run("DELETE FROM line_notes WHERE id = ?", id),

    keepMessage(chat: string, message: string, text: string, ours: boolean): void {
      const row = [chat, message, headOf(text, QUOTE_TOKENS), Number(ours)];
      const { id } = db.run("INSERT OR REPLACE INTO line_messages VALUES (?, ?, ?, ?)", ...row);
      db.run("DELETE FROM line_messages WHERE rowid <= ?", id - MESSAGES_KEPT);
    },
    recall,
  };
}
