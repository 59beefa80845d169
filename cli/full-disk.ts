// Every promise rests on storing first, so on a full disk the service does nothing at all. It stops as a kill would
// have stopped it, waits for room, and recovers in the one way that it always does.
import { statfsSync } from "node:fs";
import { TERMINAL_CHAT } from "../bridge/channels/terminal/chats.ts";
import { sleep } from "../core/clock.ts";
import type { Core } from "../core/core.ts";
import { codeOf } from "../core/errors.ts";
import { localStamp, SECOND_MS } from "../core/time.ts";
import { diskLines } from "../core/wording/disk.ts";
import type { App } from "./app.ts";

const LOOK_EVERY_MS = 5 * SECOND_MS;
/** Enough that the service does not stop again with its first few writes. */
const ROOM_BYTES = 16_000_000;

function hasRoom({ paths }: Core): boolean {
  const { bavail, bsize } = statfsSync(paths.home);
  return bavail * bsize >= ROOM_BYTES;
}

/** Closes an app whose disk is full, and starts another once there is room. Undefined when told to stop first. */
export async function outlastFullDisk(full: App, startAnew: () => Promise<App>, stop: AbortSignal) {
  const { core } = full;
  const since = localStamp(core.clock.now(), core.settings.zone);
  // A part that cannot store its last words fails to close. The others close all the same.
  await full.close().catch(() => {});

  for (;;) {
    await sleep(core.clock, LOOK_EVERY_MS, stop);
    if (stop.aborted) return undefined;
    if (!hasRoom(core)) continue;
    let app: App | undefined;
    try {
      app = await startAnew();
      const chat = app.people.ownerChat("telegram") ?? app.people.ownerChat("line") ?? TERMINAL_CHAT;
      app.notify({ chat, kind: "info", text: diskLines.wasFull(since)[app.chats.langOf(chat)] });
      return app;
    } catch (error) {
      if (!/^(?:SQLITE_FULL|SQLITE_IOERR|ENOSPC)/.test(codeOf(error) ?? "")) throw error;
      if (app) return app;
    }
  }
}
