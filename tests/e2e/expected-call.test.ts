import { expect, test } from "vitest";
import { startWorld } from "../fakes/world.ts";

const offered = ({ body }) => body.response_format?.json_schema.schema.anyOf.map((call) => call.properties.name.const);

test("a model with no native tool calls is held to a look at a file that the owner names, and then left free", async () => {
  const { telegram, model } = await startWorld({ files: { "a.txt": "seven" }, allowRefusals: true });
  model.respond(({ body, last }) => {
    if (body.tools) return { status: 400, body: { error: { message: "this model does not support tools" } } };
    const reply = { name: "reply", arguments: { text: "It is seven." } };
    return { json: last.includes("seven") ? reply : { name: "read_file", arguments: { path: "a.txt" } } };
  });
  telegram.say("幫我看a.txt");
  await telegram.next("It is seven.");
  const [first, second] = model.requests.slice(-2).map(offered);
  expect(first).toEqual(["read_file", "shell"]);
  expect(JSON.stringify(model.requests.at(-2).body.response_format)).toContain('{"enum":["a.txt"]}');
  expect(second).toContain("reply");
});

test.each([
  ["what is a.txt for?", "required"],
  ["Rename the files in photos/ by date", "required"],
  ["How do I rename files in bash?", undefined],
  ["Write a poem about rain", undefined],
])("a server that handles tool calls is told only whether one is due: %s", async (text, choice) => {
  const { telegram, model } = await startWorld({ files: { "a.txt": "seven" } });
  telegram.say(text);
  await telegram.next("ok");
  expect(model.requests[0].body.response_format).toBeUndefined();
  expect(model.requests[0].body.tool_choice).toBe(choice);
});

test("a call that is closed with the wrong tag still runs", async () => {
  const world = await startWorld();
  const call = '{"name": "write_file", "arguments": {"path": "a.txt", "content": "x"}}';
  world.model.script(`<tool_call>\n${call}\n</tool_response>`, "Written.");
  world.telegram.say("make it");
  await world.telegram.next("Written.");
  expect(world.read("a.txt")).toBe("x");
});

test("the same call twice in one reply runs once", async () => {
  const world = await startWorld();
  const append = { name: "write_file", args: { path: "a.txt", content: "x", append: true } };
  world.model.script({ calls: [append, append] }, "Written.");
  world.telegram.say("add it");
  await world.telegram.next("Written.");
  expect(world.read("a.txt")).toBe("x");
});
