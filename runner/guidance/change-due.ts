import { join } from "node:path";
import type { Core } from "../../core/core.ts";
import type { Expected } from "../../providers/model.ts";
import type { Change } from "../asked/changes.ts";
import { REMINDERS } from "../prompts.ts";
import type { CallRecord } from "../runner.ts";
import { filesIn, isFileName, isInWorkspace, type Named, namedIn, unread } from "./named.ts";
import { openPart, type Part } from "./open-part.ts";
import { ANY_WORK, LOOKING } from "./tools.ts";

const TOOL_FOR: Record<Change, string> = {
  move: "shell",
  edit: "edit_file",
  append: "write_file",
  create: "write_file",
};
/** Edits that touch many places. For any other, a weak model that rewrites the file loses the rest of it. */
const REWRITES = /\b(?:remove|duplicates?|sort|every|all)\b|移除|去掉|重複|排序|所有|每/i;
/** Held to writing, a model would make up what it should have fetched or found. */
const LOOKS_ELSEWHERE =
  /https?:|\b(?:find|search|look up|fetch|download|web|online|weather|news|latest|current|prices?)\b|[查搜找]|網|下載|天氣|新聞|最新/i;
/** A command that failed may have done half its work, unless it only lacked a `mkdir` or was to make a new file. */
const NO_SUCH_FOLDER = /no such file or directory|not a directory/i;
/** Past any of these the model is let go, to say how far it got. */
const MOST = { tries: 8, failures: 2, looks: 12 };

/** The call that a request to change files needs next, while code can tell that one is left. */
export function changeDue(core: Core, request: string, calls: readonly CallRecord[]): Expected | undefined {
  const tries = calls.filter(({ effectful }) => effectful);
  const failures = tries.filter(({ outcome }) => outcome !== "ok");
  if (tries.length >= MOST.tries || failures.length >= MOST.failures || calls.length - tries.length >= MOST.looks)
    return undefined;
  const part = openPart(core, request, calls);
  if (!part) return undefined;
  const isRisky = failures.some(({ tool, output }) => tool === "shell" && !NO_SUCH_FOLDER.test(output));
  if (isRisky && (part.changes.join() !== "create" || part.unmade.length === 0)) return undefined;

  const whole = namedIn(core, request);
  const sources = [...whole.files.map(({ path }) => path), ...whole.folders];
  const isLocal = [...sources, ...whole.missing].every((path) => isInWorkspace(core, path));
  // Beyond the workspace a failure may be the owner's "no". And what "delete that file" means is for the model to ask.
  if ((!isLocal && tries.length > 0) || (sources.length === 0 && part.changes.includes("move"))) return undefined;

  const hasFailed = tries.at(-1)?.outcome === "failed";
  const { tools, paths } = LOOKS_ELSEWHERE.test(request) ? ANY_WORK : callsFor(core, part, whole, calls, hasFailed);
  const mayAppend = part.changes.includes("append") || (part.changes.includes("create") && part.unmade.length === 0);
  return {
    tools,
    paths,
    optional: [...(ANY_WORK.optional ?? []), ...(mayAppend ? ["append"] : []), ...(isLocal ? [] : ["needs"])],
    reminder: calls.length === 0 && part.words === request ? undefined : reminderOf(part, hasFailed),
  };
}

function callsFor(core: Core, part: Part, whole: Named, calls: readonly CallRecord[], hasFailed: boolean): Expected {
  const kinds = part.changes.join();
  if (kinds === "move") return { tools: [TOOL_FOR.move] };
  const toWrite = placesFor(part, whole);
  if (whole.files.length + whole.folders.length === 0) {
    return kinds === "create" ? { tools: ["write_file", "shell"], paths: { write_file: toWrite } } : ANY_WORK;
  }

  const makesFolder = toWrite.length === 0 && part.unmade.some((name) => !isFileName(name));
  const toolFor = (kind: Change) => (kind === "create" && makesFolder ? "shell" : TOOL_FOR[kind]);
  const tools = (part.undone.length > 0 ? part.undone : part.changes).map(toolFor);
  if (toWrite.length > 0) tools.push("write_file");
  // What it has not seen stays open to it, or it would have to make that up.
  const referred = calls.flatMap(({ output, effectful }) => (effectful ? [] : namedIn(core, output).files));
  const inFolders = whole.folders.map((folder) => filesIn(core, folder, MOST.looks));
  const toRead = unread([...whole.files, ...inFolders.flat(), ...referred], calls);
  const isAllListed = inFolders.every((files) => files.length > 0);
  if (toRead.length > 0 || !isAllListed) tools.push(...LOOKING);
  if (whole.folders.length > 0) {
    const paths = { read_file: isAllListed ? toRead : [], edit_file: part.unchanged, write_file: toWrite };
    // To make one file from what it has read, a weak model does better to write it than to program it.
    const needsShell = kinds !== "create" || toWrite.length === 0;
    return { tools: needsShell ? [...tools, "shell"] : tools, paths };
  }

  if (hasFailed || REWRITES.test(part.words)) tools.push("write_file");
  const toChange = (part.named.files.length > 0 ? part.named : whole).files.map(({ path }) => path);
  // A new file whose name is not known must not be steered on to one of its sources.
  const mayWrite = part.changes.includes("create") ? toWrite : toChange;
  return { tools, paths: { read_file: toRead, edit_file: toChange, write_file: mayWrite } };
}

/** Where new files may go: the words do not say whether a bare name is inside a folder that they also name. */
function placesFor({ words, unmade }: Part, { folders, missing }: Named): string[] {
  // "A notes.txt in each" is more files than it names.
  if (/\b(?:in|into|for) (?:each|every)\b|[每各]個?資料夾/i.test(words)) return [];
  const files = unmade.filter(isFileName);
  const within = [...folders, ...missing.filter((name) => !isFileName(name))];
  return [...within.flatMap((folder) => files.map((file) => join(folder, file))), ...files];
}

function reminderOf({ words, isBegun, unmade, unchanged }: Part, hasFailed: boolean): string {
  const [next] = [...unmade, ...unchanged];
  if (isBegun && !hasFailed && next) return REMINDERS.next(next);
  return REMINDERS[hasFailed ? "mend" : isBegun ? "goOn" : "begin"](words);
}
