import { expect, test, vi } from "vitest";
import { diagnoseTelegram } from "../../../bridge/channels/telegram/diagnose.ts";
import { FakeClock } from "../../fakes/clock.ts";
import { telegramRig } from "./rig.ts";

/** A network clock that says which waits the poll has begun. */
class WatchedClock extends FakeClock {
  waits: number[] = [];
  constructor() {
    super();
    const after = this.after;
    this.after = (ms, act) => {
      this.waits.push(ms);
      return after(ms, act);
    };
  }

  async sitOut(ms: number) {
    await vi.waitFor(() => expect(this.waits).toContain(ms), { timeout: 15_000, interval: 5 });
    this.waits = [];
    await this.advance(ms);
  }
}

async function rig(options: Parameters<typeof telegramRig>[0] = {}) {
  const networkClock = new WatchedClock();
  return { ...(await telegramRig({ networkClock, ...options })), networkClock };
}

const eventually = (check: () => void) => vi.waitFor(check, { timeout: 15_000, interval: 5 });

test("T3: a poll that never answers is given up, and the next one brings the message", async () => {
  const { telegram, core, listen, hear, networkClock } = await rig();
  telegram.fail("getUpdates", "hang");
  listen();
  await telegram.until(() => telegram.callsTo("setMyCommands").length === 4 && telegram.callsTo("getUpdates")[0]);
  telegram.say("still there?");
  await networkClock.advance((telegram.callsTo("getUpdates")[0]!.timeout + 10) * 1000);
  expect((await hear()).content).toMatchObject({ text: "still there?" });
  expect(core.printed).toEqual([]);
});

test("T3: an outage is retried with growing waits, reported once, and seen to end", async () => {
  const { telegram, core, channel, listen, networkClock } = await rig();
  telegram.fail("getUpdates", { error_code: 502, description: "Bad Gateway" }, { times: 5 });
  listen();
  for (const ms of [1000, 2000, 4000, 8000]) await networkClock.sitOut(ms);
  expect(channel.health().ok).toBe(false);
  await networkClock.sitOut(16_000);
  await eventually(() => expect(channel.health().ok).toBe(true));
  expect(core.printed).toEqual([expect.stringContaining("Bad Gateway")]);
});

test("T7: an update that could not be stored is not confirmed", async () => {
  const receive = vi.fn(() => "owner" as const);
  receive.mockReturnValueOnce("owner").mockImplementationOnce(() => {
    throw new Error("disk full");
  });
  const { telegram, core, listen, hear, heard, networkClock } = await rig({ receive });
  telegram.say("one");
  telegram.say("two");
  listen();
  await networkClock.sitOut(1000);
  await hear(2);
  await telegram.until(() => telegram.callsTo("getUpdates").length === 3);
  expect(heard.map(({ content }) => content)).toMatchObject([{ text: "one" }, { text: "two" }]);
  expect(telegram.callsTo("getUpdates").map(({ offset }) => offset)).toEqual([undefined, 2, 3]);
  expect(core.printed).toEqual([expect.stringContaining("disk full")]);
});

test("I5: a second poller is named, once, and backed off from", async () => {
  const { telegram, core, channel, listen, hear, networkClock } = await rig();
  listen();
  for (const [round, ms] of [1000, 2000].entries()) {
    await telegram.until(() => telegram.callsTo("getUpdates").length === 2 * round + 1);
    await fetch(`${telegram.url}/bot${telegram.token}/getUpdates`);
    await networkClock.sitOut(ms);
  }
  expect(channel.health()).toMatchObject({ ok: false, line: { en: expect.stringContaining("Another program") } });
  expect(core.printed).toEqual([expect.stringContaining("Another program")]);
  telegram.say("hi");
  await hear();
  expect(channel.health().ok).toBe(true);
});

test("I5: a webhook is named as the cause, and left alone", async () => {
  const { telegram, core, channel, listen } = await rig();
  telegram.webhook = "https://example.test/hook";
  listen();
  await eventually(() => expect(core.printed).toEqual([expect.stringContaining("has a webhook")]));
  expect(await diagnoseTelegram(core)).toMatchObject(channel.health());
  expect(telegram.callsTo("deleteWebhook")).toEqual([]);
});

test("a wrong token is one line with the fix, in the owner's language", async () => {
  const { core, telegram, listen, networkClock } = await rig({
    env: { TELEGRAM_BOT_TOKEN: "1:wrong", LEGWORK_LANG: "zh" },
  });
  listen();
  for (const ms of [1000, 2000]) await networkClock.sitOut(ms);
  expect(core.printed).toEqual([expect.stringMatching(/^[^\n]*權杖.*@BotFather.*TELEGRAM_BOT_TOKEN/)]);
  expect(await diagnoseTelegram(core)).toMatchObject({ ok: false });
  expect(await diagnoseTelegram(core, telegram.token)).toMatchObject({ ok: true, username: "legwork_bot" });
});

test("an unreachable server is one line with the cause, and without the token", async () => {
  const { core, telegram, listen } = await rig();
  await telegram.close();
  listen();
  await eventually(() => expect(core.printed).toEqual([expect.stringMatching(/ECONNREFUSED.*TELEGRAM_API_ROOT/)]));
  expect(core.printed[0]).not.toContain("[secret]");
});

test("junk between two messages costs neither", async () => {
  const { telegram, listen, hear } = await rig();
  telegram.say("one");
  for (const junk of [{}, { message: "?" }, { callback_query: {} }]) telegram.push(junk);
  telegram.say("two");
  listen();
  expect((await hear(2)).content).toMatchObject({ text: "two" });
});

test("the menu is published in each language, and polling does not wait for it", async () => {
  const commands = [
    { name: "jobs", help: { en: "List `jobs`", zh: "列出工作", ja: "ジョブ一覧" }, run: () => undefined },
  ];
  const published = await rig({ commands });
  published.listen();
  await published.telegram.until(() => published.telegram.callsTo("setMyCommands").length === 4);
  const menus = published.telegram.callsTo("setMyCommands");
  expect(menus.map((menu) => `${menu.language_code} ${menu.commands[0].description}`)).toEqual([
    "undefined List jobs",
    "en List jobs",
    "zh 列出工作",
    "ja ジョブ一覧",
  ]);
  expect(published.telegram.refusals).toEqual([]);

  const hung = await rig({ commands });
  hung.telegram.fail("setMyCommands", "hang");
  hung.listen();
  hung.telegram.say("hi");
  await hung.hear();
});
