import { readFileSync } from "node:fs";
import { parse } from "dotenv";
import writeFileAtomic from "write-file-atomic";
import { codeOf } from "../errors.ts";

export function readEnvText(path: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return "";
    throw error;
  }
}

/** The line that reads back as exactly `value`, or undefined when no quoting gives that. */
export function envLine(name: string, value: string): string | undefined {
  if (/[\r\n]/.test(value)) return undefined;
  const quotes = /^[\w@%+=:,./~-]*$/.test(value) ? [""] : ["'", '"', "`"];
  return quotes.map((quote) => `${name}=${quote}${value}${quote}`).find((line) => parse(line)[name] === value);
}

/** Replaces, adds or (for undefined) removes the named lines, keeping all others, and the old file as a backup. */
export function patchEnvFile(path: string, lines: ReadonlyMap<string, string | undefined>): void {
  const before = readEnvText(path);
  const unplaced = new Map(lines);
  const kept = (before ? before.replace(/\r?\n$/, "").split(/\r?\n/) : []).flatMap((line) => {
    const name = Object.keys(parse(line))[0]?.toUpperCase();
    if (name === undefined || !lines.has(name)) return line;
    const replacement = unplaced.get(name);
    unplaced.delete(name);
    return replacement ?? [];
  });
  const lineEnd = before.includes("\r\n") ? "\r\n" : "\n";
  const after = [...kept, ...unplaced.values()].flatMap((line) => (line === undefined ? [] : line + lineEnd)).join("");
  if (after === before) return;
  if (before) writeFileAtomic.sync(`${path}.bak`, before, { mode: 0o600 });
  writeFileAtomic.sync(path, after, { mode: 0o600 });
}
