import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { make } from "../../../tools/script/apply.ts";
import { type Change, changesOf } from "../../../tools/script/changes.ts";
import { commit } from "../../../tools/script/commit.ts";
import type { Overlay } from "../../../tools/script/sandboxed/overlay.ts";
import { ScriptStore } from "../../../tools/script/store.ts";
import { testCore } from "../../fakes/core.ts";
import { put } from "../../fakes/safety-rig.ts";
import { FOLDER, noUndo, overlayOn, scope, treeOf } from "./rig.ts";

const FILES = ["a", "b", "d/a", "d/d/a", "e/b"];
const path = fc.constantFrom(...FILES, "c", "d", "e", "d/d", "a/a", "e/d", "f/g", ".");
const operation = fc.tuple(
  fc.constantFrom("save", "append", "move", "copy", "rename", "remove", "makeFolder"),
  path,
  path,
);

function viewOf(disk: Overlay, folder: string, tree: Record<string, string> = {}) {
  for (const path of disk.list(folder).map((name) => join(folder, name))) {
    if (disk.existing(path).kind === "folder") viewOf(disk, path, Object.assign(tree, { [path]: FOLDER }));
    else tree[path] = disk.read(path).toString();
  }
  return tree;
}

/** The folder as someone who had read only the changes would expect it. */
function foretold(before: Record<string, string>, changes: Change[]) {
  const tree = { ...before };
  for (const change of changes) {
    if (change.kind === "move") delete tree[change.from];
    if (change.kind !== "delete" && change.kind !== "remove-folder") continue;
    expect(before[change.path] === FOLDER).toBe(change.kind === "remove-folder");
    expect(before[change.path]).toBeDefined();
    delete tree[change.path];
  }
  for (const change of changes) {
    if (change.kind === "delete" || change.kind === "remove-folder") continue;
    // Nothing is replaced without the changes saying so.
    expect(change.path in tree).toBe(change.kind === "edit");
    if ("base64" in change) tree[change.path] = Buffer.from(change.base64, "base64").toString();
    else tree[change.path] = "from" in change ? before[change.from] : FOLDER;
  }
  return tree;
}

test("the real folder ends as the script saw it and as its changes say, wherever a kill falls", async () => {
  const core = testCore();
  const { workspace } = core;
  const store = new ScriptStore(core);
  const property = fc.asyncProperty(
    fc.array(operation, { maxLength: 12, size: "max" }),
    fc.nat(),
    fc.boolean(),
    async (operations, killedAt, wasMadeUncounted) => {
      rmSync(workspace, { recursive: true, force: true });
      mkdirSync(workspace);
      for (const name of FILES) put(join(workspace, name), `was ${name}\n`);
      const before = treeOf(workspace);
      const { disk, rehearsal, ...helpers } = overlayOn(core);
      for (const [at, [name, first, second]] of operations.entries()) {
        try {
          if (name === "save" || name === "append") helpers[name](first, `text ${at}`);
          else helpers[name](first, second);
        } catch {
          // A script may catch a helper's refusal, and go on.
        }
      }
      const view = viewOf(disk, workspace);
      expect(treeOf(workspace)).toEqual(before);
      expect(foretold(before, changesOf(rehearsal))).toEqual(view);

      const script = store.add(scope, "", rehearsal, false);
      const made = killedAt % (rehearsal.steps.length + 1);
      for (const step of rehearsal.steps.slice(0, made + Number(wasMadeUncounted))) await make(step);
      store.update(script, { state: "applying", made });
      const [resumed] = store.interrupted();
      await commit({ core, store, ...noUndo }, resumed);
      expect([resumed.state, resumed.error, resumed.made]).toEqual(["applied", "", rehearsal.steps.length]);
      expect(treeOf(workspace)).toEqual(view);
    },
  );
  await fc.assert(property, { seed: 13, numRuns: 100 });
});
