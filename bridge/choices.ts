import { createHash, randomBytes } from "node:crypto";
import type { Core } from "../core/core.ts";
import type { Choice, Notice } from "../core/notice.ts";
import { DAY_MS } from "../core/time.ts";
import type { Button } from "./channel.ts";
import { bare } from "./phrases.ts";

const KEPT_DAYS = 90;
const YES_OR_NO = /^(?:yes|no|ok|好|是|不|不要|不行|はい|いいえ)$/;

export type Chosen = Pick<Choice, "action" | "value">;

interface Row extends Chosen {
  offer: string;
  label: string;
  words: string;
  /** Nothing else has been said in the chat since. */
  latest: number;
  on_card: number;
  job: number | null;
  offered_at: number;
}

/** The buttons that are out in chats. A button carries only an id, so a tap can do nothing but what was offered. */
export class Choices {
  constructor(private readonly core: Core) {
    core.db.migrate("choices", [
      `CREATE TABLE choices (
         id TEXT PRIMARY KEY, offer TEXT NOT NULL, chat TEXT NOT NULL, job INTEGER,
         action TEXT NOT NULL, value TEXT NOT NULL, label TEXT NOT NULL, words TEXT NOT NULL,
         on_card INTEGER NOT NULL, latest INTEGER NOT NULL DEFAULT 1, offered_at INTEGER NOT NULL
       ) STRICT;
       CREATE INDEX choices_by_offer ON choices (offer);
       CREATE INDEX choices_by_value ON choices (action, value);
       CREATE INDEX choices_by_job ON choices (job) WHERE job IS NOT NULL;
       CREATE INDEX choices_by_chat ON choices (chat, offered_at);
       CREATE INDEX choices_latest ON choices (chat) WHERE latest = 1;`,
    ]);
  }

  /** Call this for every notice, since a later message changes what a bare "yes" can mean. */
  offer({ chat, kind, job, card, ends, choices = [] }: Notice): Button[] {
    const { db, clock } = this.core;
    if (kind !== "progress" && !card) db.run("UPDATE choices SET latest = 0 WHERE chat = ? AND latest = 1", chat);
    if (job !== undefined && ends) db.run("DELETE FROM choices WHERE job = ? AND on_card = 0", job);
    if (card) db.run("DELETE FROM choices WHERE offer = ?", card);
    if (choices.length === 0) return [];

    db.run("DELETE FROM choices WHERE chat = ? AND offered_at < ?", chat, clock.now() - KEPT_DAYS * DAY_MS);
    const offer = card ?? randomBytes(12).toString("base64url");
    return choices.map(({ action, value, label, words = [] }) => {
      // A card's button keeps its id through edits, so a tap on the card as it was a moment ago still counts.
      const id = createHash("sha256")
        .update(JSON.stringify([offer, action, value]))
        .digest("base64url")
        .slice(0, 16);
      db.run(
        `INSERT OR REPLACE INTO choices (id, offer, chat, job, action, value, label, words, on_card, offered_at)
         VALUES (:id, :offer, :chat, :job, :action, :value, :label, :words, :onCard, :now)`,
        {
          id,
          offer,
          chat,
          job: job ?? null,
          action,
          value,
          label,
          words: JSON.stringify(words),
          onCard: card ? 1 : 0,
          now: clock.now(),
        },
      );
      return { id, label };
    });
  }

  /** Uses up a tapped button, and the others beside it. Undefined for one that is spent or was never offered. */
  tap(id: string): Chosen | undefined {
    return this.#use(this.core.db.get<Row>("SELECT * FROM choices WHERE id = ?", id));
  }

  /**
   * Takes a whole message as a tap. A loose word such as "yes" counts only for the chat's latest message, or the job
   * that it replies to; it may otherwise be the answer to something else. A label counts for a day.
   */
  typed(chat: string, text: string, repliesToJob?: number): Chosen | undefined {
    const said = text.length <= 200 && bare(text);
    if (!said) return undefined;
    const rows = this.core.db.all<Row>(
      "SELECT * FROM choices WHERE chat = ? AND on_card = 0 ORDER BY offered_at DESC, rowid DESC LIMIT 60",
      chat,
    );
    const inView = rows.filter((row) => (repliesToJob === undefined ? row.latest : row.job === repliesToJob));
    const byWord = inView.find((row) =>
      [row.label, ...(JSON.parse(row.words) as string[])].some((word) => bare(word) === said),
    );
    const byNumber = /^\d{1,2}$/.test(said) ? inView.toReversed()[Number(said) - 1] : undefined;
    const byLabel = () => {
      if (repliesToJob !== undefined || YES_OR_NO.test(said)) return undefined;
      const since = this.core.clock.now() - DAY_MS;
      return rows.find((row) => bare(row.label) === said && row.offered_at > since);
    };
    return this.#use(byWord ?? byNumber ?? byLabel());
  }

  /** Takes back the buttons of a question that has been settled some other way. */
  withdraw(chosen: Chosen): void {
    const sql = "DELETE FROM choices WHERE offer IN (SELECT offer FROM choices WHERE action = ? AND value = ?)";
    this.core.db.run(sql, chosen.action, chosen.value);
  }

  #use(row: Row | undefined): Chosen | undefined {
    if (row && !row.on_card) this.core.db.run("DELETE FROM choices WHERE offer = ?", row.offer);
    return row;
  }
}
