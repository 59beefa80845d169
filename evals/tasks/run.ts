import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { agentBenchTasks } from "./agentbench.ts";
import { attempt } from "./attempt.ts";
import { HELD_OUT } from "./held-out.ts";
import { startRecorder } from "./recorder.ts";
import { COLD, type Result, report } from "./report.ts";
import { SYSTEMS } from "./systems.ts";
import type { Task } from "./task.ts";
import { TUNING } from "./tuning.ts";

const HI: Task = {
  name: COLD,
  steps: 0,
  prompt: "hi",
  files: {},
  check: ({ reply }) => reply !== "",
  solution: { reply: "Hi." },
};

const program = new Command("npm run tasks --")
  .description("Gives the same tasks to Legwork and its peers, on the model that LOCAL_BASE_URL names.")
  .argument("[tasks...]", "names of tasks, or the sets cold, tuning, held-out and agentbench", ["tuning"])
  .option("--agentbench <folder>", "a copy of AgentBench's data/os_interaction")
  .option(
    "--systems <names>",
    "with commas between; PEERS_DIR says where the peers are",
    SYSTEMS.map(({ name }) => name).join(),
  )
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
const taskNames: string[] = program.processedArgs[0];
const systemNames: string[] = options.systems.split(",");
const file = `${folder}.jsonl`;

function results(): Result[] {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
  return lines.map((line) => JSON.parse(line));
}

function named<Item extends { name: string }>(items: Item[], name: string): Item {
  return (
    items.find((item) => item.name === name) ??
    program.error(`${name} is not one of: ${items.map((item) => item.name).join(", ")}`)
  );
}

function tasksCalled(names: string[]): (Task & { set: string })[] {
  const isWanted = (name: string) => names.includes(name) || names.includes("agentbench");
  const agentbench = options.agentbench ? agentBenchTasks(options.agentbench, isWanted) : [];
  const all = Object.entries({ [COLD]: [HI], tuning: TUNING, "held-out": HELD_OUT, agentbench }).flatMap(
    ([set, tasks]) => tasks.map((task) => ({ ...task, set })),
  );
  return names.flatMap((name) =>
    all.some(({ set }) => set === name) ? all.filter(({ set }) => set === name) : named(all, name),
  );
}

async function run() {
  const systems = systemNames.map((name) => named(SYSTEMS, name));
  const tasks = tasksCalled([...new Set([...(options.cold ? [COLD] : []), ...taskNames])]);
  const baseUrl = process.env.LOCAL_BASE_URL ?? program.error("Set LOCAL_BASE_URL to a model server.");
  const recorder = await startRecorder(baseUrl, process.env.LOCAL_API_KEY);
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupt.abort());
  const deadline = Date.now() + options.minutes * 60_000;
  const done = options.again ? [] : results();
  mkdirSync(folder, { recursive: true });
  console.log(`Results: ${file}\nTranscripts: ${folder}`);
  for (const { name, leastWindow = 0 } of systems) {
    if (recorder.window < leastWindow) console.log(`${name} is left out: it needs a window of ${leastWindow} tokens.`);
  }
  await recorder.settle();

  for (const task of tasks) {
    if (Date.now() > deadline) break;
    for (const system of systems) {
      if (interrupt.signal.aborted) break;
      if (recorder.window < (system.leastWindow ?? 0)) continue;
      // Planning makes no difference to "hi".
      if (task.set === COLD && system.endsAt) continue;
      if (done.some((result) => result.task === task.name && result.system === system.name)) continue;
      const result = await attempt(system, task, {
        recorder,
        home: resolve(options.dir, "home"),
        transcript: join(folder, `${task.name}.${system.name}.txt`),
        limitSeconds: task.set === COLD ? undefined : options.limit,
        interrupt: interrupt.signal,
      });
      if (result.ended === "interrupted") break;
      appendFileSync(file, `${JSON.stringify({ set: task.set, ...result })}\n`);
      const { success, ended, seconds, calls, read, written } = result;
      console.log(
        `${success ? "pass" : "FAIL"} ${task.name}, ${system.name}: ended ${ended} in ${seconds} s, ${calls} calls, read ${read}, wrote ${written}`,
      );
    }
  }
  recorder.close();
}

if (options.list)
  for (const { name, steps, prompt } of tasksCalled(taskNames)) console.log(`${name} (${steps}): ${prompt}`);
else if (options.report)
  console.log(
    report(
      results().filter(
        ({ system }) => program.getOptionValueSource("systems") === "default" || systemNames.includes(system),
      ),
    ),
  );
else await run();
