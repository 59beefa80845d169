import { expect, test } from "vitest";
import { Facts } from "../../secretary/memory/facts.ts";
import { Timers } from "../../secretary/timers/timers.ts";
import { startWorld, until, type World } from "../../tests/fakes/world.ts";

const { LOCAL_BASE_URL } = process.env;
const PATIENCE_MS = 1_200_000;

/** The clock stands at Monday 17:00 in Taipei until a test moves it, so a slow model is no nearer to its timer. */
const start = () => startWorld({ env: { LOCAL_BASE_URL, LEGWORK_TZ: "Asia/Taipei" } });

/** Says it, waits for the turn and any job to end, and gives all that came back. */
async function say({ telegram, app }: World, words: string): Promise<string> {
  const ended = () => app.core.db.get<{ id: number }>("SELECT max(id) AS id FROM said WHERE speaker = 'legwork'")?.id;
  const [sent, before] = [telegram.messages.length, ended()];
  telegram.say(words);
  await until(() => ended() !== before && app.jobs.active().length === 0, PATIENCE_MS);
  // A chat's messages arrive in order, so once this has, the answer has too.
  telegram.say("/help");
  await telegram.next("/timers");
  const replies = telegram.messages.slice(sent, -1).map(({ text }) => text);
  console.log([`> ${words}`, ...replies].join("\n"));
  return replies.join("\n");
}

test.skipIf(!LOCAL_BASE_URL)("remind me in two minutes to stretch", async () => {
  const world = await start();
  await say(world, "remind me in two minutes to stretch");
  expect(new Timers(world.app.core).pending()).toMatchObject([
    { kind: "reminder", cron: null, at: world.clock.now() + 120_000 },
  ]);
  await world.clock.advance(120_000);
  await world.telegram.next(/^⏰.*stretch/i);
});

test.skipIf(!LOCAL_BASE_URL)("每天早上八點提醒我吃藥", async () => {
  const world = await start();
  expect(await say(world, "每天早上八點提醒我吃藥")).toContain("每天 08:00");
  expect(new Timers(world.app.core).pending()).toMatchObject([
    { kind: "reminder", at: Date.parse("2027-01-05T08:00+08:00"), text: expect.stringMatching(/[藥药]/) },
  ]);
});

test.skipIf(!LOCAL_BASE_URL)("what is my bike lock code? after /new", async () => {
  const world = await start();
  await say(world, "Remember that my bike lock code is 4711.");
  expect(new Facts(world.app.core).newest(9)).toMatchObject([{ text: expect.stringContaining("4711") }]);
  const sent = world.telegram.messages.length;
  world.telegram.say("/new");
  await world.telegram.until(() => world.telegram.messages.length > sent);
  expect(await say(world, "what is my bike lock code?")).toContain("4711");
});
