import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { cpus, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { stayOnLoopback } from "../../peers/confine.ts";
import { largeFolder, SIZES, type Size, writeNotes } from "./inputs.ts";
import { SECTIONS, type Section, WrongResult, warmUp } from "./measure.ts";
import { openStage, type Stage } from "./stage.ts";
import { legwork, SYSTEMS } from "./systems.ts";
import { type Column, comparison, growth } from "./table.ts";

const TITLES: Record<Size, string> = {
  small: "Small inputs: a new install, and 10 files in the workspace",
  large: "Large inputs: a year of use, and 100,000 files in the workspace",
};

const NOTES = [
  "Times are medians unless marked. `n` is the number of samples or messages where time ran out before Legwork's count.",
  "An empty cell does not apply: pi has no chat channel, nanobot has no LINE, and OpenClaw's LINE plugin documents no setting for LINE's address.",
  "Only Legwork's commands run in a sandbox. OpenClaw runs with its 300 ms debounce off.",
  "The year of use is given to Legwork and nanobot. OpenClaw keeps only this run's messages, and pi starts each command afresh.",
];

const began = performance.now();
const progress = (line: string) => console.error(`${Math.round((performance.now() - began) / 1000)} s: ${line}`);

/** The words that name some of `all` choose those; none chooses all. */
function chosen<Choice>(words: string[], all: readonly Choice[], nameOf: (choice: Choice) => string): Choice[] {
  const named = all.filter((choice) => words.includes(nameOf(choice).toLowerCase()));
  return named.length > 0 ? named : [...all];
}

/** A section that fails costs only its own cells: the next one finds the gateway started anew. */
async function measure(stage: Stage, size: Size, sections: [string, Section][], { cells }: Column) {
  let isWarm = false;
  for (const [name, section] of sections.filter(([, each]) => each.suits(stage, size))) {
    progress(`${stage.system.name}, ${size}, ${name}`);
    try {
      if (!isWarm && !["start", "line", "ask"].includes(name)) {
        if (stage.system.gateway && !stage.isRunning()) await stage.start();
        const first = await warmUp(stage);
        if (size === "small") cells.small = { ...first, ...cells.small };
        isWarm = true;
      }
      Object.assign(cells[size], await section.run(stage, size));
    } catch (error) {
      console.error(error);
      for (const measure of section.gives) cells[size][measure] = { failed: (error as Error).message.split("\n")[0]! };
      if (error instanceof WrongResult) continue;
      await stage.stop();
      isWarm = false;
    }
  }
}

export async function comparePeers(words: string[]): Promise<void> {
  const known = [...SYSTEMS.map(({ name }) => name.toLowerCase()), ...SIZES, ...Object.keys(SECTIONS)];
  const unknown = words.find((word) => !known.includes(word));
  if (unknown) throw new Error(`"${unknown}" is not one of: ${known.join(", ")}`);
  const systems = chosen(words, SYSTEMS, ({ name }) => name);
  const sizes = chosen(words, SIZES, String);
  const sections = chosen<[string, Section]>(words, Object.entries(SECTIONS), ([name]) => name);
  const present = systems.filter((system) => system.version());
  if (present.some((system) => system !== legwork)) stayOnLoopback();

  const notes = systems
    .filter((system) => !present.includes(system))
    .map(({ name }) => `${name} was not run: it is not installed in \`PEERS_DIR\`.`);
  const columns = present.map((system): Column => ({ system, cells: { small: {}, large: {} } }));
  const root = realpathSync(mkdtempSync(join(tmpdir(), "bench-")));
  const large = largeFolder(root);
  try {
    for (const column of columns) {
      const { system } = column;
      let stage: Stage | undefined;
      for (const size of sizes) {
        try {
          // Legwork's year is made from an empty database. A peer goes on from its small run.
          if (!stage || system === legwork) {
            await stage?.close();
            stage = await openStage(system, join(root, `${system.name}-${size}`.toLowerCase()));
            writeNotes(stage.setup.workspace);
            progress(`${system.name}, first start`);
            if (system.gateway) await stage.start();
          }
          if (size === "large") {
            progress(`${system.name}, making the large inputs`);
            await stage.stop();
            await system.age?.(stage);
            large.moveTo(stage.setup.workspace);
          }
          await measure(stage, size, sections, column);
        } catch (error) {
          console.error(error);
          notes.push(`${system.name} was not run on ${size} inputs: ${(error as Error).message.split("\n")[0]}.`);
        }
        const failures = Object.values(column.cells[size]).flatMap((cell) => (cell && "failed" in cell ? cell : []));
        notes.push(...new Set(failures.map(({ failed }) => `${system.name} failed on ${size} inputs: ${failed}.`)));
      }
      await stage?.close();
    }

    const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
    console.log(`${cpus().length} cores of ${cpus()[0]?.model}, ${memory}. Legwork ran on Node ${process.version}.`);
    for (const size of sizes) console.log(`\n### ${TITLES[size]}\n\n${comparison(size, columns)}`);
    if (sizes.length > 1 && present[0] === legwork) {
      console.log(`\n### Legwork, large against small\n\n${growth(columns[0]!)}`);
    }
    console.log(`\n${[...notes, ...NOTES].map((note) => `- ${note}`).join("\n")}`);
  } finally {
    rmSync(root, { recursive: true, force: true });
    progress("done");
  }
}
