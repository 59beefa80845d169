import * as fs from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../../core/errors.ts";
import { pacer } from "../../core/pacer.ts";
import { atEntry, inFolder, makeFolders, scratchBeside } from "../exact-path.ts";
import { movesIn } from "./changes.ts";
import type { Change } from "./ledger.ts";
import { fileFacts, isUnique, kindOf, modeOf, type Stamp, stampAt, targetOf, withoutMode } from "./scan.ts";
import type { OldVersion } from "./vault.ts";

export type Fate =
  | "restored"
  | "moved-back"
  | "removed"
  /** Someone changed it after the work did, so it stays as it is. */
  | "changed-since"
  /** The old version was too large to keep. */
  | "lost"
  /** A new file that cannot be set aside, or may hold all that is left of one that could not be put back. */
  | "spared"
  | "failed";

export interface Restoring {
  find(stamp: Stamp): OldVersion | undefined;
  /** Called before a file is removed or replaced. When it cannot be kept, it stays where it is. */
  setAside(path: string): boolean;
  /** Called as each path gets its old state back. */
  onRestored(change: Change): void;
  onError(error: unknown, path: string): void;
}

/** Puts paths back as they were. Whatever is not exactly as the work left it is not touched. */
export async function restore(changes: readonly Change[], using: Restoring): Promise<Map<Change, Fate>> {
  const fates = new Map<Change, Fate>();
  const moves = movesIn(changes);
  /** On a disk that ignores case, the old name of such a file still finds it. */
  const onlyRecased = (change: Change) => {
    const path = moves.get(change)?.path;
    return (
      path?.toLowerCase() === change.path.toLowerCase() &&
      [path, change.path].every((one) => stampAt(one) === change.before)
    );
  };
  const open = new Set(changes.filter((change) => stampAt(change.path) !== change.before || onlyRecased(change)));
  const intact = new Set(changes.filter((change) => stampAt(change.path) === change.after));
  /** Checked again at each step, but for the mode: putting back one name of a file changes that for its others. */
  const isAsLeft = (change: Change) =>
    onlyRecased(change) || (intact.has(change) && withoutMode(stampAt(change.path)) === withoutMode(change.after));
  const pace = pacer();

  /** Goes through the changes that are still open. `act` returns nothing for one that is not its business. */
  async function pass(order: readonly Change[], act: (change: Change) => Fate | undefined) {
    for (const change of order) {
      if (!open.has(change)) continue;
      let fate: Fate | undefined;
      try {
        fate = isAsLeft(change) ? act(change) : "changed-since";
      } catch (error) {
        using.onError(error, change.path);
        fate = "failed";
      }
      if (fate) {
        open.delete(change);
        fates.set(change, fate);
      }
      if (fate && isDone(fate)) using.onRestored(change);
      await pace();
    }
  }

  // What an earlier pass did to a path is, for the later ones, the state to expect.
  const vacated = (change: Change) => {
    change.after = null;
    if (change.before === null) open.delete(change);
  };
  /** Old versions that could not go back, and so must stay wherever the work put them. */
  const stranded = () =>
    new Set([...fates].flatMap(([{ before }, fate]) => (isDone(fate) ? [] : [before])).filter(isUnique));

  function recreateFolder({ path, before, after }: Change): Fate | undefined {
    if (before === null || kindOf(before) !== "folder") return undefined;
    if (after !== null && kindOf(after) !== "folder") {
      if (changes.some((change) => change.before === after) && isUnique(after) && !using.find(after)) return "spared";
      if (!remove(path, after, using)) return "spared";
    }
    makeFolders(path);
    // The owner's write permission is kept, or nothing could be put back inside.
    inFolder(path, (name) => fs.chmodSync(name, modeOf(before) | 0o700));
    return "restored";
  }

  function moveBack(change: Change): Fate | undefined {
    const arrival = moves.get(change);
    if (!arrival || stampAt(arrival.path) !== change.before) return undefined;
    makeFolders(dirname(change.path));
    atEntry(arrival.path, (from) => atEntry(change.path, (to) => fs.renameSync(from, to)));
    vacated(arrival);
    return "moved-back";
  }

  function putBack({ path, before, after }: Change, keep: ReadonlySet<Stamp | null>): Fate | undefined {
    if (before === null || kindOf(after) === "folder") return undefined;
    if (keep.has(after)) return "spared";
    const version = using.find(before);
    if (!version && kindOf(before) !== "link") return "lost";
    if (kindOf(after) === "file" && !using.setAside(path)) return "spared";
    place(path, before, version);
    return "restored";
  }

  function removeFolder(change: Change): Fate | undefined {
    if (kindOf(change.after) !== "folder") return undefined;
    try {
      atEntry(change.path, (name) => fs.rmdirSync(name));
    } catch (error) {
      if (codeOf(error) !== "ENOTEMPTY") throw error;
      return "changed-since";
    }
    vacated(change);
    return undefined;
  }

  await pass(changes, recreateFolder);
  await pass(changes, moveBack);
  await pass(changes, (change) => {
    if (!isUnique(change.before) || using.find(change.before)) return undefined;
    return moves.has(change) ? "changed-since" : "lost";
  });
  const keep: ReadonlySet<Stamp | null> = stranded();
  await pass(changes, (change) => putBack(change, keep));
  const incomplete = [...fates.values()].some((fate) => fate === "lost" || fate === "failed");
  await pass(changes, ({ path, before, after }) => {
    if (before !== null || kindOf(after) === "folder") return undefined;
    if (incomplete || keep.has(after)) return "spared";
    return remove(path, after, using) ? "removed" : "spared";
  });
  await pass(changes.toReversed(), removeFolder);
  await pass(changes, (change) => putBack(change, keep));
  return fates;
}

export const isDone = (fate: Fate) => fate === "restored" || fate === "moved-back" || fate === "removed";

function remove(path: string, stamp: Stamp | null, using: Restoring): boolean {
  if (kindOf(stamp) === "file" && !using.setAside(path)) return false;
  atEntry(path, (name) => fs.unlinkSync(name));
  return true;
}

/** Puts an old file or link at `path` in one step. */
function place(path: string, stamp: Stamp, version: OldVersion | undefined): void {
  makeFolders(dirname(path));
  atEntry(path, (name) => {
    const scratch = scratchBeside(name);
    try {
      if (version) {
        const { mode, mtime } = fileFacts(stamp);
        fs.chmodSync(version.file, mode);
        if (version.as === "link" && fs.statSync(version.file).dev === fs.statSync(dirname(name)).dev) {
          fs.linkSync(version.file, scratch);
        } else {
          fs.copyFileSync(version.file, scratch, fs.constants.COPYFILE_EXCL);
          fs.lutimesSync(scratch, mtime / 1000, mtime / 1000);
        }
      } else fs.symlinkSync(targetOf(stamp), scratch);
      fs.renameSync(scratch, name);
    } finally {
      fs.rmSync(scratch, { force: true });
    }
  });
}
