import { statSync } from "node:fs";
import type { Core } from "../core/core.ts";
import { pathsIn } from "../core/mentions.ts";
import { resolvePath } from "../core/paths.ts";
import type { Entry, Progress } from "./transcripts.ts";

const LOOKING = ["read_file", "shell"];
const WORKING = [...LOOKING, "write_file", "edit_file", "search_files", "web_fetch"];
const MOST_PATHS_TRIED = 10;

/**
 * The tools of which the next reply should call one, where code can tell. The weakest models otherwise talk about
 * work, or write from files that they never opened. None of these can do what the owner did not ask for unseen: a
 * timer, a memory or a mail is never forced.
 */
export function expectedTools(core: Core, entries: readonly Entry[], progress: Progress): string[] | undefined {
  const last = entries.at(-1);
  if (progress.rounds > 0 || !last) return undefined;
  if (last.mark === "pinned" && entries.length === 1) return WORKING;

  const called = entries.flatMap(({ message }) => (message.role === "assistant" && message.calls) || []);
  const isUnread = (path: string) => !called.some((call) => call.arguments.includes(path));
  const named = pathsIn((last.ownerWords ?? "").slice(0, 4000)).slice(0, MOST_PATHS_TRIED);
  return named.some(({ text }) => isUnread(text) && isFile(core, text)) ? LOOKING : undefined;
}

function isFile({ workspace, paths }: Core, path: string): boolean {
  try {
    return statSync(resolvePath(path, workspace, paths.userHome)).isFile();
  } catch {
    return false;
  }
}
