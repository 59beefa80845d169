import { rmSync } from "node:fs";
import { Argument, Command, InvalidArgumentError } from "commander";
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
/** The cases of a short run. None depends on time passing while healthy work is under way, so load cannot fail them. */
const SHORT_CASES =
  "^(?:Transcription|Web|Search|MCP) (?:reset|half|garbage)|webhook|document|page without end|1 GB (?:file|PDF)";

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}

const command = new Command("npm run storm --")
  .addArgument(new Argument("[sections...]", "by default, all").choices(Object.keys(SECTIONS)))
  .option("--short", "a little of each, for CI")
  .option("--seed <n>", "chooses the requests and the moments", count, 1)
  .option("--kills <n>", "by default 500", count)
  .option("--messages <n>", "in the soak; by default 100000", count)
  .option("--jobs <n>", "among those; by default one in 50", count)
  .option("--minutes <n>", "ends the kills and the soak early, each after this long", count)
  .option("--only <pattern>", "the faults, clock cases and limits whose name matches")
  .option("--patience <seconds>", "how long all must be still before what is owed counts as lost", count, 90)
  .option("--keep", "leaves the data folders, with all that was said")
  .parse();
if (process.platform !== "linux") command.error("The storm watches processes through /proc, so it needs Linux.");

const { short = false, keep = false, seed, minutes = Number.POSITIVE_INFINITY, patience, ...given } = command.opts();
const messages = given.messages ?? (short ? 300 : 100_000);
const build = copyBuild();
const plan = {
  ...{ build, short, keep, messages },
  kills: given.kills ?? (short ? 10 : 500),
  jobs: given.jobs ?? Math.ceil(messages / 50),
  only: new RegExp(given.only ?? (short ? SHORT_CASES : ""), "i"),
  patienceMs: patience * 1000,
};

let broken = 0;
console.log(`Seed ${seed}, Node ${process.version}\n\n| Section | Measure | Result | Promise |\n|---|---|---|---|`);
for (const name of command.args.length > 0 ? command.args : Object.keys(SECTIONS)) {
  const findings = new Findings();
  const began = performance.now();
  const hasTime = () => performance.now() - began < minutes * 60_000;
  await SECTIONS[name]!({ ...plan, findings, hasTime, random: seeded(seed) }).catch((error) =>
    findings.none("The section broke off", [error.stack]),
  );
  for (const { measure, result, holds } of findings.rows) {
    console.log(`| ${name} | ${measure} | ${result} | ${holds === undefined ? "" : holds ? "kept" : "**broken**"} |`);
    if (holds === false) broken++;
  }
  console.error(`${name} took ${Math.round((performance.now() - began) / 1000)} s`);
}
rmSync(build, { recursive: true });
process.exit(broken > 0 ? 1 : 0);
