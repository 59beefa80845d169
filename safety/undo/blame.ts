import { basename, dirname } from "node:path";
import { underAny } from "../gate/places.ts";
import type { Activity, Change } from "./ledger.ts";
import { type Entry, isUnique, kindOf, type Stamp } from "./scan.ts";

/** A file's times come from a clock that ticks this coarsely, so they can read earlier than the call that set them. */
export const TICK_MS = 12;
/** The tick on disks whose times are whole seconds. */
const COARSE_TICK_MS = 2000;

const began = ({ startedAt }: Activity, time: number) =>
  time >= startedAt - (time % 1000 === 0 ? COARSE_TICK_MS : TICK_MS);
const wasRunning = (activity: Activity, time: number) =>
  began(activity, time) && time <= (activity.endedAt ?? time) + 1;
const areOfOneWork = (some: readonly Activity[]) => some.every(({ work }) => work === some[0]?.work);
const lengthOf = ({ startedAt, endedAt }: Activity) => (endedAt ?? Number.MAX_SAFE_INTEGER) - startedAt;

/**
 * Which work made each change, by when it happened. A change made while no call was running is the owner's, and is
 * left out. When calls of two works overlap, it goes to the one that names the file, else to the shorter one.
 */
export function blame(
  changes: readonly Change[],
  activities: readonly Activity[],
  entries: ReadonlyMap<string, Entry>,
): Map<Change, string> {
  const gone = new Set(changes.map(({ before }) => before));
  const freshFolders = new Set(changes.filter(({ after }) => kindOf(after) === "folder").map(({ path }) => path));
  const reaches = new Map(activities.map((activity) => [activity, underAny(activity.roots)]));
  const able = (path: string) => activities.filter((activity) => reaches.get(activity)?.(path));

  /** When the nearest folder that still exists last gained or lost an entry. */
  const folderChangedAt = (path: string): number | undefined =>
    path === "/" ? undefined : (entries.get(dirname(path))?.changedAt ?? folderChangedAt(dirname(path)));

  function likeliest(suspects: Activity[], path: string): string | undefined {
    if (areOfOneWork(suspects)) return suspects[0]?.work;
    const naming = suspects.filter(({ text }) => text.includes(basename(path)));
    return (naming.length > 0 ? naming : suspects).sort((a, b) => lengthOf(a) - lengthOf(b))[0]?.work;
  }

  /** For a change whose time is only known to be no later than `latest`. */
  function byLatest(path: string, latest = Number.MAX_SAFE_INTEGER): string | undefined {
    const suspects = able(path).filter((activity) => began(activity, latest));
    if (areOfOneWork(suspects)) return suspects[0]?.work;
    const running = suspects.filter((activity) => wasRunning(activity, latest));
    const naming = suspects.filter(({ text }) => text.includes(basename(path)));
    return likeliest([naming, running].find((some) => some.length > 0) ?? suspects, path);
  }

  function byTime({ path, after }: Change): string | undefined {
    const entry = entries.get(path);
    if (!entry) return byLatest(path, folderChangedAt(path));
    // A folder's time moves on with its entries.
    const isFolder = kindOf(after) === "folder";
    const running = able(path).filter((activity) => (isFolder ? began : wasRunning)(activity, entry.changedAt));
    if (running.length > 0) return isFolder ? byLatest(path, entry.changedAt) : likeliest(running, path);
    // What is carried along in a moved folder keeps its old time.
    let carrier = path;
    while (freshFolders.has(dirname(carrier))) carrier = dirname(carrier);
    return carrier !== path && gone.has(entry.stamp) ? byLatest(path, entries.get(carrier)?.changedAt) : undefined;
  }

  // Both ends of a move have the same author, and its arrival is the end that has a time.
  const movedBy = new Map<Stamp | null, string | undefined>();
  for (const change of changes)
    if (isUnique(change.after) && gone.has(change.after)) movedBy.set(change.after, byTime(change));
  const blamed = new Map<Change, string>();
  for (const change of changes) {
    const work = change.after === null && movedBy.has(change.before) ? movedBy.get(change.before) : byTime(change);
    if (work !== undefined) blamed.set(change, work);
  }
  return blamed;
}
