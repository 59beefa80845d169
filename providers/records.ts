import type { Core } from "../core/core.ts";
import { localDate } from "../core/time.ts";
import type { ModelFailure, Priority, Tier } from "./model.ts";

const RECORDS_KEPT = 100_000;

/** One request to a model. A count that the server did not report is null. */
export interface CallRecord {
  at: number;
  provider: string;
  model: string;
  tier: Tier;
  priority: Priority;
  chat: string;
  work: string;
  transcript: string;
  /** The schema's name. */
  decision: string | null;
  outcome: "answered" | "preempted" | "cancelled" | ModelFailure["kind"];
  promptTokens: number | null;
  cachedTokens: number | null;
  outputTokens: number | null;
  queuedMs: number;
  firstTokenMs: number | null;
  totalMs: number;
  usd: number;
  /** 1 when `usd` comes from list prices, not from a bill. */
  estimated: 0 | 1;
}

export interface CallTotals {
  /** The start of the period. */
  at: number;
  calls: number;
  promptTokens: number;
  cachedTokens: number;
  outputTokens: number;
  meanFirstTokenMs: number | null;
  meanTotalMs: number;
  usd: number;
}

const TABLES = `
  CREATE TABLE model_calls (
    id INTEGER PRIMARY KEY, at INTEGER NOT NULL, provider TEXT NOT NULL, model TEXT NOT NULL, tier TEXT NOT NULL,
    priority TEXT NOT NULL, chat TEXT NOT NULL, work TEXT NOT NULL, transcript TEXT NOT NULL, decision TEXT,
    outcome TEXT NOT NULL, promptTokens INTEGER, cachedTokens INTEGER, outputTokens INTEGER,
    queuedMs INTEGER NOT NULL, firstTokenMs INTEGER, totalMs INTEGER NOT NULL,
    usd REAL NOT NULL, estimated INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX model_calls_by_time ON model_calls (at);
  CREATE INDEX model_calls_by_work ON model_calls (work);
  CREATE TABLE model_spend (day TEXT PRIMARY KEY, usd REAL NOT NULL, estimated INTEGER NOT NULL) STRICT`;

/** The newest calls, and what each day cost. Spend has its own table, so trimming records never forgets any. */
export class CallRecords {
  constructor(private readonly core: Core) {
    core.db.migrate("model-calls", [TABLES]);
  }

  add(record: CallRecord): void {
    const { db } = this.core;
    db.transaction(() => {
      const { id } = db.run(
        `INSERT INTO model_calls VALUES (NULL, :at, :provider, :model, :tier, :priority, :chat, :work, :transcript,
          :decision, :outcome, :promptTokens, :cachedTokens, :outputTokens, :queuedMs, :firstTokenMs, :totalMs,
          :usd, :estimated)`,
        { ...record },
      );
      db.run("DELETE FROM model_calls WHERE id <= ?", id - RECORDS_KEPT);
      if (record.usd === 0) return;
      db.run(
        `INSERT INTO model_spend VALUES (?, ?, ?)
          ON CONFLICT DO UPDATE SET usd = usd + excluded.usd, estimated = max(estimated, excluded.estimated)`,
        this.#today(),
        record.usd,
        record.estimated,
      );
    });
  }

  /** By the owner's calendar. `estimated` when any part of it is. */
  spentToday(): { usd: number; estimated: boolean } {
    const row = this.core.db.get<{ usd: number; estimated: number }>(
      "SELECT usd, estimated FROM model_spend WHERE day = ?",
      this.#today(),
    );
    return { usd: row?.usd ?? 0, estimated: row?.estimated === 1 };
  }

  /** Newest first. */
  recent(limit: number): CallRecord[] {
    return this.core.db.all("SELECT * FROM model_calls ORDER BY id DESC LIMIT ?", limit);
  }

  /** The calls of one turn or job, by its `origin.work`, oldest first. */
  ofWork(work: string): CallRecord[] {
    return this.core.db.all("SELECT * FROM model_calls WHERE work = ? ORDER BY id", work);
  }

  /** For charts: one row for each period since `since` that had a call. */
  totals(since: number, periodMs: number): CallTotals[] {
    return this.core.db.all(
      `SELECT :since + CAST((at - :since) / :periodMs AS INTEGER) * :periodMs AS at, count(*) AS calls,
        total(promptTokens) AS promptTokens, total(cachedTokens) AS cachedTokens, total(outputTokens) AS outputTokens,
        avg(firstTokenMs) AS meanFirstTokenMs, avg(totalMs) AS meanTotalMs, total(usd) AS usd
      FROM model_calls WHERE model_calls.at >= :since GROUP BY 1 ORDER BY 1`,
      { since, periodMs },
    );
  }

  #today(): string {
    return localDate(this.core.clock.now(), this.core.settings.zone);
  }
}
