import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openCore } from "../../core/core.ts";
import { FakeClock } from "./clock.ts";

/** A real core in a temporary home, with a settable clock, removed when the test ends. */
export function testCore(env: Record<string, string> = {}) {
  const userHome = realpathSync(mkdtempSync(join(tmpdir(), "legwork-")));
  const clock = new FakeClock();
  const printed: string[] = [];
  const core = openCore({
    env: { PATH: process.env.PATH, HOME: userHome, ...env },
    clock,
    print: (line) => printed.push(line),
  });
  onTestFinished(() => {
    core.db.close();
    rmSync(userHome, { recursive: true, force: true });
  });
  return { ...core, clock, printed };
}
