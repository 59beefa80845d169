import Sqlite from "better-sqlite3";
import { codeOf, SetupError } from "./errors.ts";

export type SqlValue = string | number | bigint | Buffer | null;
type Parameters = SqlValue[] | [Record<string, SqlValue>];

/** The one SQLite file. Statements are prepared once, by their text. */
export class Database {
  readonly #sqlite: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #transact: Sqlite.Transaction<(work: () => unknown) => unknown>;

  constructor(readonly path: string) {
    this.#sqlite = new Sqlite(path);
    try {
      this.#sqlite.exec(`
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = NORMAL;
        PRAGMA foreign_keys = ON;
        PRAGMA cache_size = -4000;
        CREATE TABLE IF NOT EXISTS versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL) STRICT`);
    } catch (error) {
      this.#sqlite.close();
      if (!/NOTADB|CORRUPT/.test(codeOf(error) ?? "")) throw error;
      throw new SetupError(
        `${path} is damaged and was left untouched. Restore a backup, or move it away to start anew.`,
      );
    }
    this.#transact = this.#sqlite.transaction((work) => work());
  }

  /**
   * Brings one part's tables up to date. A migration's number is its place in the list, so a released list only
   * grows. Call this while the parts are being built, so that a newer file is refused before any work starts.
   */
  migrate(part: string, migrations: readonly string[]): void {
    const version = this.get<{ version: number }>("SELECT version FROM versions WHERE part = ?", part)?.version ?? 0;
    if (version > migrations.length) {
      throw new SetupError(`${this.path} was written by a newer Legwork and was left untouched. Upgrade Legwork.`);
    }
    if (version === migrations.length) return;
    this.transaction(() => {
      for (const migration of migrations.slice(version)) this.#sqlite.exec(migration);
      this.run("INSERT OR REPLACE INTO versions VALUES (?, ?)", part, migrations.length);
    });
  }

  get<Row>(sql: string, ...parameters: Parameters): Row | undefined {
    return this.#prepare(sql).get(...parameters) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: Parameters): Row[] {
    return this.#prepare(sql).all(...parameters) as Row[];
  }

  /** `id` is the inserted row's id; it means nothing when `changes` is 0. */
  run(sql: string, ...parameters: Parameters): { changes: number; id: number } {
    const { changes, lastInsertRowid } = this.#prepare(sql).run(...parameters);
    return { changes, id: Number(lastInsertRowid) };
  }

  /** All or nothing, and safe from a killed process. `work` must be synchronous; transactions may nest. */
  transaction<Result>(work: () => Result): Result {
    return this.#transact(work) as Result;
  }

  /** A transaction that also survives a power cut. It costs a disk flush: use it before telling the outside world. */
  durably<Result>(work: () => Result): Result {
    if (this.#sqlite.inTransaction) return this.transaction(work);
    this.#sqlite.exec("PRAGMA synchronous = FULL");
    try {
      return this.transaction(work);
    } finally {
      this.#sqlite.exec("PRAGMA synchronous = NORMAL");
    }
  }

  close(): void {
    this.#sqlite.close();
  }

  #prepare(sql: string): Sqlite.Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#sqlite.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}
