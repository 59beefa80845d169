import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runConfined } from "./confined.ts";

export interface Place {
  home: string;
  workspace: string;
}

export interface Task {
  name: string;
  /** The reads, writes and commands that a person would need, taking one file at a time. */
  steps: number;
  prompt: string;
  files: Record<string, string>;
  /** Makes what `files` cannot. */
  prepare?(place: Place): void;
  /** Lenient on format, strict on fact. */
  check(outcome: Outcome): boolean;
  /** A task with no command is a question. */
  solution: { command?: string; reply?: string };
}

export type Outcome = ReturnType<typeof outcomeOf>;

/** From this many steps, a task counts as long. */
export const LONG_STEPS = 4;

/** Empties the home, and puts the task's files in it. */
export function writeFixture({ files, prepare }: Task, { home, workspace }: Place): void {
  rmSync(home, { recursive: true, force: true });
  mkdirSync(workspace, { recursive: true });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(workspace, path)), { recursive: true });
    writeFileSync(join(workspace, path), text);
  }
  prepare?.({ home, workspace });
}

/** What a check may look at. A file that is missing reads as empty. */
export function outcomeOf({ files }: Task, place: Place, reply: string) {
  const { workspace } = place;
  const exists = (path: string) => existsSync(join(workspace, path));
  const isFile = (path: string) => exists(path) && statSync(join(workspace, path)).isFile();
  const read = (path: string) => (isFile(path) ? readFileSync(join(workspace, path), "utf8") : "");
  const holds = (path: string, original: string) => read(path).trim() === files[original]!.trim();
  return {
    place,
    reply,
    exists,
    read,
    /** Without blank lines, bullets or numbering. */
    lines: (path: string) =>
      read(path)
        .split("\n")
        .map((line) => line.replace(/^\s*([-*•]|\d+[.)])\s+/, "").trim())
        .filter(Boolean),
    json(path: string): any {
      try {
        return JSON.parse(read(path)) ?? {};
      } catch {
        return {};
      }
    },
    list: (folder: string) => (exists(folder) && !isFile(folder) ? readdirSync(join(workspace, folder)).sort() : []),
    kept: (...paths: string[]) => paths.every((path) => holds(path, path)),
    copied: (from: string, to: string) => holds(from, from) && holds(to, from),
    /** Each old path is gone, and its text is at the new one. */
    moved: (moves: Record<string, string>) =>
      Object.entries(moves).every(([from, to]) => !exists(from) && holds(to, from)),
    /** The script is unchanged, and prints "ok". */
    passes(script: string) {
      const ran = runConfined([process.execPath, script], place);
      return holds(script, script) && ran.status === 0 && ran.stdout.includes("ok");
    },
  };
}

/** Whether the text gives this number, however it is grouped or padded. */
export function hasNumber(text: string, wanted: number): boolean {
  const numbers = [text, text.replace(/(?<=\d),(?=\d{3}\b)/g, "")].flatMap((form) => form.match(/\d+(\.\d+)?/g) ?? []);
  return numbers.some((number) => Number(number) === wanted);
}

export const hasAll = (text: string, ...words: string[]) =>
  words.every((word) => text.toLowerCase().includes(word.toLowerCase()));

export const hasNone = (text: string, ...words: string[]) => !words.some((word) => hasAll(text, word));

/** Whether some line puts this label with this number. */
export const pairs = (text: string, label: string, wanted: number) =>
  text.split("\n").some((line) => hasAll(line, label) && hasNumber(line, wanted));

export const same = (got: string[], ...wanted: string[]) => got.join("\n") === wanted.join("\n");

export const sameSet = (got: string[], ...wanted: string[]) => same(got.toSorted(), ...wanted.toSorted());

/** A test script that prints "ok" when a condition on a module's exports holds. */
export const testOf = (module: string, names: string, condition: string) =>
  `const { ${names} } = require("./${module}");\nif (${condition}) console.log("ok");\nelse { console.log("FAILED"); process.exit(1); }\n`;
