import { statSync } from "node:fs";
import type { Core } from "../core/core.ts";
import { pathsIn } from "../core/mentions.ts";
import { resolvePath } from "../core/paths.ts";
import type { Expected } from "../providers/model.ts";
import { filesAskedFor } from "./asked-files.ts";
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
const MOST_PATHS_TRIED = 10;
const SHORT_QUESTION = /^[^\n]{1,200}[?？]$/;
/** A question with any of these may be about the owner, their computer or the present, or may ask for something. */
const MAY_NEED_TOOLS =
  /\b(?:I|me|my|our|you|this|these|here|there|files?|folders?|disk|memory|space|running|installed|computer|today|tomorrow|now|latest|current|news|weather|price)\b|https?:|[我你這幫請]|檔案|資料夾|硬碟|電腦|今天|明天|現在|最新|新聞|天氣|價|私|この|今日|ファイル/i;

/**
 * The tools of which the next reply should call one, where code can tell. The weakest models otherwise talk about
 * work, or write from files that they never opened. So a step starts with a call, and a message that names
 * files starts with a look at each. A plain "remind me" or "remember" gets its tool.
 * They also reach for a tool to answer a general question, or one that memory answers, so that expects none.
 */
export function expectedTools(core: Core, entries: readonly Entry[], progress: Progress): Expected | undefined {
  if (entries.length === 1 && entries[0]?.mark === "pinned") return { tools: WORKING };
  const request = entries.findLast(({ mark }) => mark !== undefined);
  const words = request?.ownerWords ?? "";
  const last = entries.at(-1)?.message;
  if (progress.sentBack.length > 0 && last?.role === "user") {
    // It has just claimed a file that it was asked to write, and has not.
    const paths = filesAskedFor(words).filter((path) => last.content.includes(path) && !isFile(core, path));
    return paths.length > 0 ? { tools: ["write_file"], paths } : undefined;
  }
  if (request?.mark !== "request" || progress.sentBack.length > 0) return undefined;

  const asked = progress.rounds === 0 && ASKED_BY_NAME.find(([pattern]) => pattern.test(words));
  if (asked) return { tools: [asked[1]] };

  const named = pathsIn(words.slice(0, 4000)).slice(0, MOST_PATHS_TRIED);
  const isKnown = request.message.content.includes(REMEMBERED) || !MAY_NEED_TOOLS.test(words);
  if (isKnown && named.length === 0 && SHORT_QUESTION.test(words))
    return progress.rounds === 0 ? { tools: [] } : undefined;

  // Chinese and Japanese words stick to both ends of a name.
  const readings = new Set(named.flatMap(({ text }) => [text, text.replace(/^[^ -~]+|[^ -~]+$/g, "")]));
  const files = [...readings].filter((path) => isFile(core, path));
  const called = entries.flatMap(({ message }) => (message.role === "assistant" && message.calls) || []);
  const isUnread = (path: string) => !called.some((call) => call.arguments.includes(path));
  const paths = files.filter(isUnread);
  return progress.rounds < files.length && paths.length > 0 ? { tools: LOOKING, paths } : undefined;
}

function isFile({ workspace, paths }: Core, path: string): boolean {
  try {
    return statSync(resolvePath(path, workspace, paths.userHome)).isFile();
  } catch {
    return false;
  }
}
