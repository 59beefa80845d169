import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { scratchBeside } from "../../../safety/exact-path.ts";
import { changesOf } from "../../../tools/script/changes.ts";
import { commit } from "../../../tools/script/commit.ts";
import { ScriptStore } from "../../../tools/script/store.ts";
import { madeBy } from "../../../tools/script/tool.ts";
import { testCore } from "../../fakes/core.ts";
import { put, textOf } from "../../fakes/safety-rig.ts";
import { noUndo, overlayOn, scope, treeOf } from "./rig.ts";

function rig() {
  const core = testCore();
  const store = new ScriptStore(core);
  const ws = (name: string) => join(core.workspace, name);
  for (const name of ["a.txt", "b.txt"]) put(ws(name), name);
  const overlay = overlayOn(core);
  async function apply({ signal, killed }: { signal?: AbortSignal; killed?: boolean } = {}) {
    const script = store.add(scope, "code", overlay.rehearsal, false);
    if (killed) store.update(script, { state: "applying" });
    await commit({ core, store, ...noUndo }, script, signal);
    return store.find(scope.work, "code")!;
  }
  return { core, ws, apply, ...overlay };
}

/** A signal that runs `act` before the second step, and aborts if that says so. */
function betweenSteps(act: () => unknown) {
  let steps = 0;
  return Object.defineProperty({}, "aborted", { get: () => ++steps === 2 && act() === true }) as AbortSignal;
}

test.each(["a.txt", "b.txt", "new.txt"])("nothing is changed if %s is saved after the rehearsal", async (name) => {
  const { ws, apply, save, readText, remove } = rig();
  remove("b.txt");
  save("new.txt", readText("a.txt"));
  put(ws(name), "the owner's");
  expect(await apply()).toMatchObject({ state: "stale", error: name, made: 0 });
  expect(textOf(ws(name))).toBe("the owner's");
});

test("a file that is saved while earlier steps are made is spared", async () => {
  const { ws, apply, remove } = rig();
  remove(["a.txt", "b.txt"]);
  const signal = betweenSteps(() => put(ws("b.txt"), "the owner's"));
  expect(await apply({ signal })).toMatchObject({ state: "stale", made: 1 });
  expect(textOf(ws("b.txt"))).toBe("the owner's");
});

test("a stop ends it between two steps, and the receipt has only those that were made", async () => {
  const { ws, apply, remove } = rig();
  remove(["a.txt", "b.txt"]);
  const script = await apply({ signal: betweenSteps(() => true) });
  expect([script.state, madeBy(script)]).toEqual(["broken", [{ kind: "delete", path: ws("a.txt") }]]);
  expect(textOf(ws("b.txt"))).toBe("b.txt");
});

test("a script that has ended keeps its receipt, and not its files' contents", async () => {
  const { apply, save } = rig();
  save("large.txt", "x".repeat(100_000));
  const script = await apply();
  expect(JSON.stringify(script).length).toBeLessThan(1000);
  expect(madeBy(script)).toMatchObject([{ kind: "create" }]);
});

test("a file that is moved away and copied back is described as copied", () => {
  const { ws, rehearsal, move, copy } = rig();
  move("a.txt", "c.txt");
  copy("c.txt", "a.txt");
  expect(changesOf(rehearsal)).toEqual([{ kind: "copy", from: ws("a.txt"), path: ws("c.txt") }]);
});

test("what could only fail half-way fails in the rehearsal", () => {
  const { ws, append, disk, move } = rig();
  fs.chmodSync(ws("a.txt"), 0o444);
  expect(() => append("a.txt", "more")).toThrow("read-only");
  expect(() => disk.write(ws("large"), Buffer.alloc(51e6))).toThrow("50 MB");
  expect(() => move(".", "../elsewhere")).toThrow("workspace itself");
});

describe("links", () => {
  test("a write goes through a link, and a removal takes only the link", async () => {
    const { core, ws, apply, append, remove, save } = rig();
    put(ws("real/c.txt"), "c");
    fs.symlinkSync("a.txt", ws("to-a.txt"));
    fs.symlinkSync("real", ws("to-real"));
    append("to-a.txt", "more");
    remove("to-real");
    expect(() => save("to-real/d.txt", "d")).toThrow("link");
    await apply();
    expect(Object.values(treeOf(core.workspace))).toEqual(["a.txt\nmore\n", "b.txt", "(folder)", "c", "-> a.txt"]);
  });

  test("a folder that has become a link since the rehearsal is not written through", async () => {
    const { ws, apply, copy } = rig();
    for (const name of ["out", "../elsewhere"]) fs.mkdirSync(ws(name));
    copy("a.txt", "out");
    fs.rmdirSync(ws("out"));
    fs.symlinkSync("../elsewhere", ws("out"));
    expect((await apply()).state).toBe("broken");
    expect(fs.readdirSync(ws("../elsewhere"))).toEqual([]);
  });
});

const hasSecondDisk = fs.existsSync("/dev/shm") && fs.statSync("/dev/shm").dev !== fs.statSync(tmpdir()).dev;

test.runIf(hasSecondDisk).each([
  ["during its copy", (to: string) => put(scratchBeside(to), "a.t"), "applied"],
  ["after its copy", (to: string) => put(to, "a.txt"), "applied"],
  ["and then finds another file in its place", (to: string) => put(to, "other"), "stale"],
])("a move between disks that is killed %s loses nothing", async (_, leave, state) => {
  const disk = fs.mkdtempSync("/dev/shm/legwork-");
  onTestFinished(() => fs.rmSync(disk, { recursive: true }));
  const { ws, apply, move } = rig();
  const to = join(disk, "a.txt");
  move("a.txt", to);
  leave(to);
  expect((await apply({ killed: true })).state).toBe(state);
  expect([textOf(ws("a.txt")), treeOf(disk)]).toEqual(
    state === "applied" ? [undefined, { [to]: "a.txt" }] : ["a.txt", { [to]: "other" }],
  );
});
