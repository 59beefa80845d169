import { expect, test } from "vitest";
import { startWorld } from "../fakes/world.ts";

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
