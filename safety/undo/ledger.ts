import type { Database } from "../../core/database.ts";
import type { Stamp } from "./scan.ts";

/** What one work did to one path, from first to last. Null means that nothing was there. */
export interface Change {
  path: string;
  before: Stamp | null;
  after: Stamp | null;
}

/** A tool call that could change files, kept until the whole of its folders has been looked at. Times are the system's. */
export interface Activity {
  id: number;
  work: string;
  roots: string[];
  /** The command, or the path written. */
  text: string;
  startedAt: number;
  endedAt: number | null;
}

export interface Checkpoint {
  id: number;
  work: string;
  /** When its work last changed a file. */
  usedAt: number;
  /** The size of the old versions that it holds. */
  bytes: number;
}

export interface Known {
  path: string;
  stamp: Stamp;
  copied: 0 | 1;
}

// "0" is the character after "/", so this is a range of the primary key.
const AT_OR_UNDER = "(path = @root OR (path > @root || '/' AND path < @root || '0'))";

/** Undo's tables: each path as it was last seen, the calls made since, and what each work changed. */
export class Ledger {
  constructor(private readonly db: Database) {
    db.migrate("undo", [
      `CREATE TABLE undo_known (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, copied INTEGER NOT NULL) STRICT, WITHOUT ROWID;
       CREATE TABLE undo_roots (
         path TEXT PRIMARY KEY, used_at INTEGER NOT NULL, bytes INTEGER NOT NULL DEFAULT 0, warning TEXT,
         warned_at INTEGER) STRICT;
       CREATE TABLE undo_activities (
         id INTEGER PRIMARY KEY AUTOINCREMENT, work TEXT NOT NULL, roots TEXT NOT NULL, text TEXT NOT NULL,
         started_at INTEGER NOT NULL, ended_at INTEGER, glanced INTEGER NOT NULL DEFAULT 0) STRICT;
       CREATE INDEX undo_activities_by_state ON undo_activities (glanced);
       CREATE TABLE undo_checkpoints (
         id INTEGER PRIMARY KEY AUTOINCREMENT, work TEXT NOT NULL UNIQUE, changed_at INTEGER NOT NULL,
         turn INTEGER NOT NULL, bytes INTEGER NOT NULL DEFAULT 0, tried INTEGER NOT NULL DEFAULT 0) STRICT;
       CREATE TABLE undo_changes (
         checkpoint INTEGER NOT NULL REFERENCES undo_checkpoints ON DELETE CASCADE, path TEXT NOT NULL,
         before TEXT, after TEXT, PRIMARY KEY (checkpoint, path)) STRICT, WITHOUT ROWID;
       CREATE INDEX undo_changes_by_path ON undo_changes (path)`,
    ]);
  }

  knownUnder(root: string): Map<string, Known> {
    const rows = this.db.all<Known>(`SELECT path, stamp, copied FROM undo_known WHERE ${AT_OR_UNDER}`, { root });
    return new Map(rows.map((row) => [row.path, row]));
  }

  uncopiedFileAt(path: string): Stamp | undefined {
    const sql = "SELECT stamp FROM undo_known WHERE path = ? AND NOT copied AND stamp LIKE 'file:%'";
    return this.db.get<Known>(sql, path)?.stamp;
  }

  know(path: string, stamp: Stamp | null): void {
    if (stamp) this.db.run("INSERT OR REPLACE INTO undo_known VALUES (?, ?, 0)", path, stamp);
    else this.db.run("DELETE FROM undo_known WHERE path = ?", path);
  }

  markCopied(paths: readonly string[]): void {
    this.db.transaction(() => {
      for (const path of paths) this.db.run("UPDATE undo_known SET copied = 1 WHERE path = ?", path);
    });
  }

  useRoot(root: string, now: number): void {
    this.db.run(
      "INSERT INTO undo_roots (path, used_at) VALUES (?, ?) ON CONFLICT DO UPDATE SET used_at = excluded.used_at",
      root,
      now,
    );
  }

  /** The size of the copies that are kept of a root's files as they are now. */
  copiedBytes(root: string): number {
    return this.db.get<{ bytes: number }>("SELECT bytes FROM undo_roots WHERE path = ?", root)?.bytes ?? 0;
  }

  setCopiedBytes(root: string, bytes: number): void {
    this.db.run("UPDATE undo_roots SET bytes = @bytes WHERE path = @root AND bytes <> @bytes", { root, bytes });
  }

  /** Last used first. */
  roots(): { path: string; usedAt: number; bytes: number }[] {
    return this.db.all("SELECT path, used_at AS usedAt, bytes FROM undo_roots ORDER BY used_at DESC");
  }

