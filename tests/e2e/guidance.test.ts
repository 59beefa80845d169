import { expect, test } from "vitest";
import { call } from "../fakes/script.ts";
import { startWorld } from "../fakes/world.ts";

const guided = (files = {}) => startWorld({ files, env: { LOCAL_GUIDED: "on" } });
const shapesIn = ({ body }) => body.response_format?.json_schema.schema.anyOf.map(({ properties }) => properties) ?? [];
/** The tools that a request's reply was held to; none when it was left free. */
const heldTo = (request) => shapesIn(request).map(({ name }) => name.const);
const act = (name: string, args: object) => ({ json: { name, arguments: args } });
const resultsIn = ({ body }) => body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);

test("a model that is not small is left to look and choose for itself", async () => {
  const { telegram, model } = await startWorld({ files: { "a.txt": "seven" } });
  telegram.say("Rename a.txt to b.txt");
  await telegram.next("ok");
  expect([heldTo(model.requests[0]), resultsIn(model.requests[0])]).toEqual([[], []]);
});

test.each([
  ["幫我看a.txt", ["seven"]],
  ["What do the pages in the shops folder say?", ["north", "south"]],
  ["shops 裡哪一家最便宜", ["north", "south"]],
  ["Read big.txt", []],
  ["How do I write a package.json?", []],
  ["Knock up a plan.txt for me", []],
])("the small files that a request names are read before the first call: %s", async (request, seen) => {
  const files = { "a.txt": "seven", "shops/n.txt": "north", "shops/s.txt": "south", "big.txt": "x ".repeat(5000) };
  const { telegram, model } = await guided(files);
  model.respond(() => "ok");
  telegram.say(request);
  await telegram.next("ok");
  expect(resultsIn(model.requests[0])).toEqual(seen);
});

test("those looks pass the gate, and a guest gets none", async () => {
  const world = await startWorld({
    files: { "~/.ssh/id.txt": "PRIVATE", "a.txt": "PRIVATE" },
    env: { LOCAL_GUIDED: "on", TELEGRAM_GUESTS: "77" },
  });
  world.telegram.say("Read ~/.ssh/id.txt");
  await world.telegram.next("ok");
  world.telegram.say("Read a.txt", { from: 77 });
  await world.telegram.next("ok");
  expect(resultsIn(world.model.requests[0])).toHaveLength(1);
  expect(JSON.stringify(world.model.requests.map(({ body }) => body))).not.toContain("PRIVATE");
});

test("a request's parts are done in the owner's order, in a job that pays for no plan", async () => {
  const world = await guided({ "app.ini": "debug=true\n" });
  const replies = [
    act("shell", { command: "cp app.ini old.ini" }),
    act("edit_file", { path: "app.ini", old: "true", new: "false" }),
    act("write_file", { path: "log.txt", content: "done" }),
    "All three are finished.",
  ];
  world.model.respond(() => replies.shift());
  world.telegram.say("Copy app.ini to old.ini, then set debug to false in app.ini, and finally write done to log.txt");
  await world.telegram.next(/All three are finished.*Done/s);
  expect(world.model.requests.map(heldTo)).toEqual([["shell"], ["edit_file"], ["write_file"], []]);
  expect(shapesIn(world.model.requests[2])[0].arguments.properties.path).toEqual({ enum: ["log.txt"] });
  expect(["old.ini", "app.ini"].map(world.read)).toEqual(["debug=true\n", "debug=false\n"]);
});

test("steps that the owner numbered are planned, and each starts with a call", async () => {
  const { telegram, model } = await startWorld({ env: { LOCAL_GUIDED: "on", LEGWORK_HANDOFF_ROUND: "1" } });
  const steps = ["a", "b", "c"].map((name) => ({ task: `Do ${name}`, done_when: "It is done", check: "" }));
  model.respond((request) => {
    if (request.decision === "plan") return { json: { name: "Three", steps } };
    if (request.decision && request.decision !== "action") return undefined;
    if (resultsIn(request).length > 0) return "Finished.";
    return act("write_file", { path: "log.txt", content: "x", append: true });
  });
  telegram.say("Steps:\n1. a\n2. b\n3. c");
  await telegram.next(/Done: Three.*log\.txt/s);
  expect(
    model.requests.filter((request) => request.decision === "action" && request.last.includes("Your step")),
  ).toHaveLength(3);
});

