import { opendirSync, type Stats, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { Core } from "../../core/core.ts";
import { pathsIn, unstuck } from "../../core/mentions.ts";
import { isWithin, resolvePath } from "../../core/paths.ts";
import type { CallRecord } from "../runner.ts";

/** What a text names, as the disk has it now. Each path is as a tool would take it. */
export interface Named {
  files: { path: string; bytes: number }[];
  folders: string[];
  /** Names that are neither. */
  missing: string[];
}

const MOST_NAMES = 10;
const FOLDER_NAME =
  /(?<![\w.~/-])([\w.~/-]+)(?= ?(?:folder\b|directory\b|資料夾|目錄|フォルダ|[裡裏內]))|\b(?:folder|directory) (?:called|named) ([\w.~/-]*\w)|(?<![\w./~-])([a-z][\w-]*\/[\w/-]*)(?![\w.]*\.\w)/gi;
/** These come before "folder" without naming one, or hold a slash without being a path. */
const NO_NAME =
  /^(?:an?|the|my|this|that|each|every|its|their|one|new|own|same|which|separate|another|other|parent|current|whole|entire|empty|right|sub|s|and\/or)$/i;

export function namedIn(core: Core, text: string): Named {
  const named: Named = { files: [], folders: [], missing: [] };
  const folderNames = [...text.matchAll(FOLDER_NAME)].map((match) => match[1] ?? match[2] ?? match[3] ?? "");
  const readings = [
    ...folderNames.filter((name) => !NO_NAME.test(name)).map((name) => [name.replace(/(?<=\w)\/$/, "")]),
    ...pathsIn(text).map((path) => [path.text, unstuck(path).text]),
  ];
  const isListed = (path: string) => [...named.files.map((file) => file.path), ...named.folders].includes(path);

  for (const names of readings.slice(0, MOST_NAMES)) {
    const places = ["", ...named.folders].flatMap((folder) => names.map((name) => join(folder, name)));
    const found = firstOnDisk(core, places);
    if (!found) named.missing.push(...names.slice(-1));
    else if (isListed(found.path)) continue;
    else if (found.stats.isDirectory()) named.folders.push(found.path);
    else if (found.stats.isFile()) named.files.push({ path: found.path, bytes: found.stats.size });
  }
  return { ...named, missing: [...new Set(named.missing)] };
}

/** The visible files of a folder in the workspace, unless it has more than `most` entries. */
export function filesIn(core: Core, folder: string, most: number): Named["files"] {
  const names = (isInWorkspace(core, folder) && attempt(() => firstEntries(absolute(core, folder), most + 1))) || [];
  if (names.length > most) return [];
  return names.sort().flatMap((name) => {
    const stats = statsOf(core, join(folder, name));
    return stats?.isFile() && !name.startsWith(".") ? { path: join(folder, name), bytes: stats.size } : [];
  });
}

export const isFileName = (name: string) => /\.\w+$/.test(name);

/** Whole: a call on data.txt does not name a.txt. */
export function isNamedBy(calls: readonly CallRecord[], path: string): boolean {
  const textsBefore = ({ input }: CallRecord) => input.split(basename(path)).slice(0, -1);
  return calls.flatMap(textsBefore).some((before) => !/(?<!\\)[\w-]$/.test(before.slice(-2)));
}

export const unread = (files: Named["files"], calls: readonly CallRecord[]) =>
  files.map(({ path }) => path).filter((path) => !isNamedBy(calls, path));

export const isInWorkspace = (core: Core, path: string) => isWithin(absolute(core, path), core.workspace);

function firstOnDisk(core: Core, paths: readonly string[]): { path: string; stats: Stats } | undefined {
  for (const path of paths) {
    const stats = statsOf(core, path);
    if (stats) return { path, stats };
  }
  return undefined;
}

function firstEntries(path: string, count: number): string[] {
  const folder = opendirSync(path);
  try {
    return Array.from({ length: count }, () => folder.readSync()?.name ?? []).flat();
  } finally {
    folder.closeSync();
  }
}

const absolute = ({ workspace, paths }: Core, path: string) => resolvePath(path, workspace, paths.userHome);

const statsOf = (core: Core, path: string): Stats | undefined => attempt(() => statSync(absolute(core, path)));

/** What cannot be looked at is left to the model, whose own call gets the reason. */
function attempt<Value>(look: () => Value): Value | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
