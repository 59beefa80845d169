/** Follows a request to change files part by part, from the calls made for it, and says what is due next. */
import { join } from "node:path";
import type { Core } from "../../core/core.ts";
import { isWithin } from "../../core/paths.ts";
import { shorten } from "../../core/tokens.ts";
import type { Expected } from "../../providers/model.ts";
import { type Change, changesAskedFor, partsOf } from "../asked.ts";
import { REMINDERS } from "../prompts.ts";
import type { CallRecord } from "../runner.ts";
import { absolute, filesIn, isFileName, isNamedBy, type Named, namedIn, unread } from "./named.ts";
import { LOOKING, WORKING } from "./tools.ts";

const TOOL_FOR: Record<Change, string> = {
  move: "shell",
  edit: "edit_file",
  append: "write_file",
  create: "write_file",
};
/** Edits that touch many places. For any other, a weak model that rewrites the file loses the rest of it. */
const REWRITES = /\b(?:remove|duplicates?|sort|every|all)\b|移除|去掉|重複|排序|所有|每/i;
const EACH_FILE = /\b(?:every|each|all(?: the)?) \w* ?files?\b|每一?[個份]|所有/i;
/** Held to writing, a model would make up what it should have fetched or found. */
const LOOKS_ELSEWHERE =
  /https?:|\b(?:find|search|look up|fetch|download|web|online|weather|news|latest|current|prices?)\b|[查搜找]|網|下載|天氣|新聞|最新/i;
/** Past any of these the model is let go, to say how far it got. */
const MOST = { tries: 8, failures: 2, looks: 12 };
const REMINDER_TOKENS = 80;

interface Part {
  words: string;
  changes: Change[];
  named: Named;
  /** What the writes and commands made for it have left: kinds of change, and names that are not there yet. */
  undone: Change[];
  unmade: string[];
  /** Of an edit to every file in a folder that is being made one file at a time, the files still to come. */
  unchanged: string[];
  isBegun: boolean;
}

export function changeDue(core: Core, request: string, calls: readonly CallRecord[]): Expected | undefined {
  const tries = calls.filter(({ effectful }) => effectful);
  const failures = tries.filter(({ outcome }) => outcome !== "ok").length;
  if (tries.length >= MOST.tries || failures >= MOST.failures || calls.length - tries.length >= MOST.looks)
    return undefined;
  const part = openPart(core, request, calls);
  if (!part) return undefined;

  const whole = namedIn(core, request);
  const sources = [...whole.files.map(({ path }) => path), ...whole.folders];
  const isLocal = [...sources, ...whole.missing].every((path) => isWithin(absolute(core, path), core.workspace));
  // Beyond the workspace a failure may be the owner's "no".
  if (!isLocal && calls.length > 0) return undefined;

  const hasFailed = tries.at(-1)?.outcome === "failed";
  const due = (tools: readonly string[], paths?: Expected["paths"]): Expected => ({
    tools,
    paths,
    switches: part.changes.includes("append") ? ["append"] : [],
    reminder: calls.length === 0 && part.words === request ? undefined : reminderOf(part, hasFailed),
  });
  if (!isLocal || LOOKS_ELSEWHERE.test(request)) return due(WORKING);
  if (part.changes.join() === "move") return due([TOOL_FOR.move]);
  const toWrite = placesFor(part, whole);
  if (sources.length === 0) {
    return part.changes.join() === "create" ? due(["write_file", "shell"], { write_file: toWrite }) : due(WORKING);
  }

  const tools = (part.undone.length > 0 ? part.undone : part.changes).map((kind) => TOOL_FOR[kind]);
  if (toWrite.length > 0) tools.push("write_file");
  // What it has not seen stays open to it, or it would have to make that up.
  const referred = calls.flatMap(({ output, effectful }) => (effectful ? [] : namedIn(core, output).files));
  const inFolders = whole.folders.map((folder) => filesIn(core, folder, MOST.looks));
  const toRead = unread([...whole.files, ...inFolders.flat(), ...referred], calls);
  const isAllListed = inFolders.every((files) => files.length > 0);
  if (toRead.length > 0 || !isAllListed) tools.push(...LOOKING);
  if (whole.folders.length > 0) {
    const paths = { read_file: isAllListed ? toRead : [], edit_file: part.unchanged, write_file: toWrite };
    return due([...tools, "shell"], paths);
  }

  if (hasFailed || REWRITES.test(part.words)) tools.push("write_file");
  const toChange = part.named.files.length > 0 ? part.named.files.map(({ path }) => path) : sources;
  return due(tools, { read_file: toRead, edit_file: toChange, write_file: toWrite.length > 0 ? toWrite : toChange });
}

