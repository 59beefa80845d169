import { readdirSync } from "node:fs";
import type { Figure } from "./figure.ts";

const wanted = process.argv.slice(2);
const files = readdirSync(import.meta.dirname).filter(
  (file) => file.endsWith(".bench.ts") && (wanted.length === 0 || wanted.includes(file.replace(".bench.ts", ""))),
);

console.log("| Measure | Result | Goal |\n|---|---|---|");
for (const file of files) {
  const figures: Figure[] = await (await import(`./${file}`)).default();
  for (const { name, value, unit, under } of figures) {
    const goal = under === undefined ? "" : `under ${under}${value < under ? "" : ": **missed**"}`;
    console.log(`| ${name} | ${Number(value.toFixed(value < 100 ? 1 : 0))} ${unit} | ${goal} |`);
  }
}
