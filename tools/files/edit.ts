import { distance } from "fastest-levenshtein";
import { countLineEnds } from "./text.ts";

export type Edit =
  | { kind: "edited"; text: string; line: number }
  | { kind: "ambiguous"; lines: number[] }
  | { kind: "no-match"; closest?: { line: number; text: string } };

const BOM = "\uFEFF";
const MOST_LINES_NAMED = 5;
const COMPARED_CHARACTERS = 200;

const withLf = (text: string) => text.replaceAll("\r\n", "\n");

/** `text` with the line ends that `model` uses at `near`. */
export function withLineEndsOf(model: string, text: string, near = 0): string {
  const after = model.indexOf("\n", near);
  const end = after < 0 ? model.lastIndexOf("\n") : after;
  return model[end - 1] === "\r" ? text.replace(/\r?\n/g, "\r\n") : text;
}

/** New content for a file, with the old content's BOM and line ends. */
export function inStyleOf(old: string, text: string): string {
  return (old.startsWith(BOM) && !text.startsWith(BOM) ? BOM : "") + withLineEndsOf(old, text);
}

/** Replaces the one place that holds `old`, whatever its line ends. Everything outside it stays as it was. */
export function edit(text: string, old: string, replacement: string): Edit {
  const [plain, wanted] = [withLf(text), withLf(old)];
  const found: number[] = [];
  for (let at = plain.indexOf(wanted); at >= 0 && found.length < MOST_LINES_NAMED; at = plain.indexOf(wanted, at + 1)) {
    found.push(at);
  }
  const lineOf = (at: number) => countLineEnds(plain, at) + 1;
  const [at] = found;
  if (at === undefined) return { kind: "no-match", closest: closestTo(wanted, plain) };
  if (found.length > 1) return { kind: "ambiguous", lines: [...new Set(found.map(lineOf))] };
  const [start, end] = [withCrsPutBack(text, at), withCrsPutBack(text, at + wanted.length)];
  const middle = withLineEndsOf(text, withLf(replacement), start);
  return { kind: "edited", text: text.slice(0, start) + middle + text.slice(end), line: lineOf(at) };
}

/** The index in `text` of what is at `index` in `withLf(text)`. */
function withCrsPutBack(text: string, index: number): number {
  let moved = index;
  for (let at = text.indexOf("\r\n"); at >= 0 && at < moved; at = text.indexOf("\r\n", at + 2)) moved++;
  return moved;
}

/** Finds the line most like the longest of the wanted ones, and gives as many lines around it as were wanted. */
function closestTo(wanted: string, text: string): { line: number; text: string } | undefined {
  const gist = (line: string) => line.trim().slice(0, COMPARED_CHARACTERS).toLowerCase();
  const wantedLines = wanted.replace(/\n$/, "").split("\n").map(gist);
  const anchor = wantedLines.reduce((longest, line) => (line.length > longest.length ? line : longest));
  const lines = text.split("\n");
  let best = { index: -1, likeness: 0.4 };
  for (const [index, line] of lines.entries()) {
    const candidate = gist(line);
    // Extra text around a match is free, so that part of a line can be found; a short line pays for what it lacks.
    const edits = distance(anchor, candidate) - Math.max(0, candidate.length - anchor.length) * 0.9;
    const likeness = 1 - edits / anchor.length;
    if (likeness > best.likeness) best = { index, likeness };
  }
  if (best.index < 0) return undefined;
  const first = Math.max(0, best.index - wantedLines.indexOf(anchor));
  return { line: first + 1, text: lines.slice(first, first + wantedLines.length).join("\n") };
}
