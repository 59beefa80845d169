import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startWorld, type World } from "../fakes/world.ts";

const call = (name: string, args: object) => ({ calls: [{ name, args }] });

/** One turn with one call. Gives the result as the model saw it. */
async function turn({ model, telegram }: World, name: string, args: object) {
  model.script(call(name, args), "Finished.");
  telegram.say("go on");
  await telegram.next("Finished.");
  return model.requests.at(-1)!.last;
}

test("A5: a file is not replaced unread, or after it changed, and a replaced one can be undone", async () => {
  const memory = "- a fact worth keeping\n".repeat(610);
  const world = await startWorld({ files: { "MEMORY.md": memory } });
  const replace = () => turn(world, "write_file", { path: "MEMORY.md", content: "likes tea" });
  expect(await replace()).toContain("unread");

  await turn(world, "read_file", { path: "MEMORY.md", offset: 600 });
  world.write("MEMORY.md", `${memory}- by hand\n`);
  expect(await replace()).toContain("changed since");
  expect(world.read("MEMORY.md")).toContain("by hand");

  await turn(world, "read_file", { path: "MEMORY.md", offset: 600 });
  await world.restart();
  await replace();
  expect(world.read("MEMORY.md")).toBe("likes tea");
  world.telegram.say("/undo");
  await world.telegram.next(/Put back.*MEMORY\.md/s);
  expect(world.read("MEMORY.md")).toBe(`${memory}- by hand\n`);
});

test("the part of a long output that was left out can be read from where its note says", async () => {
  const world = await startWorld();
  const clipped = await turn(world, "shell", { command: "seq 300000" });
  const next = JSON.parse(/read_file (\{.*?\})/.exec(clipped)![1]!);
  expect(await turn(world, "read_file", next)).toContain(`${next.offset}\n${next.offset + 1}\n`);
});

test("a small model's names for things work, and a search keeps out of secrets", async () => {
  const world = await startWorld({
    files: { "~/project/.env": "TOKEN=canary-0000", "~/project/main.py": "read(TOKEN)" },
  });
  const found = await turn(world, "grep", { query: "TOKEN", directory: "~/project" });
  expect(found).toContain("main.py:1");
  expect(found).not.toContain("canary");
});

test("the built product reads a PDF", async () => {
  const invoice = readFileSync(new URL("../tools/files/samples/invoice.pdf", import.meta.url));
  const world = await startWorld({ process: true, files: { "invoice.pdf": invoice } });
  expect(await turn(world, "read_file", { path: "invoice.pdf" })).toContain("Total 1,250");
});
