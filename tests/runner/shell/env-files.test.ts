import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../../runner/sandbox/environment.ts";
import { testCore } from "../../fakes/core.ts";
import { until } from "../../fakes/open-world.ts";
import { put, safetyRig } from "../../fakes/safety-rig.ts";

const onLinux = test.skipIf(process.platform !== "linux");

onLinux("a .env saved in the middle of a work is hidden from a command that goes near it", async () => {
  const { shell, home } = safetyRig();
  await shell("true");
  const lines = ["cd ~/0 && cat app/.e*", "grep -r KEY ~/1", "cat ~/2/*/.e*"];
  for (const [at, line] of lines.entries()) {
    put(home(`${at}/app/.env`), "KEY=canary");
    put(home(`${at}/app/.editorconfig`), "KEY=plain");
    expect((await shell(line)).text).toMatch(/^(?!.*canary).*plain/s);
  }
});

onLinux("so is one outside the home folder", async () => {
  const { shell } = safetyRig();
  const project = testCore().paths.userHome;
  put(join(project, ".env"), "KEY=canary");
  put(join(project, "notes"), "KEY=plain");
  expect((await shell(`grep -r KEY ${project}`)).text).toMatch(/^(?!.*canary).*plain/s);
});

onLinux("a script that names no folder cannot read one that is a few seconds old", async () => {
  const { shell, core, home, ws } = safetyRig();
  put(ws("look.sh"), "cat ~/code/app/.env ~/code/app/notes");
  await shell("true");
  put(home("code/app/.env"), "canary");
  put(home("code/app/notes"), "plain");
  await core.clock.advance(6000);
  expect((await shell("sh look.sh")).text).toMatch(/^(?!.*canary).*plain/s);
});

onLinux("a huge home folder holds a command up for a moment, and what was found before stays hidden", async () => {
  const other = testCore();
  const [bin, huge] = [join(other.paths.userHome, "bin"), join(other.paths.userHome, "huge")];
  const rg = `#!/bin/sh\n[ -e ${huge} ] && : >${huge}.searched && exec /bin/sleep 600\nexec ${findProgram(other, "rg")} "$@"`;
  put(join(bin, "rg"), rg, 0o755);
  const { shell, restart, core, home, ws } = safetyRig({ PATH: `${bin}:${process.env.PATH}` });
  put(home("a/b/c/d/e/.env"), "canary");
  put(ws("look.sh"), "cat ~/a/b/c/d/e/.env; echo ran");
  await shell("true");

  put(huge, "");
  await restart();
  const first = shell("sh look.sh");
  await until(() => existsSync(`${huge}.searched`));
  await core.clock.advance(500);
  expect((await first).text).toMatch(/^(?!.*canary).*ran/s);
  expect((await shell("echo next", { work: "w2" })).text).toBe("next");
});
