import { dirname } from "node:path";
import type { ChangedFile } from "../../runner/confinement.ts";
import type { Change } from "./ledger.ts";
import { isUnique, kindOf } from "./scan.ts";

/** The `.git` folder that a path is, or is in. A file of that name is only a pointer, and is like any other. */
function repositoryOf({ path, before, after }: Change): string | undefined {
  const inside = path.indexOf("/.git/");
  if (inside >= 0) return path.slice(0, inside + "/.git".length);
  return path.endsWith("/.git") && kindOf(before ?? after) === "folder" ? path : undefined;
}

/** For each path whose file was moved away, the change at the path where it is now. */
export function movesIn(changes: readonly Change[]): Map<Change, Change> {
  const arrivals = new Map(changes.filter(({ after }) => isUnique(after)).map((change) => [change.after, change]));
  const moves = new Map<Change, Change>();
  for (const change of changes) {
    const arrival = change.after === null && arrivals.get(change.before);
    if (arrival && arrivals.delete(change.before)) moves.set(change, arrival);
  }
  return moves;
}

/**
 * Leaves out what undo does not touch: a change that came to nothing, a cache that did not move, and git's state.
 * A repository that was deleted or moved as a whole is the exception, or its history would be lost.
 */
export function undoable(all: readonly Change[]): Change[] {
  const changes = all.filter(({ before, after }) => before !== after);
  const moved = new Set([...movesIn(changes)].flat());
  const heads = changes.filter((change) => change.path === `${repositoryOf(change)}/HEAD`);
  const uprooted = new Set(heads.filter((head) => head.after === null || moved.has(head)).map(repositoryOf));
  return changes.filter((change) => {
    if ([change.before, change.after].some((stamp) => kindOf(stamp) === "cache")) return moved.has(change);
    const repository = repositoryOf(change);
    return repository === undefined || uprooted.has(repository);
  });
}

/** Whether the owner would count it as a file that changed. Folders and git's own files are not listed. */
export const isListed = (change: Change) =>
  repositoryOf(change) === undefined &&
  [change.before, change.after].some((stamp) => kindOf(stamp) === "file" || kindOf(stamp) === "link");

/** For a receipt. A folder that was made or removed is listed only when nothing inside it is. */
export function changedFilesIn(changes: readonly Change[]): ChangedFile[] {
  const moves = movesIn(changes);
  const parents = new Set(changes.map(({ path }) => dirname(path)));
  const isLoneFolder = (change: Change) =>
    (change.before === null || change.after === null) && !parents.has(change.path) && !repositoryOf(change);
  return changes
    .filter((change) => isListed(change) || isLoneFolder(change))
    .map((change) => {
      const how = change.before === null ? "added" : change.after === null ? "removed" : "changed";
      return { path: change.path, how, movedTo: moves.get(change)?.path };
    });
}
