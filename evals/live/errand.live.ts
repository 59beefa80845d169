import { expect, test } from "vitest";
import { converse, startLive } from "./live.ts";

const KINDS = ["Groceries", "Transport", "Rent", "Eating out"];
const pad = (number: number) => String(number).padStart(2, "0");
const ROWS = Array.from({ length: 120 }, (_, at) => ({
  month: 1 + Math.floor(at / 20),
  day: 1 + ((at * 7) % 28),
  kind: KINDS[(at * 5 + Math.floor(at / 3)) % KINDS.length],
  pence: 300 + ((at * 7919) % 9000),
}));
const STATEMENT = [
  "Current account, January to June",
  "",
  "Date;Category;Amount",
  ...ROWS.map(({ month, day, kind, pence }) => `${pad(day)}/${pad(month)}/2026;${kind};${(pence / 100).toFixed(2)}`),
].join("\r\n");
const PHOTOS = Array.from({ length: 30 }, (_, at) => `IMG_2026${pad(6 + (at % 3))}${pad(1 + at)}_1200.jpg`);

const groceriesIn = (wanted: number) =>
  ROWS.reduce((sum, { month, kind, pence }) => sum + (month === wanted && kind === "Groceries" ? pence : 0), 0) / 100;

test("the README's errands: a sum, a follow-up, and photos filed by month", async () => {
  const files = { "statement.csv": STATEMENT, ...Object.fromEntries(PHOTOS.map((name) => [`photos/${name}`, name])) };
  const world = await startLive({ files });
  const chat = converse(world);
  const ask = async (text: string) => {
    const before = world.said().length;
    chat.say(text);
    await chat.until(() => world.said().length > before && world.isIdle());
    return world.said().at(-1);
  };
  expect(await ask("How much did I spend on groceries in March? It's in statement.csv")).toContain(`${groceriesIn(3)}`);
  const april = await ask("and in April?");
  expect(april).toContain(`${groceriesIn(4)}`);
  expect(april).not.toContain("fuel");
  await ask("Sort my photos into a folder for each month");
  for (const name of PHOTOS) expect(world.read(`photos/2026-${name.slice(8, 10)}/${name}`)).toBe(name);
});
