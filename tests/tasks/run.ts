import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { attempt } from "./attempt.ts";
import { HELD_OUT } from "./held-out.ts";
import { startRecorder } from "./recorder.ts";
import { type Result, report } from "./report.ts";
import { SYSTEMS } from "./systems.ts";
import type { Task } from "./task.ts";
import { TUNING } from "./tuning.ts";

const COLD: Task = {
  name: "cold",
  steps: 0,
  prompt: "hi",
  files: {},
  check: ({ reply }) => reply !== "",
  solution: { reply: "Hi." },
};

const program = new Command("npm run tasks --")
  .description("Gives the same tasks to Legwork and its peers, on the model that LOCAL_BASE_URL names.")
  .argument("[tasks...]", "names of tasks, or the sets tuning and held-out", ["tuning"])
  .option("--systems <names>", "with commas between", SYSTEMS.map(({ name }) => name).join())
  .option("--limit <seconds>", "for one system on one task", Number, 300)
  .option("--minutes <minutes>", "start no task after this long", Number, Number.POSITIVE_INFINITY)
  .option("--no-cold", 'skip the cold "hi" that also warms the cache')
  .option("--dir <folder>", "for results, transcripts and the runs' home", join(tmpdir(), "legwork-tasks"))
  .option("--name <name>", "of this set of results; the same name resumes it", "results")
  .option("--again", "repeat what already has a result; the newest counts")
  .option("--list", "print the tasks, and run nothing")
  .option("--report", "print the tables so far, and run nothing")
  .parse();
const options = program.opts();
const folder = resolve(options.dir, options.name);
const file = `${folder}.jsonl`;

function results(): Result[] {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
  return lines.map((line) => JSON.parse(line));
}

function named<Item extends { name: string }>(items: Item[], name: string): Item {
  return items.find((item) => item.name === name) ?? program.error(`Nothing is called ${name}.`);
}

function chosenTasks(): Task[] {
  const sets: Record<string, Task[]> = { tuning: TUNING, "held-out": HELD_OUT };
  return program.processedArgs[0].flatMap((name: string) => sets[name] ?? named(Object.values(sets).flat(), name));
}

async function run() {
  const systems = (options.systems as string).split(",").map((name) => named(SYSTEMS, name));
  const tasks = [...(options.cold ? [COLD] : []), ...chosenTasks()];
  const baseUrl = process.env.LOCAL_BASE_URL ?? program.error("Set LOCAL_BASE_URL to a model server.");
  const recorder = await startRecorder(baseUrl, process.env.LOCAL_API_KEY);
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupt.abort());
  const deadline = Date.now() + options.minutes * 60_000;
  const done = options.again ? [] : results();
  mkdirSync(folder, { recursive: true });
  console.log(`Results: ${file}\nTranscripts: ${folder}`);
  await recorder.settle();

  for (const task of tasks) {
    if (Date.now() > deadline) break;
    for (const system of systems) {
      if (interrupt.signal.aborted) break;
      if (done.some((result) => result.task === task.name && result.system === system.name)) continue;
      const result = await attempt(system, task, {
        recorder,
        home: resolve(options.dir, "home"),
        transcript: join(folder, `${task.name}.${system.name}.txt`),
        limitSeconds: task === COLD ? undefined : options.limit,
        interrupt: interrupt.signal,
      });
      if (result.ended === "interrupted") break;
      appendFileSync(file, `${JSON.stringify(result)}\n`);
      const { success, ended, seconds, calls, read, written } = result;
      console.log(
        `${success ? "pass" : "FAIL"} ${task.name}, ${system.name}: ended ${ended} in ${seconds} s, ${calls} calls, read ${read}, wrote ${written}`,
      );
    }
  }
  recorder.close();
}

if (options.list) for (const { name, steps, prompt } of chosenTasks()) console.log(`${name} (${steps}): ${prompt}`);
else if (options.report) console.log(report(results()));
else await run();
