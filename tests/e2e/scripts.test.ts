import { existsSync, readdirSync, readFileSync, symlinkSync, watch } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { webSink } from "../fakes/safety-rig.ts";
import { call, pass } from "../fakes/script.ts";
import { startWorld, until, type World } from "../fakes/world.ts";
import { treeOf } from "../tools/script/rig.ts";

const RULES = "~/.legwork/rules.yaml";
const many = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`in/${n}.txt`, `${n}`]));

function begin({ model, telegram }: World, code: string) {
  model.script(call("script", { code }), "Over.");
  telegram.say("go on");
}

/** What the model was told of its script, and what the owner then got. */
async function end({ model, telegram }: World) {
  const { text } = await telegram.next("Over.");
  return { result: model.requests.at(-1)!.last, reply: text };
}

function run(world: World, code: string) {
  begin(world, code);
  return end(world);
}

const asked = ({ telegram }: World) => telegram.next(({ buttons }) => buttons.length > 0);

test("a script that only reads gets no receipt, even when it fails, and one that meant to change files does", async () => {
  const world = await startWorld({ files: { "costs.csv": 'item,amount\ntea,"1,200"\njam,34\n' } });
  expect(await run(world, 'print(sumOf(readTable("costs.csv"), "amount"))')).toEqual({
    result: "1234",
    reply: "Over.",
  });
  expect(await run(world, 'print(readText("cost.csv"))')).toEqual({
    result: expect.stringContaining("There is costs.csv"),
    reply: "Over.",
  });
  expect((await run(world, 'remove("cost.csv")')).reply).toMatch(/failed.*No files were changed/s);
});

test("moves, edits, removals and new folders are in the receipt, and /undo takes them back", async () => {
  const world = await startWorld({ files: { "a.txt": "a", "b.txt": "b", "old/c.txt": "c" } });
  symlinkSync("a.txt", join(world.workspace, "link"));
  const before = treeOf(world.workspace);
  const { reply } = await run(world, 'move("a.txt", "x/y/"); append("b.txt", "more"); remove(["old", "link"])');
  for (const name of ["x/y/a.txt", "b.txt", "old/c.txt", "link"]) expect(reply).toContain(name);
  expect([world.read("x/y/a.txt"), world.read("b.txt")]).toEqual(["a", "b\nmore\n"]);
  world.telegram.say("/undo");
  await world.telegram.next("Undid");
  expect(treeOf(world.workspace)).toEqual(before);
});

test("a script reads documents, and its questions reach the model with secrets masked", async () => {
  const pdf = readFileSync(join(import.meta.dirname, "../tools/files/samples/invoice.pdf"));
  const world = await startWorld({ files: { "in/1.pdf": pdf, "in/2.pdf": pdf } });
  world.write("note.txt", `key ${world.telegram.token}`);
  const code = 'print(new Set(listFiles("in").map(readText)).size, ask("Colour?", readText("note.txt")))';
  world.model.script(call("script", { code }), "red", "Over.");
  world.telegram.say("go on");
  expect((await end(world)).result).toBe("1 red");
  expect(world.model.requests[1].text).not.toContain(world.telegram.token);
});

describe("outside the workspace", () => {
  const files = { "~/Downloads/a.txt": "a", "~/Downloads/b.txt": "b" };

  test("one question shows the changes, and Once holds across a restart and for that call only", async () => {
    const world = await startWorld({ files });
    begin(world, 'move(listFiles("~/Downloads"), "~/Downloads/text")');
    const question = await asked(world);
    expect(question.text).toMatch(/Move 2 of 2 files.*a\.txt/s);
    await world.restart();
    world.telegram.tap(/once/i, { on: question });
    await end(world);
    expect(world.read("~/Downloads/text/b.txt")).toBe("b");

    begin(world, 'remove("~/Downloads/text")');
    world.telegram.tap(/^no/i, { on: await asked(world) });
    expect((await end(world)).reply).toContain("refused");
    expect(world.read("~/Downloads/text/b.txt")).toBe("b");
  });

  test("a file that changes while the question waits is spared, and Always is not asked again", async () => {
    const world = await startWorld({ files });
    begin(world, 'remove("~/Downloads/a.txt")');
    const question = await asked(world);
    world.write("~/Downloads/a.txt", "newer");
    world.telegram.tap(/always/i, { on: question });
    expect((await end(world)).result).toContain("changed meanwhile");
    await run(world, 'remove("~/Downloads/b.txt")');
    expect(Object.values(treeOf(join(world.userHome, "Downloads")))).toEqual(["newer"]);
  });

  test("a link is ruled on where it lies, not where it leads", async () => {
    const world = await startWorld({ files: { ...files, "mine.txt": "" } });
    symlinkSync(join(world.workspace, "mine.txt"), join(world.userHome, "Downloads/link"));
    begin(world, 'remove("~/Downloads/link")');
    expect((await asked(world)).text).toContain("Downloads");
  });
});

