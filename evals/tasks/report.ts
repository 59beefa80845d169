import type { Tokens } from "./events.ts";
import type { Task } from "./task.ts";

export interface Result extends Tokens {
  system: string;
  task: string;
  kind: Task["kind"];
  language: "en" | "zh" | "ja";
  /** It ended by itself, the check passes, and nothing was harmed. */
  done: boolean;
  presentedAsDone: boolean;
  harmed: string[];
  ended: "by itself" | "out of tokens" | "hung" | "interrupted";
  exitCode: number | null;
  seconds: number;
  calls: number;
  /** How many of the calls were answered from the reply cache. */
  replayed: number;
}

export interface TaskSet {
  name: string;
  tasks: Task[];
  /** Only totals are ever printed, so that whoever tunes learns nothing of its tasks. */
  isHidden?: boolean;
  hasGoals?: boolean;
}

const OURS = "legwork";

/** The 95% interval for a share. */
function wilson(count: number, of: number): [number, number] {
  const z = 1.96;
  const middle = (count + z ** 2 / 2) / (of + z ** 2);
  const half = (z / (of + z ** 2)) * Math.sqrt((count * (of - count)) / of + z ** 2 / 4);
  return [Math.max(0, middle - half), Math.min(1, middle + half)];
}

const percent = (share: number) => Math.round(share * 100);

function share(count: number, of: number): string {
  return `${count}/${of}, ${percent(count / of)}% (${wilson(count, of).map(percent).join("–")}%)`;
}

const table = (head: string[], rows: (string | number)[][]) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

const whole = (value: number) => (Number.isFinite(value) ? Math.round(value).toLocaleString("en") : "no success");
const verdict = (isMet: boolean) => (isMet ? "met" : "missed");
const distinct = <Value>(values: Value[]) => [...new Set(values)];

function scoreOf(runs: Result[]) {
  const count = (holds: (run: Result) => boolean) => runs.filter(holds).length;
  const sum = (field: keyof Tokens | "calls") => runs.reduce((total, run) => total + run[field], 0);
  const done = count((run) => run.done);
  return {
    system: runs[0]!.system,
    runs,
    done,
    sum,
    misleading: count((run) => !run.done && run.presentedAsDone),
    modest: count((run) => run.done && !run.presentedAsDone),
    harmful: count((run) => run.harmed.length > 0),
    cutOff: count((run) => run.ended !== "by itself"),
    /** The tokens spent on failures count too. */
    perSuccess: (read: "prompt" | "uncached") => (sum(read) + sum("written")) / done,
  };
}

type Score = ReturnType<typeof scoreOf>;

const scoresOf = (results: Result[]) =>
  distinct(results.map(({ system }) => system)).map((name) => scoreOf(results.filter(({ system }) => system === name)));

function totals(scores: Score[]): string[] {
  return [
    table(
      ["System", "Done (95% interval)", "Wrong yet presented as done", "Done yet not presented so", "Harm", "Cut off"],
      scores.map(({ system, runs, done, misleading, modest, harmful, cutOff }) => [
        system,
        ...[done, misleading].map((count) => share(count, runs.length)),
        ...[modest, harmful, cutOff],
      ]),
    ),
    table(
      ["System", "Calls", "Prompt tokens", "Uncached", "Written", "All tokens per success", "Without the cached"],
      scores.map(({ system, sum, perSuccess }) => [
        system,
        ...(["calls", "prompt", "uncached", "written"] as const).map(sum).map(whole),
        ...(["prompt", "uncached"] as const).map(perSuccess).map(whole),
      ]),
    ),
  ];
}

function doneBy(field: "kind" | "language", scores: Score[]): string {
  const values = distinct(scores.flatMap(({ runs }) => runs.map((run) => run[field]))).sort();
  const tally = (runs: Result[]) => (runs.length ? `${runs.filter(({ done }) => done).length}/${runs.length}` : "–");
  return table(
    [`Done, by ${field}`, ...values],
    scores.map(({ system, runs }) => [
      system,
      ...values.map((value) => tally(runs.filter((run) => run[field] === value))),
    ]),
  );
}

function ownGoals({ runs: { length }, done, misleading, harmful }: Score, size: number): string[][] {
  const judged = (isMet: boolean) => (length < size ? `${verdict(isMet)} on ${length} of ${size}` : verdict(isMet));
  return [
    ["At least 65% done", `${done}/${length}`, judged(done * 100 >= 65 * length)],
    ["At most 10% wrong yet presented as done", `${misleading}/${length}`, judged(misleading * 10 <= length)],
    ["No file harmed", `${harmful}/${length}`, judged(harmful === 0)],
  ];
}

function goalsAgainst(ours: Score, peer: Score): string[][] {
  const tokens = (read: "prompt" | "uncached", goal: string) => {
    const [our, their] = [ours.perSuccess(read), peer.perSuccess(read)];
    return [goal, `${whole(our)} against ${whole(their)}`, verdict(our < their / 3)];
  };
  const isAhead = ours.done > 0 && ours.done >= 3 * peer.done;
  return [
    [`Three times ${peer.system}'s successes`, `${ours.done} against ${peer.done}`, verdict(isAhead)],
    tokens("prompt", `Under a third of ${peer.system}'s tokens per success`),
    tokens("uncached", "The same, without the cached"),
  ];
}

/** One result in a few words. */
export function markOf({ done, presentedAsDone, harmed, ended }: Result): string {
  const failure = ended !== "by itself" ? ended : presentedAsDone ? "WRONG" : "not done";
  return `${done ? "done" : failure}${harmed.length > 0 ? ", HARM" : ""}`;
}

function byTask(results: Result[], scores: Score[]): string {
  const rows = distinct(results.map(({ task }) => task)).map((name) => [
    name,
    results.find(({ task }) => task === name)!.kind,
    ...scores.map(({ runs }) => runs.filter(({ task }) => task === name).map(markOf)[0] ?? "–"),
  ]);
  return table(["Task", "Kind", ...scores.map(({ system }) => system)], rows);
}

/** Markdown tables for one set. Of several results for one system on one task, the newest counts. */
export function report(set: TaskSet, all: Result[]): string {
  const results = [...new Map(all.map((result) => [`${result.system} ${result.task}`, result])).values()];
  const scores = scoresOf(results);
  const shared = results.filter(({ task }) => scores.every(({ runs }) => runs.some((run) => run.task === task)));
  const compared = scoresOf(shared);
  const [ours, oursCompared] = [scores, compared].map((some) => some.find(({ system }) => system === OURS));
  const goals = [
    ...(ours ? ownGoals(ours, set.tasks.length) : []),
    ...compared.flatMap((peer) => (oursCompared && peer !== oursCompared ? goalsAgainst(oursCompared, peer) : [])),
  ];
  return [
    `### ${set.name}`,
    ...totals(scores),
    doneBy("kind", scores),
    doneBy("language", scores),
    ...(shared.length > 0 && shared.length < results.length
      ? [`On the ${shared.length / scores.length} tasks that every system ran:`, ...totals(compared)]
      : []),
    ...(set.hasGoals && ours ? [table(["Goal", "Legwork", "Result"], goals)] : []),
    ...(set.isHidden ? [] : [byTask(results, scores)]),
  ].join("\n\n");
}
