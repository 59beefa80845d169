import { dirname } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { Core } from "../../core/core.ts";
import { pacer } from "../../core/pacer.ts";
import { foldersAbove, outermost, underAny } from "../gate/places.ts";
import { blame, TICK_MS } from "./blame.ts";
import { type Gap, keepContents } from "./keep.ts";
import type { Activity, Change, Known, Ledger } from "./ledger.ts";
import { type Entry, entryAt, kindOf, scan } from "./scan.ts";
import type { Vault } from "./vault.ts";
import type { Watches } from "./watches.ts";

export interface Limits {
  /** A folder with more entries than this is not covered. */
  entries: number;
  /** One with at least this many is watched. A smaller one is quicker to look through. */
  watchedEntries: number;
  /** A file is copied if it is no larger than this and, smallest first, fits its folder's share. Others are linked. */
  fileBytes: number;
  folderBytes: number;
  /** How much more is copied for one command, of the files that it names. */
  namedBytes: number;
}

export const LIMITS: Limits = {
  entries: 200_000,
  watchedEntries: 200,
  fileBytes: 128_000_000,
  folderBytes: 256_000_000,
  namedBytes: 2_000_000_000,
};

export interface Surveyor {
  core: Core;
  ledger: Ledger;
  vault: Vault;
  watches: Watches;
  limits: Limits;
  mayEnter(folder: string): boolean;
}

/** A root as it is and as it was last seen: all of it, or only the `spots` where the system told of a change. */
export interface View {
  root: string;
  spots?: string[];
  entries: Map<string, Entry>;
  known: Map<string, Known>;
}

interface Purpose {
  /** The paths that may change again, whose present content is to be kept. */
  atRisk: readonly string[];
  /** Start no watch, as no command is expected. */
  isLast?: boolean;
  /** Credit no work: the changes are an undo's own. */
  isUndo?: boolean;
}

const ROWS_PER_TRANSACTION = 500;

/**
 * Brings the ledger up to date with these paths, crediting each difference to the work that made it. Then keeps the
 * present content of those at risk, and says where it could not.
 */
export async function survey(by: Surveyor, paths: Iterable<string>, purpose: Purpose): Promise<Map<string, Gap>> {
  const { core, ledger, watches } = by;
  const roots = outermost(new Set(paths));
  const over = ledger.activities().filter(({ endedAt }) => endedAt !== null);
  const gaps = new Map<string, Gap>();
  const pace = pacer();
  try {
    const views: View[] = [];
    for (const root of roots) {
      const view = watches.crowded.has(root) ? undefined : await viewOf(by, root, !purpose.isLast);
      if (view) views.push(view);
      else {
        gaps.set(root, { kind: "too-many" });
        watches.of(root)?.close();
        if (!purpose.isLast) watches.crowded.add(root);
      }
      await pace();
    }

    const changes = views.flatMap((view) => changesIn(view, watches));
    const entries = changes.length > 0 ? entriesAround(views) : new Map<string, Entry>();
    const spotted = new Set(views.flatMap(({ root, spots }) => (spots ? root : [])));
    const whole = roots.filter((root) => !spotted.has(root));
    const glanced = whole.some((root) => watches.of(root)) || purpose.isLast ? ledger.activities("glanced") : [];
    // The system does not tell of a write through a memory map or another hard link. Only a whole look finds those.
    const rewritten = changes.filter(({ before, after }) => kindOf(before) === "file" && kindOf(after) === "file");
    const blamed = purpose.isUndo
      ? []
      : [...blame(rewritten, glanced, entries), ...blame(changes, ledger.activities(), entries)];
    await record(by, changes, new Map(blamed));
    const liesIn = (some: string[], activity: Activity) => activity.roots.every(underAny(some));
    core.db.transaction(() => {
      for (const activity of [...glanced, ...over]) {
        if (liesIn(whole, activity)) ledger.retire(activity.id);
        else if (liesIn(roots, activity)) ledger.markGlanced(activity.id);
      }
    });

    const [liesAtRisk, holdingRisk] = [underAny(purpose.atRisk), foldersAbove(purpose.atRisk)];
    // Single files share one folder's allowance, or moving an album would copy all of it.
    let bytesForFiles = by.limits.folderBytes;
    for (const view of views) {
      const isFile = kindOf(view.entries.get(view.root)?.stamp ?? null) === "file";
      const isAtRisk = liesAtRisk(view.root) || holdingRisk.has(view.root);
      const gap = await keepContents(by, view, isAtRisk, isFile ? bytesForFiles : by.limits.folderBytes);
      if (isFile && isAtRisk) bytesForFiles -= ledger.copiedBytes(view.root);
      if (gap) gaps.set(view.root, gap);
      await pace();
    }
    // A second write within the same tick would leave a file's stamp as it is, and go unseen.
    if (changes.some(({ path }) => Date.now() - (entries.get(path)?.changedAt ?? 0) < TICK_MS))
      await setTimeout(TICK_MS);
    return gaps;
  } catch (error) {
    // What the watches told has been taken, and is not in the ledger.
    for (const root of roots) watches.of(root)?.mark();
    throw error;
  }
}

/** Undefined when the root holds too much. */
async function viewOf(by: Surveyor, root: string, mayWatch: boolean): Promise<View | undefined> {
  const { ledger, watches, limits } = by;
  let watch = watches.of(root);
  const spots = await watch?.take();
  const known = spots ? new Map(spots.flatMap((spot) => [...ledger.knownUnder(spot)])) : ledger.knownUnder(root);
  if (!watch && mayWatch && known.size >= limits.watchedEntries) {
    watch = watches.start(root);
    await watch?.take();
  }
  const enter = (folder: string) => {
    if (!by.mayEnter(folder)) return false;
    watch?.enter(folder);
    return true;
  };
  const entries = await scan(spots ?? [root], enter, limits.entries);
  return entries && { root, spots, entries, known };
}

function changesIn({ root, entries, known }: View, watches: Watches): Change[] {
  const changes: Change[] = [];
  for (const [path, { stamp }] of entries) {
    const before = known.get(path)?.stamp ?? null;
    if (before !== stamp) changes.push({ path, before, after: stamp });
  }
  for (const [path, { stamp }] of known) if (!entries.has(path)) changes.push({ path, before: stamp, after: null });
  for (const { path, before, after } of changes) {
    if (kindOf(before) === "folder" && kindOf(after) !== "folder") watches.of(root)?.leave(path);
  }
  return changes;
}

/** With the folder of each spot, whose time tells when an entry left it. */
function entriesAround(views: readonly View[]): Map<string, Entry> {
  const entries = new Map(views.flatMap((view) => [...view.entries]));
  for (const folder of new Set(views.flatMap(({ spots = [] }) => spots.map(dirname)))) {
    const entry = entryAt(folder);
    if (entry) entries.set(folder, entry);
  }
  return entries;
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