  forgetRoot(root: string, contentsToo: boolean): void {
    if (contentsToo) this.db.run(`DELETE FROM undo_known WHERE ${AT_OR_UNDER}`, { root });
    this.db.run("DELETE FROM undo_roots WHERE path = ?", root);
  }

  /** False when this warning about the folder was already given after `since`. */
  noteWarning(root: string, warning: string, now: number, since: number): boolean {
    const sql = `UPDATE undo_roots SET warning = @warning, warned_at = @now
                 WHERE path = @root AND (warning IS NOT @warning OR warned_at <= @since)`;
    return this.db.run(sql, { root, warning, now, since }).changes > 0;
  }

  begin({ work, roots, text, startedAt }: Omit<Activity, "id" | "endedAt">): number {
    const sql = "INSERT INTO undo_activities (work, roots, text, started_at) VALUES (?, ?, ?, ?)";
    return this.db.run(sql, work, JSON.stringify(roots), text, startedAt).id;
  }

  end(id: number, endedAt: number): void {
    this.db.run("UPDATE undo_activities SET ended_at = ? WHERE id = ?", endedAt, id);
  }

  /** The calls that no look has followed yet, or those `glanced` at only where the system told of a change. */
  activities(state: "unseen" | "glanced" = "unseen"): Activity[] {
    const sql = `SELECT id, work, roots, text, started_at AS startedAt, ended_at AS endedAt
                 FROM undo_activities WHERE glanced = ?`;
    return this.db
      .all<Omit<Activity, "roots"> & { roots: string }>(sql, Number(state === "glanced"))
      .map((row) => ({ ...row, roots: JSON.parse(row.roots) as string[] }));
  }

  markGlanced(id: number): void {
    this.db.run("UPDATE undo_activities SET glanced = 1 WHERE id = ?", id);
  }

  retire(id: number): void {
    this.db.run("DELETE FROM undo_activities WHERE id = ?", id);
  }

  /** The work's checkpoint, made if need be, which is now the newest. */
  touch(work: string, now: number): number {
    const sql = `INSERT INTO undo_checkpoints (work, changed_at, turn)
                 VALUES (?, ?, (SELECT coalesce(max(turn), 0) + 1 FROM undo_checkpoints))
                 ON CONFLICT DO UPDATE SET changed_at = excluded.changed_at, turn = excluded.turn, tried = 0
                 RETURNING id`;
    return this.db.all<{ id: number }>(sql, work, now)[0]?.id ?? 0;
  }

  /** Newest first. `tried` ones hold only what an undo failed to put back. */
  checkpoints(): (Checkpoint & { tried: 0 | 1 })[] {
    return this.db.all("SELECT id, work, changed_at AS usedAt, bytes, tried FROM undo_checkpoints ORDER BY turn DESC");
  }

  checkpointOf(work: string): Checkpoint | undefined {
    return this.db.get("SELECT id, work, changed_at AS usedAt, bytes FROM undo_checkpoints WHERE work = ?", work);
  }

  setBytes(id: number, bytes: number): void {
    this.db.run("UPDATE undo_checkpoints SET bytes = ? WHERE id = ?", bytes, id);
  }

  markTried(id: number): void {
    this.db.run("UPDATE undo_checkpoints SET tried = 1 WHERE id = ?", id);
  }

  drop(id: number): void {
    this.db.run("DELETE FROM undo_checkpoints WHERE id = ?", id);
  }

  /** Where someone else changed the path in between, their version becomes the one to go back to. */
  record(id: number, { path, before, after }: Change): void {
    const sql = `INSERT INTO undo_changes VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
                 SET before = iif(after IS excluded.before, before, excluded.before), after = excluded.after`;
    this.db.run(sql, id, path, before, after);
  }

  changes(id: number): Change[] {
    return this.db.all("SELECT path, before, after FROM undo_changes WHERE checkpoint = ? ORDER BY path", id);
  }

  forgetChanges(id: number, changes: readonly Change[]): void {
    this.db.transaction(() => {
      for (const { path } of changes)
        this.db.run("DELETE FROM undo_changes WHERE checkpoint = ? AND path = ?", id, path);
    });
  }

  /** A version put back from a copy has a new inode. Earlier works must still know it as the one that they left. */
  restamp(path: string, old: Stamp | null, fresh: Stamp | null): void {
    this.db.run("UPDATE undo_changes SET after = ? WHERE path = ? AND after = ?", fresh, path, old);
  }
}
