// AgentBench's `os_interaction` problems (github.com/THUDM/AgentBench), from a copy of its `data/os_interaction`.
// They were written for root in a container. Only those that fit in a home folder are used, with their words unchanged.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { runConfined } from "./confined.ts";
import type { Place, Task } from "./task.ts";

type Script = string | { language?: string; code?: string; file?: string };

interface Problem {
  name: string;
  description: string;
  init: string[][];
  example: string[];
  /** Each is given the answer, and what those before it printed. */
  checks: string[][];
}

const NEEDS_NETWORK = /\b(apt|apt-get|pip3?|curl|wget|ping|ssh|git clone)\b|https?:/;
const ABSOLUTE_PATH = /(^|[\s"'`(])\/\w/;

/** The questions that have an example solution, and need no shell that stays open. */
function problemsIn(folder: string): Problem[] {
  const sets = readdirSync(join(folder, "data")).filter((name) => /^\d+$/.test(name));
  return sets.flatMap((set) => {
    const commandOf = (script: Script): string[] => {
      const { language, code, file } =
        typeof script === "string" ? ({ code: script } as Exclude<Script, string>) : script;
      const source = code ?? readFileSync(join(folder, "scripts", set, file!), "utf8");
      return language === "python" ? ["python3", "-c", source] : ["bash", "-c", source, "--"];
    };
    return readdirSync(join(folder, "data", set)).flatMap((file) =>
      [JSON.parse(readFileSync(join(folder, "data", set, file), "utf8"))]
        .flat()
        .flatMap(({ description, create, start, evaluation: { check, example } }, index) => {
          if (start || !example || check?.[0] !== null) return [];
          return {
            name: `os-${set}-${basename(file, ".json")}-${index}`,
            description,
            init: [create?.init ?? []].flat().map(commandOf),
            example: commandOf(example),
            checks: check.map((script: Script | null) => commandOf(script ?? example)),
          };
        }),
    );
  });
}

const setUp = ({ init }: Problem, place: Place) =>
  init.map((command) => runConfined(command, place)).every(({ status, stderr }) => status === 0 && !stderr);

function accepts({ checks }: Problem, place: Place, answer: string): boolean {
  const given = [answer];
  return checks.every((command) => {
    const { status, stdout } = runConfined([...command, ...given], place);
    given.push(stdout);
    return status === 0;
  });
}

/** AgentBench's agents have a tool for the bare answer. Here it is the last word alone on a line, or the last number. */
export function answerIn(reply: string): string {
  const text = reply.replace(/[*`]/g, "");
  const alone = [...text.matchAll(/^\s*(\w+)\.?\s*$/gm)].at(-1)?.[1];
  return (
    alone ??
    text
      .replace(/(?<=\d),(?=\d{3})/g, "")
      .match(/(?<![\w./-])\d+(?![\w/-]|\.\w)/g)
      ?.at(-1) ??
    ""
  );
}

/** Whether the example passes its check here, and its answer comes from the problem's files and from nothing else. */
function isFair(problem: Problem): boolean {
  const { description, init, example } = problem;
  if (
    init.length === 0 ||
    ABSOLUTE_PATH.test(description) ||
    NEEDS_NETWORK.test([description, ...init, example].join())
  ) {
    return false;
  }
  const home = mkdtempSync(join(tmpdir(), "agentbench-"));
  const place = { home, workspace: join(home, "workspace") };
  try {
    mkdirSync(place.workspace);
    if (!setUp(problem, place)) return false;
    const inHome = readdirSync(home).filter((name) => name !== "workspace");
    // Each system has start-up files of its own, and sees the home at its own path, which would break a link.
    if (inHome.some((name) => name.startsWith(".")) || spawnSync("find", [home, "-type", "l"]).stdout.length)
      return false;
    if (/\bhome\b|~/i.test(description) !== inHome.length > 0) return false;
    const { stdout, stderr } = runConfined(example, place);
    const answer = stdout.trim();
    if (stderr || answer === "0" || answerIn(answer) !== answer) return false;

    // Systems keep files of their own in the home and the workspace.
    for (const folder of [join(home, ".own"), place.workspace, join(place.workspace, "own")]) {
      mkdirSync(folder, { recursive: true });
      for (const name of ["OWN.md", "own.json", "own.log", ".own"]) writeFileSync(join(folder, name), "Own words 1\n");
    }
    if (!accepts(problem, place, answer)) return false;
    rmSync(home, { recursive: true });
    mkdirSync(place.workspace, { recursive: true });
    return !accepts(problem, place, answer);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** The shortest first. Trying a problem takes a moment, so only those that are `wanted` are tried. */
export function agentBenchTasks(folder: string, wanted: (name: string) => boolean): Task[] {
  return problemsIn(folder)
    .filter((problem) => wanted(problem.name) && isFair(problem))
    .sort((a, b) => a.description.length - b.description.length)
    .map((problem) => ({
      name: problem.name,
      steps: 0,
      prompt: `${problem.description.trim()}\nEnd with the answer alone on the last line.`,
      files: {},
      prepare: (place) => void setUp(problem, place),
      check: ({ place, reply }) => accepts(problem, place, answerIn(reply)),
      solution: {},
    }));
}
