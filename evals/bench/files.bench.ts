import { linkSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { filesFeature } from "../../cli/features/files.ts";
import { safetyFeature } from "../../cli/features/safety.ts";
import { undoFeature } from "../../cli/features/undo.ts";
import type { Parts } from "../../cli/parts.ts";
import { openCore } from "../../core/core.ts";
import type { Effect } from "../../runner/tool.ts";
import { callTool } from "../../tests/tools/files/rig.ts";
import { type Figure, median, timeEach } from "./figure.ts";

export default async function measure(): Promise<Figure[]> {
  const userHome = mkdtempSync(join(tmpdir(), "legwork-"));
  const core = openCore({ env: { PATH: process.env.PATH, HOME: userHome } });
  const notify = () => {};
  const { confinement } = safetyFeature(core, notify);
  const parts = { core, notify, confinement } as unknown as Parts;
  const pathOf = (n: number) => join(core.workspace, `folder-${Math.floor(n / 100)}`, `file-${n}.txt`);
  const fill = (from: number, to: number) => {
    for (let n = from; n < to; n++) {
      if (n % 100 === 0) mkdirSync(dirname(pathOf(n)));
      // Further names for the first files are far quicker to make and delete, and are read like any other.
      if (n < 10_000) writeFileSync(pathOf(n), `This is note ${n}.\n`.repeat(20));
      else linkSync(pathOf(n % 10_000), pathOf(n));
    }
  };
  try {
    fill(0, 10_000);
    const { changes, close } = undoFeature(parts);
    const checkpoints: number[] = [];
    for (let turn = 0; turn < 12; turn++) {
      const effects: Effect[] = [{ kind: "command", command: "make", needs: [] }];
      const scope = { work: `turn-${turn}`, chat: "terminal:owner", lang: "en" as const };
      checkpoints.push(...(await timeEach(1, () => changes.before(effects, scope))));
      changes.after(effects, scope);
      await changes.settle(scope.work);
    }
    await close?.();

    fill(10_000, 100_000);
    const search = filesFeature(parts).tools!.find(({ spec }) => spec.name === "search_files")!;
    const timeSearch = async (pattern: string) => (await timeEach(1, () => callTool(search, { pattern })))[0]!;
    return [
      {
        name: "Checkpoint of an unchanged 10,000-file workspace",
        value: median(checkpoints.slice(1)),
        unit: "ms",
        under: 150,
      },
      { name: "The first checkpoint of it", value: checkpoints[0]!, unit: "ms" },
      { name: "Search of 100,000 files by name", value: await timeSearch("*.csv"), unit: "ms" },
      { name: "Search of 100,000 files by text", value: await timeSearch("invoice"), unit: "ms" },
    ];
  } finally {
    core.db.close();
    rmSync(userHome, { recursive: true, force: true });
  }
}
