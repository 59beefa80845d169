import { basename } from "node:path";
import type { Core } from "../../core/core.ts";
import { pathsIn, urlsIn } from "../../core/mentions.ts";
import { isWithin } from "../../core/paths.ts";
import type { Expected } from "../../providers/model.ts";
import { type Change, changesAskedFor, LONGEST_READ } from "../asked.ts";
import { REMEMBERED } from "../prompts.ts";
import type { CallRecord } from "../runner.ts";
import type { Entry } from "../transcripts.ts";
import { absolute, type Named, namedIn } from "./named.ts";

const LOOKING = ["read_file", "shell"];
const WORKING = [
  ...LOOKING,
  "write_file",
  "edit_file",
  "search_files",
  "web_fetch",
  "send_file",
  "set_timer",
  "draft_mail",
  "use_tool",
];
const TOOLS_FOR: Record<Change, string[]> = {
  move: ["shell"],
  edit: ["edit_file", "write_file"],
  append: ["write_file", "edit_file"],
  create: ["write_file"],
};
const ASKED_BY_NAME: [RegExp, string][] = [
  [/^(?:please )?remind me (?:in|at|on|to|every|tomorrow|tonight)\b|^[^?？不別]{2,20}提醒我[^?？]*$/i, "set_timer"],
  [/^(?:please )?remember (?:that|my)\b[^?]*$|^請?(?:幫我)?記住[^?？]*$/i, "remember"],
];
const SHORT_QUESTION = /^[^\n]{1,200}[?？]$/;
/** A question with any of these may be about the owner, their computer or the present, or may ask for something. */
const MAY_NEED_TOOLS =
  /\b(?:I|me|my|our|you|this|these|here|there|files?|folders?|disk|memory|space|running|installed|computer|today|tomorrow|now|latest|current|news|weather|price)\b|https?:|[我你這幫請]|檔案|資料夾|硬碟|電腦|今天|明天|現在|最新|新聞|天氣|價|私|この|今日|ファイル/i;
/** A model that has not got there in this many writes and commands is let go, to say so. */
const MOST_PRESSED = 6;
const MOST_FAILURES = 2;

/** What a run is for: a step's own task, or the owner's latest words. */
export function wordsOf(request: Entry | undefined): string {
  return (request?.about ?? request?.ownerWords ?? "").slice(0, LONGEST_READ);
}

/**
 * What the next reply should call, where code can tell from the request and the `calls` made for it. Left alone, weak
 * models talk about work instead of doing it, stop halfway, and reach for a tool to name a capital city.
 */
export function expectedTools(core: Core, request: Entry, calls: readonly CallRecord[]): Expected | undefined {
  const words = wordsOf(request);
  const isStep = request.mark === "pinned";
  if (calls.length === 0 && !isStep) {
    const asked = ASKED_BY_NAME.find(([pattern]) => pattern.test(words));
    if (asked) return { tools: [asked[1]] };
    const isKnown = request.message.content.includes(REMEMBERED) || !MAY_NEED_TOOLS.test(words);
    if (isKnown && SHORT_QUESTION.test(words) && pathsIn(words).length === 0) return { tools: [] };
  }
  // After a refusal or a look that failed, pressing on could only get round the one or make up the other.
  if (calls.some(({ outcome, effectful }) => outcome === "unknown" || (outcome === "failed" && !effectful)))
    return undefined;

  const named = namedIn(core, words);
  const changes = changesAskedFor(words);
  const due = changes.length > 0 ? changeDue(core, words, changes, named, calls) : lookDue(named, calls);
  return due ?? (isStep && calls.length === 0 ? { tools: WORKING } : undefined);
}

const isIn = (calls: readonly CallRecord[], path: string) => calls.some(({ input }) => input.includes(basename(path)));

const unread = ({ files }: Named, calls: readonly CallRecord[]) =>
  files.map(({ path }) => path).filter((path) => !isIn(calls, path));

/** The files that the owner named are each looked at first, in at most a call apiece. */
function lookDue(named: Named, calls: readonly CallRecord[]): Expected | undefined {
  const paths = unread(named, calls);
  if (paths.length === 0 || calls.length >= named.files.length) return undefined;
  return { tools: [...LOOKING, "send_file"], paths: { read_file: paths, send_file: paths } };
}

/** Work is due until something has changed, and each name that is not there yet has had a call. */
function changeDue(
  core: Core,
  words: string,
  changes: readonly Change[],
  named: Named,
  calls: readonly CallRecord[],
): Expected | undefined {
  const tries = calls.filter(({ effectful }) => effectful);
  const made = tries.filter(({ outcome }) => outcome === "ok");
  const shown = (name: string) => calls.some(({ output }) => output.includes(name));
  const unmade = named.missing.filter((name) => !isIn(made, name) && !shown(name));
  if (made.length > 0 && unmade.length === 0 && tries.at(-1)?.outcome === "ok") return undefined;
  if (tries.length >= MOST_PRESSED || tries.length - made.length >= MOST_FAILURES) return undefined;
  if (calls.length > tries.length + MOST_PRESSED * 2) return undefined;

  const sources = [...named.files.map(({ path }) => path), ...named.folders];
  const switches = changes.includes("append") ? ["append"] : [];
  const isLocal = [...sources, ...named.missing].every((path) => isWithin(absolute(core, path), core.workspace));
  if (!isLocal) return calls.length === 0 ? { tools: WORKING, switches } : undefined;
  if (changes.join() === "move") return { tools: TOOLS_FOR.move };
  if (sources.length === 0 || urlsIn(words).length > 0) return { tools: WORKING, switches };

  // What it has not seen stays open to it, or it would have to make that up.
  const referred = calls.flatMap(({ output, effectful }) => (effectful ? [] : namedIn(core, output).files));
  const toRead = unread({ ...named, files: [...named.files, ...referred] }, calls);
  const isFolderWork = named.folders.length > 0;
  const tools = changes.flatMap((kind) => TOOLS_FOR[kind]);
  if (isFolderWork || toRead.length > 0) tools.push(...LOOKING);
  if (isFolderWork) return { tools, switches };
  const files = [...sources, ...named.missing.filter((name) => name.includes("."))];
  return { tools, switches, paths: { read_file: toRead, edit_file: sources, write_file: files } };
}
