import { expect, test } from "vitest";
import { startLineWorld } from "../fakes/line-world.ts";

test("the built product carries LINE's library, for the service and for doctor", async () => {
  const world = await startLineWorld({ process: true });
  world.model.script("Heard you.");
  await world.line.say("hello");
  await world.line.next("Heard you.");
  expect((await world.run(["doctor"])).stdout).toMatch(/ok +LINE/);
});
