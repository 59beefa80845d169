import { existsSync } from "node:fs";
import { DAY_MS } from "../../core/time.ts";
import { isUnder } from "../gate/places.ts";
import { isListed, movesIn, undoable } from "./changes.ts";
import type { Change, Checkpoint } from "./ledger.ts";
import { type Fate, isDone, restore } from "./restore.ts";
import { fileFacts, kindOf, pacer, stampAt } from "./scan.ts";
import type { Surveyor } from "./survey.ts";
import type { OldVersion } from "./vault.ts";

export const KEPT_DAYS = 7;
export const KEPT_MS = KEPT_DAYS * DAY_MS;
const KEPT_CHECKPOINTS = 20;
/** The newest checkpoint is kept whatever its size. */
const KEPT_BYTES = 5_000_000_000;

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
  const aside = vault.newAside(core.clock.now());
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

/** Keeps the history within its bounds. Call it only while no work is changing files. */
export async function prune(by: Surveyor): Promise<void> {
  const { core, ledger, vault } = by;
  const since = core.clock.now() - KEPT_MS;
  await vault.dropLinks();
  await vault.dropSetAside(since, KEPT_CHECKPOINTS);
  let bytes = 0;
  for (const [rank, checkpoint] of ledger.checkpoints().entries()) {
    const tooMuch = rank >= KEPT_CHECKPOINTS || (rank > 0 && bytes + checkpoint.bytes > KEPT_BYTES);
    if (tooMuch || checkpoint.changedAt < since) await dropCheckpoint(by, checkpoint);
    else if (rank > 0) bytes += checkpoint.bytes;
  }

  const roots = ledger.roots();
  const pace = pacer();
  for (const { path: root } of roots.filter(({ usedAt }) => usedAt < since)) {
    const unused = !roots.some(({ path, usedAt }) => usedAt >= since && isUnder(root, path));
    for (const { path, stamp } of unused ? ledger.knownUnder(root).values() : []) {
      vault.dropCopy(path, stamp);
      await pace();
    }
    ledger.forgetRoot(root, unused);
  }
}
