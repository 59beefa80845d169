import { setImmediate, setTimeout } from "node:timers/promises";
import type { Core } from "../../core/core.ts";
import { isUnder, outermost } from "../gate/places.ts";
import { blame, TICK_MS } from "./blame.ts";
import type { Activity, Change, Known, Ledger } from "./ledger.ts";
import { type Entry, entryAt, fileFacts, kindOf, pacer, scan } from "./scan.ts";
import type { Vault } from "./vault.ts";

export interface Limits {
  /** A folder with more entries than this is not covered. */
  entries: number;
  /** A file is copied if it is no larger than this and, smallest first, fits its folder's share. Others are linked. */
  fileBytes: number;
  folderBytes: number;
}

export const LIMITS: Limits = { entries: 200_000, fileBytes: 128_000_000, folderBytes: 256_000_000 };

/** What undo could not bring back in a folder. Moves are always covered, except in one that is `too-many`. */
export type Gap = { kind: "too-many" } | { kind: "overwriting" | "deleting"; files: number };

export interface Surveyor {
  core: Core;
  ledger: Ledger;
  vault: Vault;
  limits: Limits;
  mayEnter(folder: string): boolean;
}

const ROWS_PER_TRANSACTION = 500;

/**
 * Brings the ledger up to date with these paths, crediting each difference to the work that made it. Then keeps the
 * present content of those that are `atRisk` of further change, and says where it could not. `suspects`
 * narrows who can be credited.
 */
export async function survey(
  by: Surveyor,
  paths: Iterable<string>,
  atRisk: readonly string[],
  suspects?: readonly Activity[],
): Promise<Map<string, Gap>> {
  const { ledger } = by;
  const roots = outermost(paths);
  const over = ledger.activities().filter(({ endedAt }) => endedAt !== null);
  const gaps = new Map<string, Gap>();
  const seen: { root: string; entries: Map<string, Entry>; known: Map<string, Known> }[] = [];
  const changes: Change[] = [];
  for (const root of roots) {
    const entries = await scan(root, by.mayEnter, by.limits.entries);
    if (!entries) {
      gaps.set(root, { kind: "too-many" });
      continue;
    }
    const known = ledger.knownUnder(root);
    seen.push({ root, entries, known });
    for (const [path, { stamp }] of entries) {
      const before = known.get(path)?.stamp ?? null;
      if (before !== stamp) changes.push({ path, before, after: stamp });
    }
    for (const [path, { stamp }] of known) if (!entries.has(path)) changes.push({ path, before: stamp, after: null });
  }

  const entries = new Map(changes.length > 0 ? seen.flatMap((folder) => [...folder.entries]) : []);
  await record(by, changes, blame(changes, suspects ?? ledger.activities(), entries));
  const surveyed = (path: string) => roots.some((root) => isUnder(path, root));
  for (const activity of over) if (activity.roots.every(surveyed)) ledger.retire(activity.id);

  for (const folder of seen) {
    if (!atRisk.some((path) => isUnder(path, folder.root) || isUnder(folder.root, path))) continue;
    const gap = await keepContents(by, folder.entries, folder.known);
    if (gap) gaps.set(folder.root, gap);
  }
  // A second write within the same tick would leave a file's stamp as it is, and go unseen.
  if (changes.some(({ path }) => Date.now() - (entries.get(path)?.changedAt ?? 0) < TICK_MS)) await setTimeout(TICK_MS);
  return gaps;
}

async function record(
  { core, ledger, vault }: Surveyor,
  changes: Change[],
  blamed: Map<Change, string>,
): Promise<void> {
  const checkpoints = new Map(
    [...new Set(blamed.values())].map((work) => [work, ledger.touch(work, core.clock.now())]),
  );
  for (let first = 0; first < changes.length; first += ROWS_PER_TRANSACTION) {
    core.db.transaction(() => {
      for (const change of changes.slice(first, first + ROWS_PER_TRANSACTION)) {
        const { path, before, after } = change;
        const checkpoint = checkpoints.get(blamed.get(change) ?? "");
        if (checkpoint) ledger.record(checkpoint, change);
        ledger.know(path, after);
        if (before === null || kindOf(before) !== "file") continue;
        if (checkpoint) vault.retain(checkpoint, path, before);
        else vault.dropCopy(path, before);
      }
    });
    await setImmediate();
  }
}

async function keepContents(
  { ledger, vault, limits }: Surveyor,
  entries: Map<string, Entry>,
  known: Map<string, Known>,
): Promise<Gap | undefined> {
  const held: string[] = [];
  const wanted: { path: string; stamp: string; size: number }[] = [];
  for (const [path, { stamp }] of entries) {
    const last = known.get(path);
    if (last?.copied && last.stamp === stamp) held.push(stamp);
    else if (kindOf(stamp) === "file") wanted.push({ path, stamp, size: fileFacts(stamp).size });
  }
  if (wanted.length === 0) return undefined;

  const heldBytes = held.reduce((sum, stamp) => sum + fileFacts(stamp).size, 0);
  let room = Math.min(limits.folderBytes - heldBytes, vault.spareBytes());
  const copied: string[] = [];
  let [linked, unkept] = [0, 0];
  const pace = pacer();
  for (const { path, stamp, size } of wanted.sort((a, b) => a.size - b.size)) {
    const fits = size <= Math.min(limits.fileBytes, room);
    if (fits && (await vault.copy(path, stamp))) {
      copied.push(path);
      room -= size;
    } else if (entryAt(path)?.stamp === stamp) {
      if (vault.link(path, stamp)) linked++;
      else unkept++;
    }
    await pace();
  }
  ledger.markCopied(copied);
  if (unkept > 0) return { kind: "deleting", files: unkept };
  return linked > 0 ? { kind: "overwriting", files: linked } : undefined;
}
