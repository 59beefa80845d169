import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { safetyFeature } from "../../cli/features/safety.ts";
import { openCore } from "../../core/core.ts";
import { type Figure, median, timeEach } from "./figure.ts";

const ROUNDS = 40;

export default async function measure(): Promise<Figure[]> {
  const userHome = realpathSync(mkdtempSync(join(tmpdir(), "legwork-bench-")));
  const core = openCore({ env: { PATH: process.env.PATH, HOME: userHome } });
  const safety = safetyFeature(core, () => {});
  const shell = safety.tools![0]!;
  // The library scans the current folder on every command, so it is measured at its best: in an empty one.
  const cwd = process.cwd();
  mkdirSync(join(userHome, "empty"));
  process.chdir(join(userHome, "empty"));
  await SandboxManager.initialize({
    network: { allowedDomains: [], deniedDomains: [] },
    filesystem: { denyRead: [core.paths.home], allowWrite: [core.workspace], denyWrite: [] },
  });

  async function library() {
    await promisify(execFile)("bash", ["-c", await SandboxManager.wrapWithSandbox("echo hi")], { cwd: core.workspace });
    SandboxManager.cleanupAfterCommand();
  }
  async function legwork() {
    const scope = { work: "bench", chat: "bench:1", lang: "en" as const };
    const context = {
      scope,
      transcript: "t",
      signal: AbortSignal.any([]),
      room: 999,
      readOutside: false,
      knowsLink: () => false,
    };
    const input = { command: "echo hi" };
    await safety.gate.check("shell", shell.effects(input, context), context);
    const result = await shell.run(input, context);
    if (result.kind !== "done" || result.text !== "hi") throw new Error(`echo gave ${JSON.stringify(result)}`);
  }
  try {
    // They take turns, so that a busy moment slows both.
    const samples = await timeEach(ROUNDS * 2, (index) => (index % 2 ? legwork() : library()));
    const [alone, ours] = [0, 1].map((side) => median(samples.filter((_, index) => index % 2 === side))) as [
      number,
      number,
    ];
    return [
      { name: "`echo` through the sandbox library alone", value: alone, unit: "ms" },
      { name: "`echo` through the gate and `shell`", value: ours, unit: "ms" },
      { name: "What the gate and `shell` add to the library", value: ours - alone, unit: "ms", under: 10 },
    ];
  } finally {
    process.chdir(cwd);
    await Promise.all([SandboxManager.reset(), safety.close?.()]);
    core.db.close();
    rmSync(userHome, { recursive: true, force: true });
  }
}
