import { expect, test, vi } from "vitest";
import { OWNER_CHAT, telegramRig } from "./rig.ts";

type Rig = Awaited<ReturnType<typeof telegramRig>>;

/** Resolves when the channel's next delivery has ended, and the outbox has acted on that. */
function deliveryEnded({ channel }: Rig) {
  const deliver = vi.spyOn(channel, "deliver");
  deliver.mockClear();
  return vi.waitFor(() => expect(deliver.mock.settledResults[0]?.type).toBe("fulfilled"), 15_000);
}

const T1 = "**From: Ops <ops@example.test>** see [log](http://example.test/?a=1&b=2)";

test("T1: angle brackets and ampersands arrive as text, with formatting beside them and no preview", async () => {
  const { telegram, put } = await telegramRig();
  put(T1);
  await telegram.next();
  expect(telegram.callsTo("sendMessage")).toEqual([
    {
      chat_id: 1001,
      text: "From: Ops <ops@example.test> see log",
      entities: [
        { type: "bold", offset: 0, length: 28 },
        { type: "text_link", offset: 33, length: 3, url: "http://example.test/?a=1&b=2" },
      ],
      link_preview_options: { is_disabled: true },
    },
  ]);
});

test("T1: refused formatting is sent once more as plain text, with the link's target", async () => {
  const { telegram, put } = await telegramRig();
  const refusal = { error_code: 400, description: "Bad Request: can't parse entities" };
  telegram.fail("sendMessage", refusal, { times: Infinity, when: (params) => "entities" in params });
  put(T1);
  expect((await telegram.next()).text).toBe("From: Ops <ops@example.test> see log (http://example.test/?a=1&b=2)");
  expect(telegram.calls).toHaveLength(2);
});

test("T2: a 9,000-character line of code and 3,000 emoji arrive whole, with the buttons last", async () => {
  const { telegram, put } = await telegramRig();
  put(`\`\`\`js\n${"x".repeat(9000)}\n\`\`\``);
  put(`a${"😀".repeat(3000)}`, {}, ["OK"]);
  await telegram.next(({ buttons }) => buttons.length > 0);
  const [code, emoji] = [telegram.messages.slice(0, 3), telegram.messages.slice(3)];
  expect(code.map(({ text }) => text).join("")).toBe("x".repeat(9000));
  for (const { text, entities } of code) {
    expect(entities).toEqual([{ type: "pre", language: "js", offset: 0, length: text.length }]);
  }
  expect(emoji.map(({ text }) => text).join("")).toBe(`a${"😀".repeat(3000)}`);
  expect(emoji.map(({ silent }) => silent)).toEqual([true, false]);
  expect(telegram.refusals).toEqual([]);
});

test("T2: very long output is its first message and a file", async () => {
  const { telegram, put } = await telegramRig();
  const text = "A line of **output**, 輸出.\n".repeat(40_000);
  put(text);
  const { file } = await telegram.next((message) => message.file !== undefined);
  expect(file?.bytes.toString()).toBe(text);
  expect(telegram.messages).toHaveLength(2);
  expect(telegram.refusals).toEqual([]);
});

test("T4: after a 429 the full time is waited, and each part goes once, in order", async () => {
  const rig = await telegramRig();
  const { telegram, core, put, channel } = rig;
  telegram.fail("sendMessage", { error_code: 429, parameters: { retry_after: 149 } }, { skip: 1 });
  const ended = deliveryEnded(rig);
  put(["a", "b", "c"].map((letter) => letter.repeat(4000)).join("\n\n"));
  await ended;
  for (const step of [1, 2, 3]) put(`progress ${step}`, { kind: "progress", job: 1 });
  put("end", { kind: "result", job: 1 });
  channel.present(OWNER_CHAT).end();
  await core.clock.advance(148_999);
  put("elsewhere", { chat: "telegram:7" });
  await telegram.next("elsewhere");
  expect(telegram.calls.filter(({ params }) => params.chat_id === 1001)).toHaveLength(2);
  await core.clock.advance(1);
  await telegram.next("end");
  expect(telegram.messages.filter(({ chat }) => chat === 1001).map(({ text }) => text[0])).toEqual([..."abce"]);
});