test.each([
  "Don't delete a.txt",
  "Delete a.txt if it is empty",
  "Did you delete a.txt?",
  "Don't open a.txt",
  "謝謝你提醒我",
  "Remind me to make tea",
  "Remind me in which 2 folders I saved it?",
  "不要把 a.txt 刪掉",
  "a.txt 可以刪掉嗎？",
  "我昨天把 a.txt 刪掉了",
  "Add up the numbers in a.txt",
  "Read a.txt and write a summary",
])("no change is pressed for when none is ordered: %s", async (request) => {
  const { telegram, model } = await guided({ "a.txt": "7" });
  telegram.say(request);
  expect((await telegram.next("ok")).text).toBe("ok");
  expect(model.requests.map(heldTo)).toEqual([[]]);
});

test.each([
  ["Rename every file in the pics folder, like x.jpg", "ls pics | xargs -I{} mv pics/{} pics/new-{}"],
  ["Move the files in the pics folder into a separate folder", "mkdir out && mv pics/* out"],
  ["Delete the pics folder", "rmdir pics"],
])("one command, whether it did the work or failed, is not pressed for again: %s", async (request, command) => {
  const { telegram, model } = await guided({ "pics/a.jpg": "a" });
  const replies = [act("shell", { command }), "That is all."];
  model.respond(() => replies.shift());
  telegram.say(request);
  await telegram.next("That is all.");
  expect(model.requests.map(heldTo)).toEqual([["shell"], []]);
});

test("a reminder whose time was refused is not pressed for, or the model would copy an example's", async () => {
  const { telegram, model } = await guided();
  const replies = [act("set_timer", { when: "soonish", text: "tea" }), "When, exactly?"];
  model.respond(() => replies.shift());
  telegram.say("Remind me at 9 to make tea");
  await telegram.next("When, exactly?");
  expect(model.requests.map(heldTo)).toEqual([["set_timer"], []]);
});

test.each([
  ["Make a folder called old, then copy a.txt into it", ["shell"]],
  ["Read a.txt, then create a new file with its gist", ["write_file"]],
])("what is to be made is never steered on to its source: %s", async (request, tools) => {
  const { telegram, model } = await guided({ "a.txt": "seven" });
  model.respond(() => "That is all.");
  telegram.say(request);
  await telegram.next("That is all.");
  expect(heldTo(model.requests[0])).toEqual(tools);
  expect(JSON.stringify(shapesIn(model.requests[0]))).not.toContain("a.txt");
});

test("a source that is missing is reported, and nothing is pressed for", async () => {
  const { telegram, model } = await guided();
  model.script("It is not there.");
  telegram.say("Copy lease.txt to old.txt");
  await telegram.next(/It is not there\.\s+No change was made/);
  expect(model.requests.map(heldTo)).toEqual([[]]);
});

test("after the owner's no, the model is not pressed to try another way", async () => {
  const world = await guided({ "~/Documents/a.txt": "one" });
  const replies = [call("write_file", { path: "~/Documents/a.txt", content: "two" }), "I was not allowed to."];
  world.model.respond(() => replies.shift());
  world.telegram.say("Change one to two in ~/Documents/a.txt");
  world.telegram.tap("No", { on: await world.telegram.next(({ buttons }) => buttons?.length > 0) });
  await world.telegram.next("not allowed");
  expect(heldTo(world.model.requests.at(-1))).toEqual([]);
});

test("a model with no tool support is held to the call that is due, and then left free to reply", async () => {
  const world = await startWorld({ files: { "a.txt": "seven" }, env: { LOCAL_GUIDED: "on" }, allowRefusals: true });
  world.model.respond(({ body }) => {
    if (body.tools) return { status: 400, body: { error: { message: "this model does not support tools" } } };
    const mayReply = heldTo({ body }).includes("reply");
    return mayReply ? act("reply", { text: "Renamed." }) : act("shell", { command: "mv a.txt b.txt" });
  });
  world.telegram.say("把a.txt改名成b.txt");
  await world.telegram.next("Renamed.");
  expect(world.read("b.txt")).toBe("seven");
});
