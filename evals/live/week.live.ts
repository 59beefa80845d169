import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startWorld, until } from "../../tests/fakes/world.ts";
import { converse } from "./live.ts";

const { LOCAL_BASE_URL, LOCAL_MODEL } = process.env;
const HOUR_MS = 3_600_000;

const FILES = {
  "notes.txt": "The plumber comes on Thursday at 10.\n",
  "shopping.txt": "雞蛋\n牛奶\n",
  "scan.txt": "Lease, 2027\n",
  "~/Documents/wifi.txt": "network: home\n",
};

/** A new owner's first week, to be read as well as run. The clock starts on Monday at 17:00 in Taipei. */
test.skipIf(!LOCAL_BASE_URL)("a first week, in English and in Chinese", async () => {
  const world = await startWorld({ files: FILES, env: { LOCAL_BASE_URL, LOCAL_MODEL, LEGWORK_TZ: "Asia/Taipei" } });
  const { telegram, clock, app } = world;
  const chat = converse(world);
  const isBusy = () =>
    app.core.db.get(
      `SELECT 1 FROM turns WHERE turn ->> 'state' != 'waiting'
       UNION SELECT 1 FROM jobs WHERE body ->> '$.state.kind' IN ('working', 'pausing')`,
    );
  /** Everything that Legwork says from doing `act` until it is idle again. */
  const after = async (act: () => unknown, isAnswered = true) => {
    const sent = telegram.messages.length;
    await act();
    await chat.until(() => (telegram.messages.length > sent || !isAnswered) && !isBusy());
    return telegram.messages
      .slice(sent)
      .map(({ text }) => text)
      .join("\n");
  };
  const say = (words: string) => after(() => chat.say(words));
  const has = (path: string) => existsSync(join(world.workspace, path));
  const nextDay = (name: string) => {
    console.log(`--- ${name}`);
    return clock.advance(24 * HOUR_MS);
  };

  await say("/start");
  expect.soft(await say("When does the plumber come? It's in notes.txt")).toMatch(/Thursday/);
  expect.soft(await say("Remind me tomorrow at 9 to call the bank")).toContain("set for tomorrow 09:00");

  expect.soft(await after(() => nextDay("Tuesday"), false)).toMatch(/⏰.*bank/i);
  await say("Remember that my bike lock code is 4471");
  await say("Rename scan.txt to lease.txt");
  expect.soft(has("lease.txt")).toBe(true);
  await say("/undo");
  expect.soft(has("scan.txt")).toBe(true);

  await nextDay("Wednesday");
  await say("/new");
  expect.soft(await say("What's my bike lock code?")).toContain("4471");
  await say("Change home to cabin in ~/Documents/wifi.txt");
  await say("once");
  expect.soft(world.read("~/Documents/wifi.txt")).toContain("cabin");

  await nextDay("Thursday");
  await say("在 shopping.txt 加一行「醬油」");
  expect.soft(world.read("shopping.txt")).toMatch(/牛奶\s+醬油/);
  await say("把 shopping.txt 傳給我");

  await nextDay("Friday");
  expect.soft(await say("每天早上八點提醒我吃藥")).toContain("08:00");
  expect.soft(await say("日本的首都是哪裡？")).toMatch(/東京|东京/);

  expect.soft(await after(() => nextDay("Saturday"), false)).toMatch(/⏰.*[藥药]/);
  await after(async () => {
    chat.say("先把 notes.txt 複製成 notes.bak，再把 notes.txt 裡的 Thursday 改成 Friday");
    await until(isBusy);
    chat.say("在忙什麼");
  });
  expect.soft(world.read("notes.txt")).toContain("Friday");

  await nextDay("Sunday");
  for (const command of ["/jobs", "/timers", "/memory", "/status"]) await say(command);
});
