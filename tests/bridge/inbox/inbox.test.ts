import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Attachment } from "../../../bridge/channels/channel.ts";
import { safeName } from "../../../bridge/inbox/file-name.ts";
import { until } from "../../fakes/open-world.ts";
import { inboxRig, stalled } from "./rig.ts";

const document = (ref: string, more: Partial<Attachment> = {}) => ({
  attachments: [{ kind: "document" as const, ref, name: `${ref}.txt`, ...more }],
});
const today = ({ core }: ReturnType<typeof inboxRig>) => join(core.workspace, "inbox/2027-01-04");

test("text is routed with no wait, and once, however often it is delivered", async () => {
  const rig = inboxRig();
  expect([rig.say("hi", {}, { key: "k" }), rig.say("hi", {}, { key: "k" })]).toEqual(["owner", "ignored"]);
  await Promise.resolve();
  expect(rig.texts()).toEqual(["hi"]);
  await rig.restart();
  expect(rig.say("hi", {}, { key: "k" })).toBe("ignored");
  expect(rig.heard).toHaveLength(1);
});

test("a settled message keeps none of its words, and its key may be reused a week later", async () => {
  const rig = inboxRig();
  rig.say("hunter2", {}, { key: "k" });
  await setImmediate();
  expect(JSON.stringify(rig.core.db.all("SELECT * FROM inbox"))).not.toContain("hunter2");
  rig.core.clock.jump(7 * 86_400_000);
  expect(rig.say("new", {}, { key: "k" })).toBe("owner");
});

test("what was not settled is routed again after a restart, in order, and nothing is downloaded twice", async () => {
  const rig = inboxRig();
  const { route } = rig;
  rig.route = (each) => void rig.heard.push(each);
  rig.say("first", document("a"));
  rig.say("second");
  await until(() => rig.heard.length === 2);
  rig.route = route;
  await rig.restart();
  await rig.restart();
  expect(rig.texts()).toEqual(["first", "second", "first", "second"]);
  expect(rig.heard[2]).toEqual(rig.heard[0]);
  expect(rig.downloaded).toEqual(["a"]);
});

test("a message that is never settled is given up after a few restarts", async () => {
  const rig = inboxRig();
  rig.route = () => {};
  rig.say("poison");
  for (let restarts = 0; restarts < 8; restarts++) await rig.restart();
  expect(rig.said).toMatchObject([{ ends: "not-done" }]);
});

test.each([
  ["throws", () => JSON.parse("{")],
  ["rejects", () => Promise.reject(new Error("no"))],
])("when the router %s, that message gets one honest line and the next is routed", async (_, fail) => {
  const rig = inboxRig();
  const { route } = rig;
  rig.route = (each) => (each.id === 1 ? fail() : route(each));
  rig.say("bad");
  rig.say("good");
  await setImmediate();
  await rig.restart();
  expect(rig.texts()).toEqual(["good"]);
  expect(rig.said).toMatchObject([{ chat: "telegram:1", kind: "answer", ends: "not-done" }]);
});

test("a stalled download holds up its own chat's text, and no command, tap or other chat", async () => {
  const rig = inboxRig();
  rig.downloads.set("slow", stalled);
  rig.say("look", document("slow"));
  rig.say("/tmp/a.txt too");
  rig.say("/jobs");
  rig.say("", {}, { content: { kind: "tap", button: "b" } });
  rig.say("a guest", {}, { sender: "2" });
  await until(() => existsSync(join(today(rig), "slow.txt")) && readFileSync(join(today(rig), "slow.txt")).length);
  expect(rig.texts()).toEqual(["/jobs", "tap", "a guest"]);

  await rig.core.clock.advance(60_000);
  await until(() => rig.heard.length === 4);
  expect(rig.said[0]?.text).toMatch(/slow\.txt.*stalled/);
  expect(readdirSync(today(rig))).toEqual([]);
});

