import { rounded } from "../figure.ts";
import type { Size } from "./inputs.ts";
import type { System } from "./systems.ts";

/** A figure, with how many samples or messages are behind it, or why there is none. */
export type Cell = { value: number; count?: number } | { failed: string };

interface Goal {
  /** `chat` is the best of the peers that have a gateway. */
  against: "chat" | "pi";
  times: number;
  /** The peers' row to compare with, where they have none of their own. */
  theirs?: string;
}

interface Row {
  label: string;
  unit: string;
  goals?: Goal[];
  higherIsBetter?: boolean;
  /** The count that the label promises. */
  count?: number;
}

const chat = (times: number, theirs?: string): Goal => ({ against: "chat", times, theirs });
const pi = (times: number): Goal => ({ against: "pi", times });

const ROWS = {
  replyMedian: { label: "Telegram, message to reply, p50", unit: "ms", goals: [chat(10)] },
  replyTail: { label: "Telegram, p95", unit: "ms", goals: [chat(10)] },
  lineMedian: { label: "LINE, message to reply, p50", unit: "ms", goals: [chat(10, "replyMedian")] },
  lineTail: { label: "LINE, p95", unit: "ms", goals: [chat(10, "replyTail")] },
  ask: { label: "`legwork ask` and `pi -p`, whole process", unit: "ms", goals: [pi(2)] },
  read: { label: "Tool round: read a 1 kB file", unit: "ms", goals: [pi(2)] },
  hugeRead: { label: "Tool round: read a 100 MB file", unit: "ms", goals: [pi(2)] },
  echo: { label: "Tool round: `echo`", unit: "ms", goals: [chat(2)] },
  openingEcho: { label: "Tool round: `echo`, as a turn's first round", unit: "ms", goals: [chat(2)] },
  firstCommand: { label: "The same, as the first command after a start", unit: "ms" },
  cat: { label: "Tool round: a command prints 1 kB", unit: "ms", goals: [chat(2)] },
  hugeCat: { label: "Tool round: a command prints 100 MB", unit: "ms", goals: [chat(2)] },
  write: { label: "Tool round: a command writes a file, as a turn's first round", unit: "ms" },
  firstWrite: { label: "The same, the first time in this workspace", unit: "ms" },
  start: { label: "Start to first poll", unit: "ms", goals: [chat(2)] },
  idleMemory: { label: "Resident memory, idle", unit: "MiB", goals: [chat(2)] },
  busyMemory: { label: "Resident memory after 1,000 messages", unit: "MiB", goals: [chat(2)], count: 1000 },
  throughput: { label: "Messages a second over 20 chats", unit: "", goals: [chat(10)], higherIsBetter: true },
  firstTokens: { label: "Tokens in the first request", unit: "", goals: [chat(5), pi(1)] },
  tools: { label: "Tools in it", unit: "", goals: [pi(3)], higherIsBetter: true },
  turnTokens: { label: "Uncached tokens per later turn", unit: "", goals: [chat(2)] },
  roundTokens: { label: "Uncached tokens per tool round", unit: "", goals: [chat(2)] },
} satisfies Record<string, Row>;

export type Measure = keyof typeof ROWS;

export interface Column {
  system: System;
  cells: Record<Size, Partial<Record<string, Cell>>>;
}

/** Two runs of the same thing differ by about this much. */
const NOISE = 1.25;
const WITH_HISTORY: Measure[] = [
  "replyMedian",
  "lineMedian",
  "ask",
  "read",
  "echo",
  "openingEcho",
  "write",
  "start",
  "throughput",
];

const figureIn = (cell: Cell | undefined) => (cell && "value" in cell ? cell.value : undefined);
const advantage = (row: Row, ours: number, theirs: number) => (row.higherIsBetter ? ours / theirs : theirs / ours);
/** Rounded down, so that a near miss does not read as the goal. */
const times = (ratio: number) => `${ratio < 1 ? Math.floor(ratio * 100) / 100 : Math.floor(ratio * 10) / 10}x`;

function markdown(head: string[], rows: string[][]): string {
  const lines = [head, ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return lines.toSpliced(1, 0, `|${"---|".repeat(head.length)}`).join("\n");
}

/** A count is shown where it was cut below Legwork's. */
function shown(cell: Cell | undefined, { unit, count }: Row, ours?: Cell): string {
  if (!cell) return "";
  if ("failed" in cell) return "failed";
  const full = count ?? (ours && "value" in ours ? ours.count : undefined);
  const cut = cell.count !== undefined && (full === undefined || cell.count < full);
  return `${rounded(cell.value).toLocaleString("en")} ${unit}`.trim() + (cut ? ` (n=${cell.count})` : "");
}

function judge(measure: string, row: Row, goal: Goal, size: Size, [ours, ...peers]: Column[]): [string, string] {
  const wanted = `${goal.times}x ${goal.against === "pi" ? "pi" : "the best chat peer"}`;
  const mine = ours?.system.name === "Legwork" ? ours.cells[size][measure] : undefined;
  if (mine && "failed" in mine) return ["", `${wanted}: **missed**`];
  const [best] = peers
    .filter(({ system }) => (goal.against === "pi" ? system.name === "pi" : system.gateway))
    .flatMap(({ system, cells }) => {
      const theirs = figureIn(cells[size][goal.theirs ?? measure]);
      return mine && theirs !== undefined ? { name: system.name, ratio: advantage(row, mine.value, theirs) } : [];
    })
    .sort((a, b) => a.ratio - b.ratio);
  if (!best) return ["", `${wanted}: not compared`];
  const ratio = `${times(best.ratio)} ${best.name}${goal.theirs ? " on Telegram" : ""}`;
  return [ratio, `${wanted}: ${best.ratio >= goal.times ? "met" : "**missed**"}`];
}

export function comparison(size: Size, columns: Column[]): string {
  const rows = Object.entries<Row>(ROWS)
    .filter(([measure]) => columns.some(({ cells }) => cells[size][measure]))
    .map(([measure, row]) => {
      const verdicts = (row.goals ?? []).map((goal) => judge(measure, row, goal, size, columns));
      const fullest = columns[0]!.cells[size][measure];
      const figures = columns.map(({ cells }) => shown(cells[size][measure], row, fullest));
      const joined = (part: 0 | 1) => verdicts.flatMap((verdict) => verdict[part] || []).join("; ");
      return [row.label, ...figures, joined(0), joined(1)];
    });
  const names = columns.map(({ system }) => `${system.name} ${system.version()}`);
  return markdown(["Measure", ...names, "Legwork is better by", "Goal"], rows);
}

/** Legwork against itself. */
export function growth({ cells }: Column): string {
  const rows = WITH_HISTORY.flatMap((measure) => {
    const row: Row = ROWS[measure];
    const [small, large] = [cells.small[measure], cells.large[measure]];
    const [before, after] = [figureIn(small), figureIn(large)];
    if (before === undefined || after === undefined) return [];
    const slower = advantage(row, before, after);
    const verdict = `under ${NOISE}x: ${slower < NOISE ? "met" : "**missed**"}`;
    return [[row.label, shown(small, row, small), shown(large, row, large), `${slower.toFixed(2)}x`, verdict]];
  });
  return markdown(["Measure", "Small", "Large", "Slower by", "Goal"], rows);
}
