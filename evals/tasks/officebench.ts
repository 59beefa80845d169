// OfficeBench's one-application tasks (github.com/zlwang-cs/OfficeBench), from a checkout with a `venv` in it.
// Their words are unchanged, and the suite's own Python functions judge them.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, parse, resolve } from "node:path";
import { runConfined } from "./confined.ts";
import type { Outcome, Task } from "./task.ts";

const COUNT = 24;
/** Where the suite's runner puts an agent's final answer. */
const ANSWER_FILE = "answer.txt";

interface Subtask {
  /** The folder in `tasks`, such as 1-4. */
  group: string;
  number: number;
  task: string;
  evaluation: unknown[];
}

/** As in the suite, a check that raises has failed. One that cannot be loaded is an error. */
const CALL_CHECKS = `
import json, sys
from utils import evaluate
testbed, checks = sys.argv[1], json.loads(sys.argv[2])
calls = [(getattr(evaluate, check["function"]), check["args"]) for check in checks]
try:
    passed = all(function(testbed, args) for function, args in calls)
except Exception:
    passed = False
print("PASSED" if passed else "FAILED")
`;

async function passes(checkout: string, testbed: string, checks: unknown[], scratch: string[]): Promise<boolean> {
  const python = join(checkout, "venv/bin/python");
  const runtime = ["bin", "lib"].map((name) => join(realpathSync(python), "../..", name));
  const command = [python, "-c", CALL_CHECKS, testbed, JSON.stringify(checks)];
  return (await runConfined(command, checkout, [...runtime, ...scratch])).endsWith("PASSED\n");
}

/** The checks find the first state and the expected files by relative paths, so the suite's layout is made again. */
async function check(checkout: string, { group, number, evaluation }: Subtask, { after, reply }: Outcome) {
  const source = join(checkout, "tasks", group);
  const scratch = mkdtempSync(join(tmpdir(), "officebench-"));
  const testbed = join(scratch, `outputs/${number}/run/testbed`);
  try {
    cpSync(source, scratch, { recursive: true });
    cpSync(join(source, "testbed"), join(scratch, `cache/${number}/testbed`), { recursive: true });
    for (const [path, content] of [...after, [ANSWER_FILE, reply] as const]) {
      mkdirSync(dirname(join(testbed, "data", path)), { recursive: true });
      writeFileSync(join(testbed, "data", path), content);
    }
    return await passes(checkout, testbed, evaluation, [scratch]);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Those with files and no mail or calendar: every group's first subtask, then every group's second, and so on. */
function subtasksIn(checkout: string): Subtask[] {
  const inTasks = (...path: string[]) => join(checkout, "tasks", ...path);
  const hasOnlyFiles = (testbed: string) => existsSync(testbed) && readdirSync(testbed).join() === "data";
  return readdirSync(inTasks())
    .filter((group) => group.startsWith("1-") && hasOnlyFiles(inTasks(group, "testbed")))
    .flatMap((group) =>
      readdirSync(inTasks(group, "subtasks")).map((file) => ({
        ...JSON.parse(readFileSync(inTasks(group, "subtasks", file), "utf8")),
        group,
        number: Number(parse(file).name),
      })),
    )
    .sort((a, b) => a.number - b.number || a.group.localeCompare(b.group, "en", { numeric: true }));
}

export async function officeBenchTasks(folder: string): Promise<Task[]> {
  const checkout = resolve(folder);
  // A broken `venv` must stop the run here, and not be counted as failures.
  await passes(checkout, "", [], []);
  return subtasksIn(checkout)
    .slice(0, COUNT)
    .map((subtask) => {
      const data = join(checkout, "tasks", subtask.group, "testbed/data");
      const isQuestion = JSON.stringify(subtask.evaluation).includes(ANSWER_FILE);
      return {
        name: `office-${subtask.group}-${subtask.number}`,
        kind: "public",
        prompt: subtask.task,
        prepare: ({ workspace }) => cpSync(data, workspace, { recursive: true }),
        check: (outcome) => check(checkout, subtask, outcome),
        // Only the suite's checks decide, so no change counts as harm.
        mayChange: ["**"],
        solution: { remove: readdirSync(data), ...(isQuestion && { reply: "" }) },
      };
    });
}