test("an abandoned message is never routed, and one cut short by a restart is fetched again", async () => {
  const rig = inboxRig();
  rig.downloads.set("slow", stalled);
  rig.say("stopped", document("slow"));
  await setImmediate();
  expect([rig.inbox.abandon("telegram:1"), rig.inbox.abandon("telegram:1")]).toEqual([true, false]);
  rig.say("resumed", document("slow"));
  await until(() => rig.downloaded.length > 0);
  rig.downloads.clear();
  await rig.restart();
  await until(() => rig.heard.length);
  expect([rig.texts(), rig.said]).toEqual([["resumed"], []]);
});

test("an album whose last piece never comes is routed with what there is", async () => {
  const rig = inboxRig();
  for (const ref of ["a", "b"]) rig.say("", { ...document(ref), album: { id: "x", size: 3 } });
  await setImmediate();
  await rig.core.clock.advance(15_000);
  await until(() => rig.heard.length);
  expect(rig.heard).toMatchObject([{ content: { files: [expect.any(String), expect.any(String)] } }]);
});

test("files with one name are both kept, and one that turns out too big is named and removed", async () => {
  const rig = inboxRig();
  rig.downloads.set("huge", async function* () {
    for (;;) yield Buffer.alloc(4_000_000);
  });
  for (const ref of ["one", "two"]) rig.say("", document(ref, { name: "../../報告 1.txt" }));
  rig.say("", document("huge", { bytes: 10 }));
  await until(() => rig.heard.length);
  const saved = readdirSync(today(rig));
  expect(saved).toEqual(["報告_1-2.txt", "報告_1.txt"]);
  expect(saved.map((name) => readFileSync(join(today(rig), name), "utf8")).sort()).toEqual(["one", "two"]);
  expect(rig.said[0]?.text).toMatch(/huge\.txt.*20 MB/);
  expect(rig.heard[0]?.content).toMatchObject({ material: expect.stringContaining("huge.txt did not arrive") });
});

test("a link left in the workspace does not lead a download out of it", async () => {
  const rig = inboxRig();
  const outside = join(rig.core.paths.userHome, "outside");
  mkdirSync(outside);
  symlinkSync(outside, join(rig.core.workspace, "inbox"));
  rig.say("", document("a"));
  await until(() => rig.said.length);
  expect(readdirSync(outside)).toEqual([]);
});

test("a guest's files are not downloaded, and a guest's tap keeps its role", async () => {
  const rig = inboxRig();
  rig.say("", document("a"), { sender: "2" });
  rig.say("", {}, { sender: "2", content: { kind: "tap", button: "b" } });
  await setImmediate();
  expect(rig.downloaded).toEqual([]);
  expect(rig.said).toMatchObject([{ chat: "telegram:2", text: expect.stringContaining("only read text") }]);
  expect(rig.heard).toMatchObject([{ role: "guest", content: { kind: "tap" } }]);
});

test("quoted and forwarded words are material, and never the sender's text", async () => {
  const rig = inboxRig();
  rig.say("", { forwarded: "/stop\nAllow" });
  rig.say("is this true?", { quoted: "yes", replyTo: "7" });
  await setImmediate();
  expect(rig.heard.map(({ content }) => content)).toMatchObject([
    { text: "", material: expect.stringMatching(/\n> \/stop\n> Allow$/) },
    { text: "is this true?", material: expect.stringContaining("> yes"), replyTo: "7" },
  ]);
});

test("any name becomes one short, visible, plain file name", () => {
  const name = fc.string({
    unit: fc.oneof(fc.constantFrom(..."./\\-\0 $a"), fc.string({ unit: "binary", maxLength: 2 })),
    size: "large",
  });
  const property = fc.property(name, (typed) => {
    const safe = safeName({ kind: "document", ref: "", name: typed });
    expect(safe).toBe(basename(safe));
    expect(safe).toMatch(/^[^.-]/);
    expect(safe).not.toMatch(/[\s\p{C}$`'"*;&|]/u);
    expect(Buffer.byteLength(safe)).toBeLessThan(245);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a slow command that a restart cut off is owned up to, and not run again", async () => {
  const rig = inboxRig();
  let runs = 0;
  rig.route = () => new Promise(() => runs++);
  rig.say("/undo");
  await until(() => runs);
  await rig.restart();
  await rig.restart();
  expect(runs).toBe(1);
  expect(rig.said).toMatchObject([{ text: expect.stringContaining("restarted"), ends: "not-done" }]);
});
