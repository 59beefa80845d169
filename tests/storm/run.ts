import { rmSync } from "node:fs";
import { parseArgs } from "node:util";
import { clock } from "./clock.ts";
import { disk } from "./disk.ts";
import { faults } from "./faults.ts";
import { Findings, seeded } from "./findings.ts";
import { kills } from "./kills.ts";
import { limits } from "./limits.ts";
import type { Storm } from "./rig.ts";
import { copyBuild } from "./service.ts";
import { soak } from "./soak.ts";

const SECTIONS: Record<string, (storm: Storm) => Promise<void>> = { kills, faults, disk, clock, limits, soak };
const USAGE = `npm run storm -- [${Object.keys(SECTIONS).join(" ")}] [--short] [--seed N] [--kills N] [--messages N] [--jobs N] [--only PATTERN] [--patience SECONDS] [--keep]`;

const [flag, text] = [{ type: "boolean" }, { type: "string" }] as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { short: flag, keep: flag, seed: text, kills: text, messages: text, jobs: text, only: text, patience: text },
});
const { short = false, keep = false } = values;
const seed = Number(values.seed ?? 1);
const messages = Number(values.messages ?? (short ? 500 : 100_000));
const sizes = {
  kills: Number(values.kills ?? (short ? 10 : 500)),
  messages,
  jobs: Number(values.jobs ?? Math.ceil(messages / 50)),
  patienceMs: Number(values.patience ?? 90) * 1000,
};
const isUnderstood =
  positionals.every((name) => name in SECTIONS) && [seed, ...Object.values(sizes)].every((size) => size > 0);
if (!isUnderstood || process.platform !== "linux") {
  console.error(isUnderstood ? "The storm watches processes through /proc, so it needs Linux." : USAGE);
  process.exit(2);
}

const build = copyBuild();
let broken = 0;
console.log(`Seed ${seed}, Node ${process.version}\n\n| Section | Measure | Result | Promise |\n|---|---|---|---|`);
for (const name of positionals.length > 0 ? positionals : Object.keys(SECTIONS)) {
  const findings = new Findings();
  const began = performance.now();
  const storm = {
    ...sizes,
    build,
    findings,
    short,
    keep,
    random: seeded(seed),
    only: new RegExp(values.only ?? "", "i"),
  };
  await SECTIONS[name]!(storm).catch((error) => findings.none("The section broke off", [error.stack]));
  for (const { measure, result, holds } of findings.rows) {
    console.log(`| ${name} | ${measure} | ${result} | ${holds === undefined ? "" : holds ? "kept" : "**broken**"} |`);
    if (holds === false) broken++;
  }
  console.error(`${name} took ${Math.round((performance.now() - began) / 1000)} s`);
}
rmSync(build, { recursive: true });
process.exit(broken > 0 ? 1 : 0);
