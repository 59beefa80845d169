import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A reply as the server sent it. Its token counts are in its lines. */
export interface KeptReply {
  contentType: string;
  lines: string[];
  /** False when the client hung up before the end. */
  isWhole: boolean;
}

const TIME_NOTE = /\(Now: \w{3} \d{4}-\d\d-\d\d \d\d:\d\d\)/g;

export const hashOf = (...parts: unknown[]) => createHash("sha256").update(JSON.stringify(parts)).digest("hex");

/** A request without what differs from run to run and decides nothing: the ids of calls and, mostly, the time. */
export function essenceOf(body: object, timeMatters: boolean): string {
  const isCallId = (key: string, value: unknown) => /^(tool_call_)?id$/.test(key) && typeof value === "string";
  const json = JSON.stringify(body, (key, value) => (isCallId(key, value) ? undefined : value));
  return timeMatters ? json : json.replace(TIME_NOTE, "(Now)");
}

/** Replies on disk, one a file. Workers and runs may share the folder. */
export class ReplyCache {
  constructor(private readonly folder: string) {
    mkdirSync(folder, { recursive: true });
  }

  get(key: string): KeptReply | undefined {
    const file = join(this.folder, `${key}.json`);
    return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
  }

  set(key: string, reply: KeptReply) {
    const partial = join(this.folder, `${randomUUID()}.partial`);
    writeFileSync(partial, JSON.stringify(reply));
    renameSync(partial, join(this.folder, `${key}.json`));
  }
}