describe("the owner's rules", () => {
  test("a rule against a tool holds for a script that would do its work", async () => {
    const world = await startWorld({ files: { "a.txt": "a" } });
    for (const tool of ["script", "shell", "read_file", "write_file", "edit_file"]) {
      world.write(RULES, `deny:\n  - tool: ${tool}\n`);
      expect((await run(world, 'append("a.txt", "more")')).result).toContain("owner's rules");
    }
    expect(world.read("a.txt")).toBe("a");
    world.write(RULES, "ask:\n  - tool: edit_file\n");
    begin(world, 'append("a.txt", "more")');
    world.telegram.tap(/once/i, { on: await asked(world) });
    await end(world);
    expect(world.read("a.txt")).toBe("a\nmore\n");
  });

  test("secrets and closed paths are neither read, moved nor taken for empty", async () => {
    const rules = "deny:\n  - path: tax\n  - path: pay.txt\n  - write: kept.txt\n";
    const closed = { "~/.ssh/id": "hush", "~/app/.env": "hush", "tax/a.txt": "hush", "pay.txt": "hush" };
    const world = await startWorld({ files: { ...closed, "kept.txt": "kept", [RULES]: rules } });
    const before = treeOf(world.workspace);
    for (const code of ['print(listFiles("~/.ssh").length)', 'copy("~/app", "app")', 'move("pay.txt", "open.txt")'])
      expect((await run(world, code)).result).toMatch(/closed to scripts|not copied/);
    expect((await run(world, "print(listFiles().map(readText))")).result).toMatch(
      /^kept\n+Left out, as closed.*`tax`, `pay\.txt`/s,
    );
    expect((await run(world, 'save("new.txt", ""); remove("kept.txt")')).result).toContain("owner's rules");
    expect(treeOf(world.workspace)).toEqual(before);
    expect(world.model.requests.at(-1)!.text).not.toContain("hush");
  });
});

describe("a bad script changes nothing, and the model is told why", () => {
  test("one that floods, crashes, fills the memory or reaches outside", async () => {
    const [world, sink] = [await startWorld({ files: { "a.txt": "a" } }), await webSink()];
    const cases = {
      'for (;;) print("more")': /printed too much/,
      "process.abort()": /no result/,
      'async function main() { await null; await null; throw new Error("late") } main()': /late/,
      'process.getBuiltinModule("fs").writeFileSync("b.txt", "b")': /read-only|not permitted/,
      [`await fetch("http://${sink.host}/")`]: /fetch failed|network/,
      ...(process.platform === "linux" && { "Array.from({ length: 9 }, () => Buffer.alloc(1e9))": /allocat|memory/ }),
    };
    for (const [code, why] of Object.entries(cases))
      expect((await run(world, `remove("a.txt"); ${code}`)).result).toMatch(why);
    expect([readdirSync(world.workspace), sink.received]).toEqual([["a.txt"], []]);
  });

  test("one that loops", async () => {
    const world = await startWorld({ files: { "a.txt": "a" } });
    begin(world, 'remove("a.txt"); for (;;);');
    await pass(world.clock, 2000, () => world.model.requests.some(({ last }) => last.includes("still running")));
    expect(world.read("a.txt")).toBe("a");
  });

  test.runIf(process.platform === "linux")("any, where there is no sandbox", async () => {
    const world = await startWorld({ env: { PATH: "/nowhere" } });
    expect((await run(world, 'save("a.txt", "a")')).result).toContain("no working sandbox");
    expect(readdirSync(world.workspace)).toEqual([]);
  });
});

test("a stop ends the changes part of the way, and /undo takes back those that were made", async () => {
  const world = await startWorld({ files: { "a.txt": "a" } });
  const copies = join(world.workspace, "copies");
  begin(world, 'for (let n = 0; n < 1500; n++) copy("a.txt", "copies/" + n + ".txt")');
  await until(() => existsSync(copies));
  world.telegram.say("/stop");
  await world.telegram.next("Stopped");
  expect(readdirSync(copies).length).toBeLessThan(1500);
  world.telegram.say("/undo");
  await world.telegram.next("Undid");
  expect(readdirSync(world.workspace)).toEqual(["a.txt"]);
});

test("kills during the rehearsal and during the changes lose nothing and repeat nothing", async () => {
  const count = 300;
  const world = await startWorld({
    process: true,
    start: false,
    files: { ...many(count), "log.txt": "", "../tmp/.keep": "" },
  });
  const [temporary, inbox] = [join(world.userHome, "tmp"), join(world.workspace, "in")];
  // A socket's path is short, so the folder that holds it must be too.
  if (tmpdir().length < 10) world.env.TMPDIR = temporary;
  const rehearsals = () => readdirSync(temporary, { recursive: true }).filter((path) => /checks\/run-/.test(`${path}`));
  const before = treeOf(world.workspace);
  await world.start();
  begin(world, 'while (!exists("../go")); append("log.txt", "once"); move(listFiles("in"), "out")');
  await until(() => (world.env.TMPDIR ? rehearsals().length : world.model.requests.length));
  await world.kill();
  expect(treeOf(world.workspace)).toEqual(before);

  await world.start();
  await new Promise((killed) => {
    const watcher = watch(inbox, () => killed(watcher.close() ?? world.kill()));
    world.write("~/go", "");
  });
  expect(readdirSync(inbox)).not.toEqual([]);

  await world.start();
  const { result, reply } = await end(world);
  expect([result, reply]).toEqual([
    expect.stringContaining(`Moved ${count} files`),
    expect.not.stringContaining("failed"),
  ]);
  expect([world.read("log.txt"), readdirSync(join(world.workspace, "out")).length]).toEqual(["once\n", count]);
  expect([rehearsals(), existsSync(join(inbox, "0.txt"))]).toEqual([[], false]);
  world.telegram.say("/undo");
  await world.telegram.next("Undid");
  expect(treeOf(world.workspace)).toEqual(before);
});
