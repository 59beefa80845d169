import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import type { Channel, ChannelName, Delivery, Ledger, Outgoing } from "../../bridge/channels/channel.ts";
import { createOutbox } from "../../bridge/outbox/outbox.ts";
import type { Notice } from "../../core/notice.ts";
import { testCore } from "../fakes/core.ts";

type Script = (first: Outgoing, ledger: Ledger) => Delivery | Promise<Delivery> | undefined;

/** The outbox does no I/O, so a fixed number of turns of the event loop lets it finish. */
const settle = async () => {
  for (let turn = 0; turn < 20; turn++) await setImmediate();
};

/** A channel that delivers the oldest message, unless `script` decides otherwise. */
function rig(core = testCore()) {
  const state = { script: undefined as Script | undefined, tries: 0, sent: [] as Outgoing[] };
  const deliver: Channel["deliver"] = async ([first], ledger) => {
    state.tries++;
    const scripted = state.script?.(first!, ledger);
    if (scripted) return scripted;
    state.sent.push(first!);
    ledger.advance(first!.id, 1, [`m${state.sent.length}`]);
    ledger.finish(first!.id);
    return { kind: "progressed" };
  };
  const channel = { deliver } as Channel;
  const channels = new Map<ChannelName, Channel>([["telegram", channel]]);
  const outbox = createOutbox(core, {
    channels,
    ownerChat: (name) => `${name}:owner`,
    isOwnerChat: (chat) => chat.endsWith(":owner"),
  });
  outbox.start();
  onTestFinished(() => outbox.close());
  const put = (text: string, more: Partial<Notice> = {}) =>
    outbox.put({ chat: "telegram:owner", kind: "answer", text, ...more }, []);
  const texts = async () => settle().then(() => state.sent.map(({ text }) => text));
  return { core, state, channel, channels, outbox, put, texts };
}

test("a notice goes only if its transaction commits", async () => {
  const { core, put, texts } = rig();
  const fail = () => {
    put("untrue");
    throw new Error("rolled back");
  };
  expect(() => core.db.transaction(fail)).toThrow();
  core.db.transaction(() => put("true"));
  expect(await texts()).toEqual(["true"]);
});

test("secrets are masked before they are stored", async () => {
  const { core, outbox, state } = rig();
  core.secrets.add("canary-0000");
  outbox.put({ chat: "telegram:owner", kind: "answer", text: "key canary-0000" }, [{ id: "a", label: "canary-0000" }]);
  expect(JSON.stringify(core.db.all("SELECT * FROM outbox"))).not.toContain("canary");
  await settle();
  expect(state.sent[0]?.text).toBe("key [secret]");
});

test("a stuck chat keeps its order and delays no other", async () => {
  const { core, state, put, texts } = rig();
  state.script = ({ chat }) => (chat === "telegram:dead" ? Promise.reject(new Error("down")) : undefined);
  put("1", { chat: "telegram:dead" });
  put("2", { chat: "telegram:dead" });
  put("alive");
  expect(await texts()).toEqual(["alive"]);
  state.script = undefined;
  await core.clock.advance(1000);
  expect(await texts()).toEqual(["alive", "1", "2"]);
});

test("a wait that the platform asked for is cut short by nothing", async () => {
  const { core, state, outbox, put, texts } = rig();
  state.script = () => ({ kind: "retry", afterMs: 5000 });
  put("1");
  await settle();
  state.script = undefined;
  put("2");
  outbox.wake();
  await core.clock.advance(4999);
  expect(await texts()).toEqual([]);
  await core.clock.advance(1);
  expect(await texts()).toEqual(["1", "2"]);
});

test("a wait that the platform asked for outlives a restart, and a clock that was set back does not lengthen it", async () => {
  const before = rig();
  before.state.script = () => ({ kind: "retry", afterMs: 5000 });
  before.put("1");
  await settle();
  await before.outbox.close();
  before.core.clock.jump(-86_400_000);
  const { core, texts } = rig(before.core);
  await core.clock.advance(4999);
  expect(await texts()).toEqual([]);
  await core.clock.advance(1);
  expect(await texts()).toEqual(["1"]);
});

test("a message crosses a question that is undelivered when it comes, or is asked before it is routed", async () => {
  const { outbox, put, texts } = rig();
  const early = outbox.crossing("telegram:owner");
  put("an answer");
  expect(early()).toBe(false);
  put("May I?", { kind: "question" });
  const during = outbox.crossing("telegram:owner");
  await texts();
  expect([early(), during(), outbox.crossing("telegram:owner")()]).toEqual([true, true, false]);
});

