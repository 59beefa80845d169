import { expect, onTestFinished } from "vitest";
import { startFakeLine } from "./line.ts";
import { startWorld } from "./world.ts";

export type LineWorld = Awaited<ReturnType<typeof startLineWorld>>;

/** A world with LINE paired, and without Telegram unless `withTelegram`. A refusal or a link preview fails the test. */
export async function startLineWorld(options: Parameters<typeof startWorld>[0] & { withTelegram?: boolean } = {}) {
  const line = await startFakeLine();
  onTestFinished(async () => {
    await line.close();
    expect([line.refusals, line.previewed]).toEqual([[], []]);
  });
  const noTelegram = options.withTelegram ? {} : { TELEGRAM_BOT_TOKEN: undefined, TELEGRAM_OWNER_ID: undefined };
  const world = await startWorld({ ...options, env: { ...noTelegram, ...line.env, ...options.env } });
  if (!options.process && !options.realClock) line.now = world.clock.now;
  return Object.assign(world, { line });
}
