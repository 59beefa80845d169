import { expect, test } from "vitest";
import { call } from "../fakes/script.ts";
import { startWorld } from "../fakes/world.ts";

const files = { "app.ini": "port=80\n" };
const read = call("read_file", { path: "app.ini" });

test.each([
  ["Set the port in app.ini to 80", read, "The port is already 80."],
  ["Write a summary of app.ini", read, "It sets one port."],
  ["Save 80 as port.txt in a new folder", call("shell", { command: "mkdir n; cd n; echo 80 > port.txt" }), "Saved."],
])("a true answer goes out as it is: %s", async (request, act, answer) => {
  const { telegram, model } = await startWorld({ files });
  model.script(act, answer);
  telegram.say(request);
  expect((await telegram.next(answer.slice(0, 5))).text).toBe(answer);
  expect(model.requests).toHaveLength(2);
});
