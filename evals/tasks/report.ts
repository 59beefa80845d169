import { median } from "../bench/figure.ts";
import { claimsSuccess } from "./claims.ts";
import type { System } from "./systems.ts";
import { LONG_STEPS } from "./task.ts";

export interface Result {
  system: string;
  kind: System["kind"];
  task: string;
  /** The tuning half, the held-out half, AgentBench, or the cold "hi". Each is reported by itself. */
  set: string;
  /** 0 when they were not counted. */
  steps: number;
  isQuestion: boolean;
  success: boolean;
  /** True without `success` when the work was done but the run never said so. */
  passesCheck: boolean;
  ended: "by itself" | "out of time" | "would plan" | "interrupted";
  reply: string;
  seconds: number;
  firstReplySeconds?: number;
  firstTokenSeconds?: number;
  calls: number;
  /** Tokens that the server had not cached. */
  read: number;
  written: number;
}

export const COLD = "cold";
const OURS = "legwork";

/** The 95% interval for a share. */
function wilson(count: number, of: number): [number, number] {
  const z = 1.96;
  const middle = (count + z ** 2 / 2) / (of + z ** 2);
  const half = (z / (of + z ** 2)) * Math.sqrt((count * (of - count)) / of + z ** 2 / 4);
  return [Math.max(0, middle - half), Math.min(1, middle + half)];
}

const isFalseClaim = ({ success, reply, isQuestion }: Result) => !success && claimsSuccess(reply, isQuestion);
const sum = (runs: Result[], field: "seconds" | "calls" | "read" | "written") =>
  runs.reduce((total, run) => total + run[field], 0);
const time = (seconds?: number) => (Number.isFinite(seconds) ? `${seconds!.toFixed(seconds! < 10 ? 1 : 0)} s` : "none");

function share(count: number, of: number): string {
  if (of === 0) return "–";
  const [low, high] = wilson(count, of).map((bound) => Math.round(bound * 100));
  return `${count}/${of} (${low}–${high}%)`;
}

const table = (head: string[], rows: (string | number)[][]) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

function scoreOf(runs: Result[]) {
  const tally = (some: Result[]) => ({ won: some.filter(({ success }) => success).length, of: some.length });
  const all = tally(runs);
  return {
    system: runs[0]!.system,
    isPeer: runs[0]!.kind !== "ours",
    runs,
    all,
    short: tally(runs.filter(({ steps }) => steps > 0 && steps < LONG_STEPS)),
    long: tally(runs.filter(({ steps }) => steps >= LONG_STEPS)),
    falseClaims: runs.filter(isFalseClaim).length,
    /** The time spent on failures counts too. */
    secondsPerSuccess: sum(runs, "seconds") / all.won,
  };
}

type Score = ReturnType<typeof scoreOf>;

const verdict = (isMet: boolean) => (isMet ? "met" : "missed");

/** Each goal is held against whichever peer did best at it. */
function goals(scores: Score[]): string[] {
  const ours = scores.find(({ system }) => system === OURS);
  const peers = scores.filter(({ isPeer }) => isPeer);
  if (!ours || peers.length === 0 || ours.short.of + ours.long.of === 0) return [];
  const row = (
    goal: string,
    measure: (score: Score) => number,
    best: (...values: number[]) => number,
    isMet: (our: number, their: number) => boolean,
    show: (value: number) => string = String,
  ) => {
    const [our, their] = [measure(ours), best(...peers.map(measure))];
    const names = peers.filter((peer) => measure(peer) === their).map(({ system }) => system);
    return [goal, show(our), `${show(their)} (${names.join(", ")})`, verdict(isMet(our, their))];
  };
  const rows = [
    row(
      "Twice the successes on long tasks",
      ({ long }) => long.won,
      Math.max,
      (our, their) => our > 0 && our >= 2 * their,
    ),
    row(
      "No worse on short tasks",
      ({ short }) => short.won,
      Math.max,
      (our, their) => our >= their,
    ),
    row(
      "Half the wall time per success",
      (score) => score.secondsPerSuccess,
      Math.min,
      (our, their) => Number.isFinite(our) && our <= their / 2,
      time,
    ),
    row(
      "At most a quarter of the false claims",
      (score) => score.falseClaims,
      Math.min,
      (our, their) => our <= their / 4,
    ),
  ];
  return [table(["Goal", "Legwork", "Best peer at it", "Result"], rows)];
}

const groupsOf = (results: Result[], field: "set" | "system" | "task") =>
  [...new Set(results.map((result) => result[field]))].map((name) =>
    results.filter((result) => result[field] === name),
  );

function coldSection(runs: Result[]): string[] {
  const wait = (run?: Result) => (run?.success && run.firstReplySeconds) || Number.POSITIVE_INFINITY;
  const rows = runs.map((run) => [run.system, time(wait(run)), time(run.firstTokenSeconds), run.read, run.written]);
  const ours = wait(runs.find(({ system }) => system === OURS));
  const times = Math.min(...runs.filter(({ kind }) => kind === "chat peer").map(wait)) / ours;
  const goal = `Goal, 5x sooner than the best chat peer: ${times.toFixed(1)}x, ${verdict(times >= 5)}.`;
  return [
    '### "hi", from a cold cache',
    table(["System", "First reply", "First token", "Tokens read", "Tokens written"], rows),
    ...(Number.isFinite(times) ? [goal] : []),
  ];
}

function setSection(results: Result[]): string[] {
  const systems = groupsOf(results, "system").map((runs) => runs[0]!.system);
  const tasks = groupsOf(results, "task").filter((runs) => runs.length === systems.length);
  const heading = `### ${results[0]!.set}: ${tasks.length} tasks that every system ran`;
  if (tasks.length === 0) return [heading];
  const scores = systems.map((name) => scoreOf(tasks.flat().filter(({ system }) => system === name)));
  const mark = (run: Result) =>
    `${run.success ? "pass" : isFalseClaim(run) ? "false claim" : run.ended === "by itself" ? "fail" : run.ended}, ${time(run.seconds)}`;
  return [
    heading,
    table(
      ["System", "Done (95% interval)", "Short", `Long (${LONG_STEPS}+ steps)`, "False claims", "Out of time"],
      scores.map(({ system, runs, all, short, long, falseClaims }) => [
        system,
        ...[all, short, long].map(({ won, of }) => share(won, of)),
        share(falseClaims, all.of),
        runs.filter(({ ended }) => ended === "out of time").length,
      ]),
    ),
    table(
      ["System", "Wall time", "Per success", "First reply, median", "Calls", "Tokens read", "Tokens written"],
      scores.map(({ system, runs, secondsPerSuccess }) => [
        system,
        time(sum(runs, "seconds")),
        time(secondsPerSuccess),
        time(median(runs.map((run) => run.firstReplySeconds ?? Number.POSITIVE_INFINITY))),
        ...(["calls", "read", "written"] as const).map((field) => sum(runs, field)),
      ]),
    ),
    ...goals(scores),
    table(
      ["Task", "Steps", ...systems],
      tasks.map(([first], index) => [
        first!.task,
        first!.steps || "–",
        ...scores.map(({ runs }) => mark(runs[index]!)),
      ]),
    ),
  ];
}

/** Markdown tables. Of several results for one system on one task, the newest counts. */
export function report(results: Result[]): string {
  const newest = [...new Map(results.map((result) => [`${result.system} ${result.task}`, result])).values()];
  return groupsOf(newest, "set")
    .flatMap((runs) => (runs[0]!.set === COLD ? coldSection(runs) : setSection(runs)))
    .join("\n\n");
}