test("T4: a card is one message, and an edit that changes nothing counts as done", async () => {
  const { telegram, put } = await telegramRig();
  const show = async (text: string, labels: string[]) => {
    put(text, { kind: "progress", card: "job-1", job: 1 }, labels);
    put("marker");
    await telegram.next("marker");
  };
  await show("step 1", ["Stop"]);
  await show("step 1", ["Stop"]);
  await show("all done", []);
  expect(telegram.messages.filter(({ text }) => text !== "marker")).toMatchObject([
    { text: "all done", edits: ["step 1"], buttons: [] },
  ]);
  expect(telegram.callsTo("editMessageText")).toHaveLength(2);
});

test("a card that the owner deleted is sent anew", async () => {
  const { telegram, put } = await telegramRig();
  put("step 1", { card: "c" });
  await telegram.next();
  telegram.messages.length = 0;
  put("step 2", { card: "c" });
  const card = await telegram.next("step 2");
  put("step 3", { card: "c" });
  await telegram.until(() => card.text === "step 3");
});

test("a blocked bot says so once, and delivers when the owner is back", async () => {
  const rig = await telegramRig();
  const { telegram, core, channel, put, listen } = rig;
  const blocked = { error_code: 403, description: "Forbidden: bot was blocked by the user" };
  const unblock = telegram.fail("sendMessage", blocked, { times: Infinity });
  listen();
  for (const text of ["first", "second"]) {
    const ended = deliveryEnded(rig);
    put(text);
    await ended;
  }
  expect(core.printed).toEqual([expect.stringContaining("has blocked the bot")]);
  expect(channel.health()).toMatchObject({ ok: false, line: { en: expect.stringContaining("blocked") } });
  unblock();
  telegram.say("/start");
  expect([(await telegram.next()).text, (await telegram.next()).text]).toEqual(["first", "second"]);
  expect(channel.health().ok).toBe(true);
});

test.each([["reset"], [{ error_code: 502 }]] as const)("a send that meets %j is tried again", async (fault) => {
  const rig = await telegramRig();
  rig.telegram.fail("sendMessage", fault);
  const ended = deliveryEnded(rig);
  rig.put("hello");
  await ended;
  await rig.core.clock.advance(1000);
  await rig.telegram.next("hello");
});

test("text that is refused goes as a file, and what is refused in every form holds nothing up", async () => {
  const { telegram, core, put } = await telegramRig();
  telegram.fail("sendMessage", { error_code: 400 }, { times: 4 });
  telegram.fail("sendDocument", { error_code: 400 }, { skip: 1 });
  for (const text of ["odd", "hopeless", "fine"]) put(text);
  await telegram.next("fine");
  expect(telegram.messages.map(({ file, text }) => file?.bytes.toString() ?? text)).toEqual(["odd", "fine"]);
  expect(core.printed).toEqual([expect.stringContaining("not delivered")]);
});

test("a reply goes to its topic, or to the chat when the topic is gone", async () => {
  const { telegram, put } = await telegramRig();
  telegram.fail("sendMessage", { error_code: 400, description: "Bad Request: message thread not found" }, { skip: 1 });
  put("one", { chat: "telegram:1001/5" });
  put("two", { chat: "telegram:1001/5" });
  await telegram.next("two");
  expect(telegram.messages.map(({ thread }) => thread)).toEqual([5, undefined]);
});

test("a group that became a supergroup gets its reply and stays listed", async () => {
  const { telegram, core, put } = await telegramRig();
  core.settings.save({ TELEGRAM_GROUPS: "-5,-6" });
  telegram.fail("sendMessage", { error_code: 400, parameters: { migrate_to_chat_id: -1005 } });
  put("hello", { chat: "telegram:-5" });
  expect((await telegram.next()).chat).toBe(-1005);
  expect(core.settings.get("TELEGRAM_GROUPS")).toEqual(["-1005", "-6"]);
});
