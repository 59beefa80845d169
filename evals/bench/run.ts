import { readdirSync } from "node:fs";
import { type Figure, rounded } from "./figure.ts";

async function measureAlone(wanted: string[]) {
  const names = readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
  const unknown = wanted.find((name) => !names.includes(name));
  if (unknown) throw new Error(`"${unknown}" is not one of: --peers, ${names.join(", ")}`);

  console.log("| Measure | Result | Goal |\n|---|---|---|");
  for (const file of wanted.length > 0 ? wanted : names) {
    const figures: Figure[] = await (await import(`./${file}.bench.ts`)).default();
    for (const { name, value, unit, under } of figures) {
      const goal = under === undefined ? "" : `under ${under}${value < under ? "" : ": **missed**"}`;
      console.log(`| ${name} | ${rounded(value)} ${unit} | ${goal} |`);
    }
  }
}

const words = process.argv.slice(2);
if (words.includes("--peers")) {
  const { comparePeers } = await import("./peers/run.ts");
  await comparePeers(words.filter((word) => word !== "--peers"));
} else await measureAlone(words);
