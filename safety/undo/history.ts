import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { pacer } from "../../core/pacer.ts";
import { DAY_MS } from "../../core/time.ts";
import { underAny } from "../gate/places.ts";
import { isListed, movesIn, undoable } from "./changes.ts";
import type { Change, Checkpoint } from "./ledger.ts";
import { type Fate, isDone, restore } from "./restore.ts";
import { fileFacts, kindOf, stampAt } from "./scan.ts";
import type { Surveyor } from "./survey.ts";
import type { OldVersion } from "./vault.ts";

export const KEPT_DAYS = 7;
export const KEPT_MS = KEPT_DAYS * DAY_MS;
/** For checkpoints, and again for what undos took away. */
const KEPT_HISTORY = { count: 20, bytes: 5_000_000_000 };
/** For the copies of folders and files as they are now, which only spare the next checkpoint some work. */
const KEPT_ROOTS = { count: 200, bytes: 1_000_000_000 };

/** The paths that met each fate. */
export type Undone = Partial<Record<Fate, string[]>>;

export interface Undoing {
  files: Undone;
  /** The folder that holds what was removed or replaced, if anything was. */
  setAsideIn?: string;
}

/** Drops what an undo of this checkpoint would not need, and returns the changes that remain. */
export async function tidy({ ledger, vault }: Surveyor, { id }: Checkpoint): Promise<Change[]> {
  const all = ledger.changes(id);
  const changes = undoable(all);
  const wanted = new Set(changes);
  ledger.forgetChanges(
    id,
    all.filter((change) => !wanted.has(change)),
  );

  const moves = movesIn(changes);
  const versions: OldVersion[] = [];
  let bytes = 0;
  const pace = pacer();
  for (const change of changes) {
    if (change.before === null || kindOf(change.before) !== "file") continue;
    const version = vault.find(id, change.before);
    // A large file that only moved is put back by moving it. A link would hold its space after the owner deleted it.
    if (version && !(version.as === "link" && moves.get(change)?.before === null)) {
      versions.push(version);
      bytes += fileFacts(change.before).size;
    }
    await pace();
  }
  await vault.keepOnly(id, versions);
  if (changes.length > 0) ledger.setBytes(id, bytes);
  else ledger.drop(id);
  return changes;
}

export async function undoCheckpoint(by: Surveyor, checkpoint: Checkpoint): Promise<Undoing> {
  const { core, ledger, vault, limits } = by;
  const changes = await tidy(by, checkpoint);
  const listed = new Set(changes.filter(isListed));
  const made = new Set(changes.map(({ after }) => after));
  for (const { before } of movesIn(changes).keys()) made.delete(before);
  const bytes = [...made].reduce(
    (sum, stamp) => sum + (stamp && kindOf(stamp) === "file" ? fileFacts(stamp).size : 0),
    0,
  );
  const aside = vault.newAside(core.clock.now(), bytes);
  const fates = await restore(changes, {
    find: (stamp) => vault.find(checkpoint.id, stamp),
    setAside: (path) => vault.setAside(path, aside, limits.fileBytes),
    onRestored: ({ path, before }) => ledger.restamp(path, before, stampAt(path)),
    onError: (error, path) => core.log.info({ err: error, path }, "undo could not put a file back"),
  });

  const undone: Undone = {};
  for (const [change, fate] of fates) {
    // A folder is worth naming only when it is all that there is to say.
    if (!listed.has(change) && fate !== "failed" && (listed.size > 0 || !isDone(fate))) continue;
    undone[fate] ??= [];
    undone[fate].push(change.path);
  }
  const mayRetry = (change: Change) => undone.failed && ["failed", "spared"].includes(fates.get(change) ?? "");
  ledger.forgetChanges(
    checkpoint.id,
    changes.filter((change) => !mayRetry(change)),
  );
  ledger.markTried(checkpoint.id);
  await tidy(by, checkpoint);
  return { files: undone, setAsideIn: existsSync(aside) ? aside : undefined };
}

export async function dropCheckpoint({ ledger, vault }: Surveyor, { id }: Checkpoint): Promise<void> {
  await vault.keepOnly(id, []);
  ledger.drop(id);
}

/** Of a list with the newest first, those that are too old, too many or too large. The newest may be of any size. */
function expired<Kept extends { usedAt: number; bytes: number }>(
  all: readonly Kept[],
  most: { count: number; bytes: number },
  now: number,
): Kept[] {
  let bytes = 0;
  return all.filter((one, rank) => {
    const counted = rank > 0 ? one.bytes : 0;
    if (rank >= most.count || bytes + counted > most.bytes || one.usedAt < now - KEPT_MS) return true;
    bytes += counted;
    return false;
  });
}

/** Keeps the history within its bounds, but for the checkpoints of works that are `underWay`. */
export async function pruneHistory(by: Surveyor, underWay: ReadonlySet<string>): Promise<void> {
  const { core, ledger, vault } = by;
  for (const { folder } of expired(vault.asides(), KEPT_HISTORY, core.clock.now())) {
    await rm(folder, { recursive: true, force: true });
  }
  for (const checkpoint of expired(ledger.checkpoints(), KEPT_HISTORY, core.clock.now())) {
    if (!underWay.has(checkpoint.work)) await dropCheckpoint(by, checkpoint);
  }
}

/** Lets go of the links, and of the copies of folders that are out of use. No work or watch may be relying on them. */
export async function pruneCopies({ core, ledger, vault }: Surveyor): Promise<void> {
  await vault.dropLinks();
  const roots = ledger.roots();
  const old = new Set(expired(roots, KEPT_ROOTS, core.clock.now()));
  const pace = pacer();
  const isInUse = underAny(roots.filter((root) => !old.has(root)).map(({ path }) => path));
  for (const { path: root } of old) {
    const unused = !isInUse(root);
    for (const { path, stamp } of unused ? ledger.knownUnder(root).values() : []) {
      vault.dropCopy(path, stamp);
      await pace();
    }
    ledger.forgetRoot(root, unused);
    await pace();
  }
}
