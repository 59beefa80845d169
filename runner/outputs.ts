import { randomBytes } from "node:crypto";
import { lstatSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Core } from "../core/core.ts";
import { headOf, tailOf } from "../core/tokens.ts";
import type { ToolDone } from "./tool.ts";

const NOTE_TOKENS = 70;
const KEPT_BYTES = 1_000_000_000;
const KEPT_OUTPUTS = 500;
/** Adding up the sizes takes a while, so it waits for an output this large, or for a hundred more. */
const LARGE_BYTES = 256_000;
const MOST_OUTPUTS = KEPT_OUTPUTS + 100;

/** Text that fits `room`: whole, or its head and tail with a note of where to page through the rest. */
export function clip(core: Core, text: string, room: number, saved?: ToolDone["saved"]): string {
  if (!saved && headOf(text, room).length === text.length) return text;
  const share = Math.max(room - NOTE_TOKENS, 20);
  const head = headOf(text, share * 0.65).replace(/\n[^\n]{0,200}$/, "");
  const tail = tailOf(text.slice(head.length), share * 0.35).replace(/^[^\n]{0,200}\n/, "");
  const bytes = saved?.bytes ?? Buffer.byteLength(text);
  const missing = bytes - Buffer.byteLength(head + tail);
  const path = saved?.path ?? save(core, text);
  if (path) makeRoom(core, bytes);
  const rest = path ? `: read_file ${JSON.stringify({ path, offset: head.split("\n").length })}` : "";
  return `${head}\n[${missing} bytes left out${rest}]\n${tail}`;
}

function save(core: Core, text: string): string | undefined {
  const path = join(core.paths.outputs, `${randomBytes(4).toString("hex")}.txt`);
  try {
    writeFileSync(path, text, { mode: 0o600 });
    return path;
  } catch (error) {
    core.log.warn({ err: error }, `A long output could not be saved in ${core.paths.outputs}. Is the disk full?`);
    return undefined;
  }
}

function makeRoom(core: Core, addedBytes: number): void {
  try {
    if (addedBytes >= LARGE_BYTES || readdirSync(core.paths.outputs).length > MOST_OUTPUTS) dropOldest(core);
  } catch (error) {
    core.log.info({ err: error }, "outputs not pruned");
  }
}

/** Deletes the saved outputs that are older than `ageMs`, and the oldest of the rest past their count and size. */
export const pruneOutputs = async (core: Core, ageMs: number) => dropOldest(core, ageMs);

function dropOldest({ paths }: Core, ageMs = Number.POSITIVE_INFINITY): void {
  const files = readdirSync(paths.outputs)
    .map((name) => join(paths.outputs, name))
    .map((path) => ({ path, stats: lstatSync(path) }))
    .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
  let bytes = 0;
  for (const [rank, { path, stats }] of files.entries()) {
    bytes += stats.size;
    // A file's time is the system's, whatever the core's clock says.
    const isOld = Date.now() - stats.mtimeMs > ageMs;
    if (isOld || rank >= KEPT_OUTPUTS || (rank > 0 && bytes > KEPT_BYTES))
      rmSync(path, { force: true, recursive: true });
  }
}
