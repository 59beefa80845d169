import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { basename, dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { namesIn, realPath } from "../exact-path.ts";

/**
 * One state of one path: `file:size:mtime:mode:inode`, `folder:mode:inode`, `link:target` or `cache:inode`. A file's stamp
 * goes with it when it is moved, which is how a move is recognised without reading anything.
 */
export type Stamp = string;
export type Kind = "file" | "folder" | "link" | "cache";

export interface Entry {
  stamp: Stamp;
  /** When the system last saw it change. No program can set this. */
  changedAt: number;
}

/** Huge, and rebuilt by a command. They are followed when they move, but never looked into. */
const CACHES = new Set(["node_modules", "__pycache__", ".venv"]);
const ENTRIES_PER_SLICE = 1000;

export const kindOf = (stamp: Stamp | null) => stamp?.slice(0, stamp.indexOf(":")) as Kind | undefined;
export const targetOf = (link: Stamp) => link.slice("link:".length);
export const modeOf = (folder: Stamp) => Number(folder.split(":")[1]);
/** Whether no other path can have had this stamp, except by a move. */
export const isUnique = (stamp: Stamp | null): stamp is Stamp => kindOf(stamp) === "file" || kindOf(stamp) === "cache";

export function fileFacts(stamp: Stamp): { size: number; mtime: number; mode: number } {
  const [, size = 0, mtime = 0, mode = 0] = stamp.split(":").map(Number);
  return { size, mtime, mode };
}

export const fileStamp = ({ size, mtimeMs, mode, ino }: Stats): Stamp =>
  `file:${size}:${Math.round(mtimeMs)}:${mode & 0o777}:${ino}`;

/** Undefined when nothing is there, or nothing that can be put back: a pipe, a socket, a device. */
export function entryAt(path: string): Entry | undefined {
  try {
    const stats = lstatSync(path);
    const changedAt = stats.ctimeMs;
    if (stats.isFile()) return { stamp: fileStamp(stats), changedAt };
    if (stats.isSymbolicLink()) return { stamp: `link:${readlinkSync(path)}`, changedAt };
    if (!stats.isDirectory()) return undefined;
    return {
      stamp: CACHES.has(basename(path)) ? `cache:${stats.ino}` : `folder:${stats.mode & 0o777}:${stats.ino}`,
      changedAt,
    };
  } catch {
    return undefined;
  }
}

/** What is at exactly this path. Something that is only reached through a link is not. */
export function stampAt(path: string): Stamp | null {
  const stamp = entryAt(path)?.stamp;
  return stamp && realPath(dirname(path)) === dirname(path) ? stamp : null;
}

export const withoutMode = (stamp: Stamp | null) => stamp?.replace(/^(file:[^:]+:[^:]+):\d+/, "$1");

/** These paths and all under them, or undefined past `most` entries. Links are not followed. */
export async function scan(
  paths: readonly string[],
  mayEnter: (folder: string) => boolean,
  most: number,
): Promise<Map<string, Entry> | undefined> {
  const entries = new Map<string, Entry>();
  const waiting = [...paths];
  for (let path = waiting.pop(); path !== undefined; path = waiting.pop()) {
    const entry = entryAt(path);
    if (!entry) continue;
    entries.set(path, entry);
    if (entry.stamp.startsWith("folder:") && mayEnter(path)) {
      for (const name of namesIn(path)) waiting.push(`${path}/${name}`);
      if (entries.size + waiting.length > most) return undefined;
    }
    if (entries.size % ENTRIES_PER_SLICE === 0) await setImmediate();
  }
  return entries;
}
