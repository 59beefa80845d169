import { statSync } from "node:fs";
import type { Core } from "../core/core.ts";
import { pathsIn, unstuck } from "../core/mentions.ts";
import { resolvePath } from "../core/paths.ts";
import type { Expected } from "../providers/model.ts";
import { asksToChangeFiles, filesAskedFor } from "./asked.ts";
import { REMEMBERED } from "./prompts.ts";
import type { Entry, Progress } from "./transcripts.ts";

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
const ASKED_BY_NAME: [RegExp, string][] = [
  [/^(?:please )?remind me (?:in|at|on|to|every|tomorrow|tonight)\b|^[^?？不別]{2,20}提醒我[^?？]*$/i, "set_timer"],
  [/^(?:please )?remember (?:that|my)\b[^?]*$|^請?(?:幫我)?記住[^?？]*$/i, "remember"],
];
const LONGEST_READ = 4000;
const MOST_PATHS_TRIED = 10;
const SHORT_QUESTION = /^[^\n]{1,200}[?？]$/;
/** A question with any of these may be about the owner, their computer or the present, or may ask for something. */
const MAY_NEED_TOOLS =
  /\b(?:I|me|my|our|you|this|these|here|there|files?|folders?|disk|memory|space|running|installed|computer|today|tomorrow|now|latest|current|news|weather|price)\b|https?:|[我你這幫請]|檔案|資料夾|硬碟|電腦|今天|明天|現在|最新|新聞|天氣|價|私|この|今日|ファイル/i;

/**
 * What the next reply should call, where code can tell. Left alone, the weakest models talk about work instead of
 * doing it, write from files that they never opened, and reach for a tool to name a capital city.
 */
export function expectedTools(core: Core, entries: readonly Entry[], progress: Progress): Expected | undefined {
  const isStartOfStep = entries.length === 1 && entries[0]?.mark === "pinned";
  if (isStartOfStep) return { tools: WORKING };

  const request = entries.findLast(({ mark }) => mark !== undefined);
  const words = request?.ownerWords?.slice(0, LONGEST_READ) ?? "";
  if (progress.sentBack.length > 0) return claimedWrite(core, words, entries.at(-1));
  if (request?.mark !== "request") return undefined;

  if (progress.rounds === 0) {
    const asked = ASKED_BY_NAME.find(([pattern]) => pattern.test(words));
    if (asked) return { tools: [asked[1]] };
    const isKnown = request.message.content.includes(REMEMBERED) || !MAY_NEED_TOOLS.test(words);
    if (isKnown && SHORT_QUESTION.test(words) && pathsIn(words).length === 0) return { tools: [] };
  }
  const isWorkDue = progress.rounds === 0 && asksToChangeFiles(words);
  return unreadFiles(core, words, entries, progress.rounds) ?? (isWorkDue ? { tools: WORKING } : undefined);
}

/** A reply was just sent back while a file that the owner asked to have written is still missing. */
function claimedWrite(core: Core, words: string, last: Entry | undefined): Expected | undefined {
  const sentBack = last?.message.role === "user" ? last.message.content : "";
  const paths = filesAskedFor(words).filter((path) => sentBack.includes(path) && !isFile(core, path));
  return paths.length > 0 ? { tools: ["write_file"], paths } : undefined;
}

/** The files that the owner named are each looked at first, in at most a round apiece. */
function unreadFiles(core: Core, words: string, entries: readonly Entry[], rounds: number): Expected | undefined {
  const named = pathsIn(words).slice(0, MOST_PATHS_TRIED);
  const readings = new Set(named.flatMap((path) => [path.text, unstuck(path).text]));
  const files = [...readings].filter((path) => isFile(core, path));
  const called = entries.flatMap(({ message }) => (message.role === "assistant" && message.calls) || []);
  const paths = files.filter((path) => !called.some((call) => call.arguments.includes(path)));
  return rounds < files.length && paths.length > 0 ? { tools: LOOKING, paths } : undefined;
}

function isFile({ workspace, paths }: Core, path: string): boolean {
  try {
    return statSync(resolvePath(path, workspace, paths.userHome)).isFile();
  } catch {
    return false;
  }
}