test("a parked chat costs nothing until it is woken, even by a wake in mid-delivery", async () => {
  const { core, state, outbox, put, texts } = rig();
  state.script = () => ({ kind: "parked" });
  put("1");
  await settle();
  await core.clock.advance(86_400_000);
  expect(state.tries).toBe(1);
  state.script = () => {
    state.script = undefined;
    outbox.wake("telegram:owner");
    return { kind: "parked" };
  };
  outbox.wake();
  expect(await texts()).toEqual(["1"]);
});

test("a channel that claims progress and makes none is not called in a loop", async () => {
  const { state, put } = rig();
  state.script = () => ({ kind: "progressed" });
  put("1");
  await settle();
  expect(state.tries).toBe(1);
});

test("a chat waits for its channel to run", async () => {
  const { channel, channels, outbox, put, texts } = rig();
  put("1", { chat: "line:owner" });
  expect(await texts()).toEqual([]);
  expect(outbox.backlog()).toMatchObject([{ chat: "line:owner", count: 1 }]);
  channels.set("line", channel);
  outbox.wake();
  expect(await texts()).toEqual(["1"]);
});

test("after a restart, a message goes on from its cursor with its memo", async () => {
  const before = rig();
  before.state.script = ({ id }, ledger) => {
    ledger.advance(id, 2);
    ledger.remember(id, "key");
    return { kind: "retry" };
  };
  before.put("long");
  await settle();
  await before.outbox.close();
  const after = rig(before.core);
  await settle();
  expect(after.state.sent).toMatchObject([{ text: "long", cursor: 2, memo: "key" }]);
});

test("a newer card takes the place of a waiting one", async () => {
  const { put, texts } = rig();
  put("card 1", { card: "c", kind: "progress", job: 1 });
  put("result", { kind: "result", job: 1 });
  put("card 2", { card: "c", kind: "progress", job: 1 });
  expect(await texts()).toEqual(["card 2", "result"]);
});

test("a card replaced while it is being sent is then edited, not lost or sent twice", async () => {
  const { state, put } = rig();
  state.script = () => {
    state.script = undefined;
    put("card 2", { card: "c" });
    return undefined;
  };
  put("card 1", { card: "c" });
  await settle();
  expect(state.sent.map(({ text, cardMessage }) => [text, cardMessage])).toEqual([
    ["card 1", undefined],
    ["card 2", "m1"],
  ]);
});

test("progress is dropped when it is overtaken or old", async () => {
  const { core, state, outbox, put, texts } = rig();
  state.script = () => ({ kind: "parked" });
  put("old", { kind: "progress", job: 3 });
  await core.clock.advance(3_600_000);
  put("overtaken", { kind: "progress", job: 1 });
  put("fresh", { kind: "progress", job: 2 });
  put("done", { kind: "result", job: 1 });
  state.script = undefined;
  outbox.wake();
  expect(await texts()).toEqual(["fresh", "done"]);
});

test("a delivered message leads back to its job, in its own chat only", async () => {
  const { outbox, put } = rig();
  put("report", { job: 7 });
  await settle();
  expect([outbox.jobOf("telegram:owner", "m1"), outbox.jobOf("telegram:other", "m1")]).toEqual([7, undefined]);
});

test("J16: only the owner's message moves to another channel, and it moves whole", async () => {
  const { state, channel, channels, put } = rig();
  channels.set("line", channel);
  state.script = ({ id, chat }, ledger) => {
    if (!chat.startsWith("line:")) return undefined;
    ledger.advance(id, 1);
    ledger.remember(id, "key");
    return { kind: ledger.reroute(id, "telegram") ? "progressed" : "parked" };
  };
  put("guest's", { chat: "line:guest" });
  put("owner's", { chat: "line:owner" });
  await settle();
  expect(state.sent).toMatchObject([{ chat: "telegram:owner", text: "owner's", cursor: 0, memo: undefined }]);
});

test("what is the owner's alone follows the owner, when its chat is no longer theirs", async () => {
  const { state, put } = rig();
  put("a reminder", { chat: "telegram:former", kind: "reminder" });
  put("about a job", { chat: "telegram:former", kind: "info", job: 1 });
  put("a guest's answer", { chat: "telegram:former" });
  await settle();
  expect(Object.fromEntries(state.sent.map(({ text, chat }) => [text, chat]))).toEqual({
    "a reminder": "telegram:owner",
    "about a job": "telegram:owner",
    "a guest's answer": "telegram:former",
  });
});
