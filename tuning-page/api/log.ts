import { open } from "node:fs/promises";
import * as z from "zod";
import { codeOf } from "../../core/errors.ts";
import type { PageParts } from "../parts.ts";
import type { LogEntry, LogPage } from "../shapes.ts";
import type { Routes } from "./route.ts";

const MOST_BYTES = 128 * 1024;
const NEWLINE = 0x0a;
const Asked = z.object({ cursor: z.string().default("") });
const Entry = z.looseObject({ time: z.number(), level: z.number(), msg: z.string().default("") });

export function logRoutes({ core }: PageParts): Routes {
  return { "get /log": ({ input }) => tail(core.paths.log, Asked.parse(input).cursor) };
}

/** The whole lines after the cursor. It names the file as well as the place, since a full log is swapped for a new one. */
async function tail(path: string, cursor: string): Promise<LogPage> {
  const file = await open(path).catch((error: unknown) => {
    if (codeOf(error) !== "ENOENT") throw error;
  });
  if (!file) return { entries: [], cursor: "" };
  try {
    const { ino, size } = await file.stat();
    const [inode, place = 0] = cursor.split(":").map(Number);
    const from = Math.max(inode === ino && place <= size ? Math.floor(place) : 0, size - MOST_BYTES, 0);
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(size - from), position: from });
    const end = buffer.subarray(0, bytesRead).lastIndexOf(NEWLINE) + 1;
    return { entries: buffer.toString("utf8", 0, end).split("\n").flatMap(entryOf), cursor: `${ino}:${from + end}` };
  } finally {
    await file.close();
  }
}

function entryOf(line: string): LogEntry[] {
  try {
    const { time, level, msg, ...rest } = Entry.parse(JSON.parse(line));
    return [{ at: time, level, message: msg, details: Object.keys(rest).length > 0 ? JSON.stringify(rest) : "" }];
  } catch {
    // The first line read may be only the end of one.
    return [];
  }
}
