import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { median, percentile } from "../bench/figure.ts";
import { unsettled } from "./audit.ts";
import type { Errand, Script } from "./errand.ts";
import { megabytes } from "./findings.ts";
import { damageIn, rowsIn } from "./kills.ts";
import type { Chat } from "./owner.ts";
import { type Rig, type Storm, withRig } from "./rig.ts";
import { shell } from "./traffic.ts";

const DAY_MS = 86_400_000;
const CHATS: Chat[] = ["line", 1, 2, 3, 4];
/** The run is cut into sittings, and the service's calendar moves on between them, so that a year goes by. */
const MESSAGES_A_SITTING = 500;
const DAYS = 365;

/** Each job changes a file, which makes a checkpoint, and has an output long enough to be saved. */
const job = (tag: string): Script => ({
  steps: [
    shell(`echo ${tag} > latest.txt; seq 1 3000`),
    {
      name: "write_file",
      args: { path: `notes/${Number.parseInt(tag.slice(1), 10) % 50}.txt`, content: tag, append: true },
    },
  ],
});
const lookUp = (): Script => ({ calls: [{ name: "read_file", args: { path: "a.txt" } }] });

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => ({ path: join(folder, name), stats: statSync(join(folder, name), { throwIfNoEntry: false }) }))
    .flatMap(({ path, stats }) => (stats?.isFile() ? { path, stats } : []));
const bytesIn = (folder: string) => filesIn(folder).reduce((sum, { stats }) => sum + stats.size, 0);

async function sitting(rig: Rig, messages: number, jobs: number): Promise<Errand[]> {
  const { owner } = rig;
  const errands: Errand[] = [];
  const talk = async (chat: Chat) => {
    while (errands.length < messages) {
      const at = errands.length;
      const isJob = Math.floor(((at + 1) * jobs) / messages) > Math.floor((at * jobs) / messages);
      const errand = isJob
        ? owner.ask(chat, "job", job)
        : at % 20 === 7
          ? owner.ask(chat, "look-up", lookUp)
          : owner.ask(chat);
      errands.push(errand);
      await owner.settled(errand);
    }
  };
  await rig.awaited(Promise.all(CHATS.map(talk)));
  await rig.quiet();
  owner.errands.clear();
  owner.heard.length = 0;
  rig.telegram.forget();
  rig.line.forget();
  return errands;
}

export const soak = (storm: Storm) =>
  withRig(storm, async (rig) => {
    const { findings } = storm;
    const { service, home } = rig;
    const database = join(home, "legwork.db");
    const sittings = Math.ceil(storm.messages / 10 / MESSAGES_A_SITTING);
    const share = (all: number, at: number) =>
      Math.floor((all * (at + 1)) / sittings / 10) - Math.floor((all * at) / sittings / 10);
    const lost: string[] = [];
    const tenths = [];
    await rig.start();

    for (let tenth = 0; tenth < 10 && lost.length === 0; tenth++) {
      const cpuBefore = await service.cpuMs();
      const latencies: number[] = [];
      for (let at = tenth * sittings; at < (tenth + 1) * sittings && lost.length === 0; at++) {
        await service.jump((DAYS * DAY_MS) / sittings / 10);
        const errands = await sitting(rig, share(storm.messages, at), share(storm.jobs, at));
        lost.push(...unsettled(errands));
        latencies.push(...errands.flatMap(({ kind, tookMs }) => (kind === "chat" ? (tookMs ?? []) : [])));
      }
      const cpu = ((await service.cpuMs()) - cpuBefore) / (storm.messages / 10);
      tenths.push({
        ...(await service.vitals()),
        cpu,
        p50: median(latencies),
        p95: percentile(latencies, 0.95),
        handles: service.handles(),
        children: service.offspring().length,
        logs: bytesIn(join(home, "logs")),
        outputs: filesIn(join(home, "outputs")).length,
        checkpoints: rowsIn(database, "undo_checkpoints"),
        calls: rowsIn(database, "model_calls"),
        journal: rowsIn(database, "journal"),
        database: statSync(database).size,
        rest:
          bytesIn(home) -
          ["logs", "outputs"].reduce((sum, name) => sum + bytesIn(join(home, name)), 0) -
          filesIn(home)
            .filter(({ path }) => path.startsWith(database))
            .reduce((sum, { stats }) => sum + stats.size, 0),
      });
      if (!storm.short)
        console.error(
          `Tenth ${tenth + 1}: ${JSON.stringify(tenths.at(-1), (_, value) => (typeof value === "number" ? Number(value.toFixed(1)) : value))}`,
        );
    }

    findings.none(`Unanswered, of ${storm.messages} messages and ${storm.jobs} jobs over a simulated year`, lost);
    findings.none("Crashes, stray errors and malformed requests", rig.mishaps());
    if (lost.length > 0) return;
    // The first tenth is the code warming up and the chats filling their windows.
    const [early, middle, late] = [tenths[1]!, tenths[4]!, tenths[9]!];
    type Name = keyof typeof early;
    const both = (name: Name, show = (value: number) => value.toFixed(0)) =>
      `${show(early[name])} → ${show(late[name])}`;
    const flat = (measure: string, name: Name, most: number, show?: (value: number) => string) =>
      findings.bound(`${measure}, second tenth → last`, both(name, show), late[name] <= most);

    flat("Heap after collection, MB", "heap", early.heap * 1.15 + 6e6, megabytes);
    flat("Open files and sockets", "handles", early.handles + 25);
    flat("Pending timers", "timers", early.timers + 25);
    flat("Child processes", "children", early.children + 8);
    // A short run is all warm-up, and too brief for these to mean anything.
    if (!storm.short) {
      flat("Resident memory, MB", "rss", early.rss * 1.25, megabytes);
      flat("CPU per message with its share of jobs, ms", "cpu", early.cpu * 1.5, (value) => value.toFixed(1));
      findings.figure("Reply time with five chats at once, p50 and p95 in ms", `${both("p50")}, ${both("p95")}`);
    }
    const kept = (measure: string, name: Name, most: number, show: (value: number) => string = String) => {
      const peak = Math.max(...tenths.map((each) => each[name]));
      findings.bound(`${measure}, halfway → at the end`, `${show(middle[name])} → ${show(late[name])}`, peak <= most);
    };
    const jobsIn = (days: number) => storm.jobs * (days / DAYS + 0.2 / sittings);
    kept("Logs, MB", "logs", 10.1e6, megabytes);
    kept("Saved outputs", "outputs", jobsIn(8) + 1);
    kept("Checkpoints", "checkpoints", 20 + 2 * CHATS.length);
    kept("Model call records", "calls", 100_000);
    kept("Journalled tool calls", "journal", jobsIn(91) * (4 + storm.messages / 20 / storm.jobs) * 1.1);
    kept("Other files in the data folder, MB", "rest", 5e6, megabytes);
    findings.figure(
      "Database, MB, halfway → at the end",
      `${megabytes(middle.database)} → ${megabytes(late.database)}`,
    );
    await service.end("SIGTERM");
    findings.none("Database damage", damageIn(database));
  });
