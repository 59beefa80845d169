import { openCore } from "../../core/core.ts";
import { messageOf } from "../../core/errors.ts";
import type { Environment } from "../../core/paths.ts";
import manifest from "../../package.json" with { type: "json" };
import { printable } from "../terminal/display.ts";
import { CHECKS, type Finding, fail } from "./checks.ts";

const LEVEL_WIDTH = 6;
const AREA_WIDTH = 11;

/** `legwork doctor`. It is safe beside a running service. Gives whether nothing failed. */
export async function doctor(env: Environment, print: (line: string) => void = console.log): Promise<boolean> {
  print(`Legwork ${manifest.version}, Node ${process.versions.node}, ${process.platform} ${process.arch}\n`);
  // Each check reports its own warnings.
  const core = openCore({ env, print: () => {} });
  const running = Object.entries(CHECKS).map(async ([area, check]): Promise<[string, Finding[]]> => {
    try {
      return [area, await check(core)];
    } catch (error) {
      return [area, [fail(`It could not be checked: ${messageOf(error)}`)]];
    }
  });

  let failures = 0;
  for (const pending of running) {
    const [area, findings] = await pending;
    for (const { level, text } of findings) {
      const shown = printable(core.secrets.mask(text)).replace(/\n+/g, `\n${" ".repeat(LEVEL_WIDTH + AREA_WIDTH)}`);
      print((level === "fail" ? "FAIL" : level).padEnd(LEVEL_WIDTH) + area.padEnd(AREA_WIDTH) + shown);
      if (level === "fail") failures++;
    }
  }
  core.db.close();
  print(failures === 0 ? "\nNothing needs fixing." : `\n${failures} to fix.`);
  return failures === 0;
}