/** Where new files may go: the words do not say whether a bare name is inside a folder that they also name. */
function placesFor({ words, unmade }: Part, { folders, missing }: Named): string[] {
  const files = unmade.filter(isFileName);
  const within = [...folders, ...missing.filter((name) => !isFileName(name))];
  // "A notes.txt in each" is more files than it names.
  if (/\b(?:in|into|for) (?:each|every)\b|[每各]個?資料夾/i.test(words)) return [];
  return [...within.flatMap((folder) => files.map((file) => join(folder, file))), ...files];
}

/** The first part with something left. Each takes the successful calls, in order, until it has nothing left. */
function openPart(core: Core, request: string, calls: readonly CallRecord[]): Part | undefined {
  const succeeded = calls.filter(({ outcome }) => outcome === "ok");
  const made = succeeded.filter(({ effectful }) => effectful);
  const isShown = (name: string) => succeeded.some(({ output }) => output.includes(name));
  let taken = 0;
  for (const words of partsOf(request)) {
    const [changes, named] = [changesAskedFor(words), namedIn(core, words)];
    if (changes.length === 0) continue;
    const isForEach = changes.includes("edit") && EACH_FILE.test(words);
    const each = isForEach ? named.folders.flatMap((folder) => filesIn(core, folder, MOST.tries)) : [];
    for (const first = taken; ; taken++) {
      const its = made.slice(first, taken);
      const undone = changes.filter((kind) => !its.some((call) => serves(call, kind)));
      const unmade = named.missing.filter((name) => !isNamedBy(made, name) && !isShown(name));
      const isOneByOne = its.length > 0 && its.every(({ tool }) => tool !== "shell");
      const unchanged = isOneByOne ? unread(each, its) : [];
      if (undone.length + unmade.length + unchanged.length === 0) break;
      if (taken === made.length) return { words, changes, named, undone, unmade, unchanged, isBegun: its.length > 0 };
    }
    // One command may have done all the parts, and doing one again could do harm.
    const last = made[taken - 1];
    if (last?.tool === "shell" && programsOf(last).filter((program) => !ONLY_PREPARES.test(program)).length > 1) break;
  }
  return undefined;
}

const ONLY_PREPARES = /^(?:mkdir|ls|cd)$/;

const programsOf = ({ input }: CallRecord) =>
  [...input.matchAll(/(?:"command":"|(?:;|&&|\\n) *)([a-z]+)/g)].map((match) => match[1] ?? "");

function serves(call: CallRecord, kind: Change): boolean {
  if (call.tool !== "shell") return kind !== "move" || call.tool === "edit_file";
  const works = (program: string) => !ONLY_PREPARES.test(program) && (kind === "move" || !/^(?:cp|mv)$/.test(program));
  return kind === "create" || programsOf(call).some(works);
}

function reminderOf({ words, isBegun, unmade, unchanged }: Part, hasFailed: boolean): string {
  const [next] = [...unmade, ...unchanged];
  if (isBegun && !hasFailed && next) return REMINDERS.next(next);
  return REMINDERS[hasFailed ? "mend" : isBegun ? "goOn" : "begin"](shorten(words, REMINDER_TOKENS));
}
