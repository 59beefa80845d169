// Which of the owner's messages count as the answer to a question, and what becomes of a question that gets none.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startLineWorld } from "../fakes/line-world.ts";
import { call, gate } from "../fakes/script.ts";
import { startWorld, until, type World } from "../fakes/world.ts";

const NEEDS_APPROVAL = call("write_file", { path: "~/notes/a.txt", content: "a" });
const isWritten = ({ userHome }: World) => existsSync(join(userHome, "notes/a.txt"));
const hasButtons = ({ buttons }: { buttons: unknown[] }) => buttons.length > 0;

async function askedForApproval() {
  const world = await startWorld();
  world.model.script(NEEDS_APPROVAL, "Over to you.");
  world.telegram.say("save my note");
  await world.telegram.next(hasButtons);
  return world;
}

test("a yes that comes while the question is held up approves nothing; one after it does", async () => {
  const world = await startWorld();
  const { telegram, model, clock, app } = world;
  const tooFast = { error_code: 429, parameters: { retry_after: 60 } };
  telegram.fail("sendMessage", tooFast, { when: ({ reply_markup }) => reply_markup !== undefined });
  model.script(NEEDS_APPROVAL, "Saved.");
  telegram.say("save my note");
  await telegram.until(() => telegram.callsTo("sendMessage").some(({ reply_markup }) => reply_markup));
  telegram.say("yes");
  await until(() => app.outbox.backlog()[0]?.count === 2);
  await clock.advance(60_000);
  await telegram.next("crossed");
  expect([telegram.messages.some(hasButtons), isWritten(world)]).toEqual([true, false]);
  telegram.say("yes");
  await telegram.next("Saved.");
  expect(isWritten(world)).toBe(true);
});

test("a yes that Telegram had before the question, and hands over after it, approves nothing", async () => {
  const world = await askedForApproval();
  world.telegram.say("yes", { message_id: 1, date: 1 });
  await world.telegram.next("crossed");
  expect(isWritten(world)).toBe(false);
});

test("on LINE, the yes that collects a waiting question does not also answer it", async () => {
  const world = await startLineWorld();
  const { line, model, clock, app } = world;
  const slow = gate(NEEDS_APPROVAL);
  line.quota.used = line.quota.limit;
  model.script(slow.handler, "Saved.");
  await line.say("save my note");
  await slow.reached;
  await clock.advance(50_000);
  await line.next("Still working");
  slow.open();
  await until(() => app.store.all()[0]?.question);
  await line.say("yes");
  await line.next("crossed");
  expect(isWritten(world)).toBe(false);
  await line.say("yes");
  await line.next("Saved.");
});

test("a yes that another message has come before gets the question again, and loses nothing", async () => {
  const world = await askedForApproval();
  const { telegram } = world;
  telegram.say("status");
  await telegram.next("waiting for your answer");
  telegram.say("yes");
  expect((await telegram.next(hasButtons)).text).toContain("notes");
  expect(isWritten(world)).toBe(false);
  telegram.say("yes");
  await telegram.next("Over to you.");
  expect(isWritten(world)).toBe(true);
});

test("a new request lapses the question, and the owner is told what was left", async () => {
  const world = await askedForApproval();
  const { telegram } = world;
  telegram.say("write me a poem");
  expect((await telegram.next("aside")).text).toContain("save my note");
  await telegram.next("Over to you.");
  telegram.tap(/once/i);
  await telegram.next("no longer open");
  expect(isWritten(world)).toBe(false);
});

test("stop, in reply to a job that has ended, leaves a job of the same name running", async () => {
  const { telegram, model, app } = await startWorld({ env: { LEGWORK_HANDOFF_ROUND: "1" } });
  const second = gate("Never said.");
  model.script(call("read_file", { path: "." }), "All totalled.", call("read_file", { path: "." }));
  model.script(second.handler);
  telegram.say("total the receipts");
  const report = await telegram.next("All totalled.");
  telegram.say("total the receipts");
  await second.reached;
  telegram.say("stop", { replyTo: report });
  await telegram.next("as it is");
  expect(app.jobs.active()).toHaveLength(1);
});

test("a vague word after a job's approval is no addition to it, and a clear one then still counts", async () => {
  const world = await startWorld({ env: { LEGWORK_HANDOFF_ROUND: "1" } });
  const { telegram, model } = world;
  model.script(NEEDS_APPROVAL, "Saved.");
  telegram.say("save my note");
  await telegram.next(({ buttons }) => buttons.length > 1);
  telegram.say("sure");
  await telegram.next("pick one");
  expect([isWritten(world), model.requests.some(({ decision }) => decision === "triage")]).toEqual([false, false]);
  telegram.say("yes");
  await telegram.next("Saved.");
});
