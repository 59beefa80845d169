import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { safetyFeature } from "../../cli/features/safety.ts";
import { openCore } from "../../core/core.ts";
import { type Figure, median, timeEach } from "./figure.ts";

const ROUNDS = 40;

export default async function measure(): Promise<Figure[]> {
  const userHome = realpathSync(mkdtempSync(join(tmpdir(), "legwork-bench-")));
  const core = openCore({ env: { PATH: process.env.PATH, HOME: userHome } });
  const safety = safetyFeature(core, () => {});
  const shell = safety.tools![0]!;

  async function echo(command: string) {
    const scope = { work: "bench", chat: "bench:1", lang: "en" as const };
    const context = {
      scope,
      transcript: "t",
      signal: AbortSignal.any([]),
      room: 999,
      readOutside: false,
      knowsLink: () => false,
    };
    const input = { command };
    await safety.gate.check("shell", shell.effects(input, context), context);
    const result = await shell.run(input, context);
    if (result.kind !== "done" || !result.text.startsWith("hi")) throw new Error(`echo gave ${JSON.stringify(result)}`);
  }
  try {
    // A sandbox is not kept after a command that ends as if by a signal.
    const anew = await timeEach(ROUNDS, () => echo("echo hi; exit 130"));
    const kept = await timeEach(ROUNDS, () => echo("echo hi"));
    return [
      { name: "`echo` through the gate and `shell`, in a new sandbox", value: median(anew), unit: "ms" },
      { name: "`echo` through the gate and `shell`, in a kept sandbox", value: median(kept), unit: "ms", under: 20 },
    ];
  } finally {
    await safety.close?.();
    core.db.close();
    rmSync(userHome, { recursive: true, force: true });
  }
}
