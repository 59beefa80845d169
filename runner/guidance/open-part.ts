/** Follows a request to change files part by part, from the calls made for it. */
import type { Core } from "../../core/core.ts";
import { type Change, changesAskedFor, partsOf } from "../asked/changes.ts";
import type { CallRecord } from "../runner.ts";
import { filesIn, isNamedBy, type Named, namedIn, unread } from "./named.ts";

const EACH_FILE = /\b(?:every|each|all(?: the)?) \w* ?files?\b|每一?[個份]|所有/i;
const MOST_ONE_BY_ONE = 8;
/** What comes before the name of a move's destination. Its other missing names are sources that have gone, or examples. */
const LEADS_TO = /(?:\b(?:to|into|as)|[到進成叫]) ?(?:the )?$/i;
const ONLY_PREPARES = /^(?:mkdir|ls|cd)$/;

/** A part of a request, with what the calls made for it have left. */
export interface Part {
  words: string;
  changes: Change[];
  named: Named;
  undone: Change[];
  /** Names that are not there yet. */
  unmade: string[];
  /** Of an edit to every file in a folder that is being made one file at a time, the files still to come. */
  unchanged: string[];
  isBegun: boolean;
}

/**
 * The first part with something left. Each takes the successful calls, in order, until it has nothing left. Whenever
 * the calls cannot be read that way there is none, since a change that is made twice can do harm.
 */
export function openPart(core: Core, request: string, calls: readonly CallRecord[]): Part | undefined {
  const succeeded = calls.filter(({ outcome }) => outcome === "ok");
  const made = succeeded.filter(({ effectful }) => effectful);
  const isShown = (name: string) => succeeded.some(({ output }) => output.includes(name));
  let taken = 0;
  for (const words of partsOf(request)) {
    const [changes, named] = [changesAskedFor(words), namedIn(core, words)];
    if (changes.length === 0) continue;
    const isWanted = (name: string) => changes.includes("create") || LEADS_TO.test(words.slice(0, words.indexOf(name)));
    const wanted = named.missing.filter((name) => isWanted(name) && !isNamedBy(made, name) && !isShown(name));
    const isForEach = changes.includes("edit") && EACH_FILE.test(words);
    const each = isForEach ? named.folders.flatMap((folder) => filesIn(core, folder, MOST_ONE_BY_ONE)) : [];

    for (const first = taken; ; taken++) {
      const its = made.slice(first, taken);
      const undone = changes.filter((kind) => !its.some((call) => serves(call, kind)));
      const unchanged = its.length > 0 && its.every(({ tool }) => tool !== "shell") ? unread(each, its) : [];
      if (undone.length + wanted.length + unchanged.length === 0) break;
      if (taken < made.length) continue;
      // A command may have done the rest in a way that its text does not show.
      const isUnclear = its.filter((call) => deedsOf(call).length > 0).length > 1 || its.some(isOpaque);
      return isUnclear
        ? undefined
        : { words, changes, named, undone, unmade: wanted, unchanged, isBegun: its.length > 0 };
    }
    const last = made[taken - 1];
    if (last && (deedsOf(last).length > 1 || isOpaque(last))) return undefined;
  }
  return undefined;
}

/** The programs of a command that do more than make ready. */
function deedsOf({ tool, input }: CallRecord): string[] {
  if (tool !== "shell") return [];
  const programs = [...input.matchAll(/(?:"command":"|(?:[;|]|&&|\\n) *)([^\s";|&\\]+)/g)];
  return programs.map((match) => match[1] ?? "").filter((program) => !ONLY_PREPARES.test(program));
}

const isOpaque = (call: CallRecord) =>
  deedsOf(call).some((program) => !/^(?:cp|mv|rm|cat|echo|printf|touch|sed)$/.test(program));

function serves(call: CallRecord, kind: Change): boolean {
  if (call.tool !== "shell" || kind === "create") return true;
  return deedsOf(call).some((program) => kind === "move" || !/^(?:cp|mv)$/.test(program));
}
