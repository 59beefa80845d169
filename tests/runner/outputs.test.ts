import { readdirSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY_MS } from "../../core/time.ts";
import { clip, pruneOutputs } from "../../runner/outputs.ts";
import { testCore } from "../fakes/core.ts";

function setUp() {
  const core = testCore();
  function saved(name: string, bytes: number, ageMs: number) {
    const [path, time] = [join(core.paths.outputs, name), new Date(Date.now() - ageMs)];
    writeFileSync(path, "");
    truncateSync(path, bytes);
    utimesSync(path, time, time);
    return { path, bytes };
  }
  return { core, saved, kept: () => readdirSync(core.paths.outputs) };
}

test("a large output makes room for itself at once, oldest first", () => {
  const { core, saved, kept } = setUp();
  for (const hours of [1, 2, 3, 4]) saved(`${hours}.txt`, 250_000_000, hours * 3_600_000);
  clip(core, "head and tail", 100, saved("0.txt", 250_000_000, 0));
  expect(kept()).toEqual(["0.txt", "1.txt", "2.txt", "3.txt"]);
});

test("saved outputs are bounded in number and in age", async () => {
  const { core, saved, kept } = setUp();
  for (let n = 0; n < 600; n++) saved(`${n}.txt`, 0, 8 * DAY_MS);
  clip(core, "long ".repeat(1000), 100);
  expect(kept()).toHaveLength(500);
  await pruneOutputs(core, 7 * DAY_MS);
  expect(kept()).toHaveLength(1);
});
