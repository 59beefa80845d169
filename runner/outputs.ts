import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Core } from "../core/core.ts";
import { headOf, tailOf } from "../core/tokens.ts";
import type { ToolDone } from "./tool.ts";

const NOTE_TOKENS = 70;
const KEPT_BYTES = 1_000_000_000;

/** Text that fits `room`: whole, or its head and tail with a note of where to page through the rest. */
export function clip(core: Core, text: string, room: number, saved?: ToolDone["saved"]): string {
  if (!saved && headOf(text, room).length === text.length) return text;
  const share = Math.max(room - NOTE_TOKENS, 20);
  const head = headOf(text, share * 0.65).replace(/\n[^\n]{0,200}$/, "");
  const tail = tailOf(text.slice(head.length), share * 0.35).replace(/^[^\n]{0,200}\n/, "");
  const missing = (saved?.bytes ?? Buffer.byteLength(text)) - Buffer.byteLength(head + tail);
  const path = saved?.path ?? save(core, text);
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

/** Deletes saved outputs that are older than `ageMs`, and the oldest of the rest past a gigabyte. */
export async function pruneOutputs(core: Core, ageMs: number): Promise<void> {
  const paths = (await readdir(core.paths.outputs)).map((name) => join(core.paths.outputs, name));
  const files = await Promise.all(paths.map(async (path) => ({ path, stats: await stat(path) })));
  files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
  const newest = files[0]?.stats.mtimeMs ?? 0;
  let bytes = 0;
  for (const { path, stats } of files) {
    if (bytes > KEPT_BYTES || newest - stats.mtimeMs > ageMs) await rm(path, { force: true, recursive: true });
    bytes += stats.size;
  }
}
