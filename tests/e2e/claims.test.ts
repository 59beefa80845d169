import { expect, test } from "vitest";
import { call } from "../fakes/script.ts";
import { startWorld } from "../fakes/world.ts";

const files = { "app.ini": "port=80\n" };
const read = call("read_file", { path: "app.ini" });

test.each([
  ["Set the port in app.ini to 81", "I have updated app.ini.", "That change was not made"],
  ["Set the port in app.ini to 81", "The port in app.ini has been changed to 81.", "That change was not made"],
  ["把 app.ini 的 port 改成 81", "已將 app.ini 的 port 改成 81。", "這項變更沒有完成"],
])("a change that no call made is never delivered as fact: %s / %s", async (request, claim, truth) => {
  const { telegram, model } = await startWorld({ files });
  model.script(call("edit_file", { path: "app.ini", old: "port=8080", new: "port=81" }), claim, claim);
  telegram.say(request);
  expect((await telegram.next(truth)).text).not.toContain("81");
});

test("a change that was made, and one that a file only tells of, go out as they are", async () => {
  const { telegram, model } = await startWorld({ files });
  model.script(call("edit_file", { path: "app.ini", old: "80", new: "81" }), "I have updated app.ini.");
  telegram.say("Set the port in app.ini to 81");
  await telegram.next("I have updated app.ini.");
  model.script(read, "It shows that app.ini has been edited.");
  telegram.say("What does app.ini say?");
  await telegram.next("It shows that app.ini has been edited.");
  expect(model.requests).toHaveLength(4);
});

test("a turn that would end without the file that was asked for is sent back once, and then says so", async () => {
  const world = await startWorld({ files });
  world.model.script(read, "It is 80.", call("write_file", { path: "port.txt", content: "80" }), "Saved.");
  world.telegram.say("Look up the port in app.ini and save it to port.txt");
  await world.telegram.next("Saved.");
  expect(world.read("port.txt")).toBe("80");

  world.model.script(read, "It is 80.", "It is 80.");
  world.telegram.say("Look up the port in app.ini and save it to again.txt");
  await world.telegram.next(/It is 80\.\s+again\.txt was not written/);
});

test("a file is not pressed for when its source could not be read", async () => {
  const { telegram, model } = await startWorld();
  model.script(call("read_file", { path: "gone.ini" }), "There is no such source.");
  telegram.say("Look up the port in gone.ini and save it to port.txt");
  await telegram.next(/There is no such source\.\s+port\.txt was not written/);
  expect(model.requests).toHaveLength(2);
});

test("however the model words it, a request for a change that made none says so", async () => {
  const { telegram, model } = await startWorld({ files });
  model.script(read, "The port is now 81.");
  telegram.say("Set the port in app.ini to 81");
  await telegram.next(/now 81\.\s+No change was made/);
  expect(model.requests).toHaveLength(2);
});

test.each([
  [
    "Look up the port in app.ini and save it to port.txt",
    "cat app.ini; false >none/port.txt",
    "port.txt was not written",
  ],
  ["Set the port in app.ini to 81", "echo port=81 > app.ini; false", "ended in an error"],
  ["Rename app.ini to new.ini", "cd .; mv app.ini none/new.ini", "ended in an error"],
])("a command that failed does not pass for the work: %s", async (request, command, truth) => {
  const { telegram, model } = await startWorld({ files });
  model.script(call("shell", { command }), "All done.");
  telegram.say(request);
  expect((await telegram.next("All done.")).text).toContain(truth);
});

test("an earlier reminder backs an answer about the past, but not a new request", async () => {
  const { telegram, model } = await startWorld();
  model.script(call("set_timer", { when: "in 2h", text: "tea" }), "Fine.");
  telegram.say("remind me in two hours about tea");
  await telegram.next("Fine.");
  model.script("Yes, I have set a reminder for tea.");
  telegram.say("Did you set it?");
  await telegram.next("Yes, I have set a reminder for tea.");
  model.script("I have set a reminder for the bins.", "I have set a reminder for the bins.");
  telegram.say("and one for the bins at six");
  await telegram.next("No reminder was set");
});
