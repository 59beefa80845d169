import { statSync } from "node:fs";
import type { Core } from "../core/core.ts";
import { pathsIn } from "../core/mentions.ts";
import { resolvePath } from "../core/paths.ts";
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
const MOST_PATHS_TRIED = 10;

/**
 * The tools of which the next reply should call one, where code can tell. The weakest models otherwise talk about
 * work, or write from files that they never opened. So a step starts with a call, and a message that names
 * a file starts with a look.
 */
export function expectedTools(core: Core, entries: readonly Entry[], progress: Progress): string[] | undefined {
  const last = entries.at(-1);
  if (progress.rounds > 0 || !last) return undefined;
  if (last.mark === "pinned" && entries.length === 1) return WORKING;

  const called = entries.flatMap(({ message }) => (message.role === "assistant" && message.calls) || []);
  const isUnread = (path: string) => !called.some((call) => call.arguments.includes(path));
  const named = pathsIn((last.ownerWords ?? "").slice(0, 4000)).slice(0, MOST_PATHS_TRIED);
  // Chinese and Japanese words stick to both ends of a name.
  const readings = named.flatMap(({ text }) => [text, text.replace(/^[^ -~]+|[^ -~]+$/g, "")]);
  return readings.some((path) => isUnread(path) && isFile(core, path)) ? LOOKING : undefined;
}

function isFile({ workspace, paths }: Core, path: string): boolean {
  try {
    return statSync(resolvePath(path, workspace, paths.userHome)).isFile();
  } catch {
    return false;
  }
}
