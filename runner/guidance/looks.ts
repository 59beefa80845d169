import type { Core } from "../../core/core.ts";
import { type Change, changesAskedFor } from "../asked/changes.ts";
import { filesAskedFor } from "../asked/files.ts";
import { asksHow } from "../asked/questions.ts";
import { filesIn, isFileName, type Named, namedIn } from "./named.ts";

const MOST_FILES = 6;
/** About 600 tokens. More than that is read only when the model asks for it. */
const MOST_BYTES = 2000;
const NOT_TEXT = /\.(?:png|jpe?g|gif|webp|heic|zip|t?gz|mp[34]|m4a|wav)$/i;
const WANTS_NO_CONTENT = /^(?:please )?(?:send|list|attach)\b|傳給我|列出/i;
export const FORBIDS_LOOKING = /(?:n['’]t|not|never|without) (?:open|read|look)|(?:不要|別|不用)(?:打?開|讀|看)/i;

/**
 * The files and folders that code reads for a weak model before its first call. Left to itself it works from their
 * names alone, and each look that it does make costs a whole reply.
 */
export function firstLooks(core: Core, words: string): string[] {
  if (FORBIDS_LOOKING.test(words)) return [];
  const { files, folders, missing } = namedIn(core, words);
  const changes = changesAskedFor(words);
  if (files.length + folders.length === 0) return asksHow(words) ? [] : missingSource(words, missing, changes);
  if (WANTS_NO_CONTENT.test(words) || changes.join() === "move") return folders;

  const areSmall = (some: Named["files"]) =>
    some.length <= MOST_FILES && some.reduce((bytes, file) => bytes + file.bytes, 0) <= MOST_BYTES;
  const texts = (some: Named["files"]) => some.filter(({ path }) => !NOT_TEXT.test(path));
  const inFolders = folders.flatMap((folder) => filesIn(core, folder, MOST_FILES));
  const read = [texts([...files, ...inFolders]), texts(files)].find(areSmall) ?? [];
  // A folder whose every file is read needs no listing.
  const isRead = ({ path }: { path: string }) => read.some((file) => file.path === path);
  const listed = inFolders.length > 0 && inFolders.every(isRead) && folders.length === 1 ? [] : folders;
  return [...new Set([...listed, ...read.map(({ path }) => path)])];
}

/** To be told at once that its source is not there is what keeps a model from making one up. */
function missingSource(words: string, missing: readonly string[], changes: readonly Change[]): string[] {
  const first = missing.find(isFileName);
  const [target] = filesAskedFor(words);
  // An order that code could not read may be to make that very file.
  const isUnread = changes.length === 0 && !/[?？]\s*$/.test(words);
  const mayBeNew = isUnread || changes.includes("create") || changes.includes("append");
  return first && (!mayBeNew || (target !== undefined && target !== first)) ? [first] : [];
}
