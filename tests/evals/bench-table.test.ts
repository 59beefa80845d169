import { expect, test } from "vitest";
import type { System } from "../../evals/bench/peers/systems.ts";
import { type Column, comparison, growth } from "../../evals/bench/peers/table.ts";

const column = (name: string, small: Column["cells"]["small"]): Column => ({
  system: { name, version: () => "1.0", gateway: name === "pi" ? undefined : () => {} } as unknown as System,
  cells: { small, large: {} },
});

test("Legwork is judged against the best peer that a goal names, and a near miss or a failure is a miss", () => {
  const table = comparison("small", [
    column("Legwork", { echo: { value: 10, count: 25 }, throughput: { value: 200 }, start: { failed: "no poll" } }),
    column("Slow", { echo: { value: 90, count: 5 }, throughput: { value: 2 }, start: { value: 9000 } }),
    column("Quick", { echo: { value: 19.9, count: 25 }, throughput: { value: 20 }, start: { value: 900 } }),
    column("pi", { echo: { value: 5, count: 25 } }),
  ]);

  expect(table.split("\n").slice(2)).toEqual([
    "| Tool round: `echo` | 10 ms | 90 ms (n=5) | 19.9 ms | 5 ms | 1.9x Quick | 2x the best chat peer: **missed** |",
    "| Start to first poll | failed | 9,000 ms | 900 ms |  |  | 2x the best chat peer: **missed** |",
    "| Messages a second over 20 chats | 200 | 2 | 20 |  | 10x Quick | 10x the best chat peer: met |",
  ]);
});

test("what is slower on large inputs is a miss, whichever way its figure runs", () => {
  const legwork = column("Legwork", { read: { value: 10 }, throughput: { value: 200 } });
  legwork.cells.large = { read: { value: 11 }, throughput: { value: 100 } };

  expect(growth(legwork).split("\n").slice(2)).toEqual([
    "| Tool round: read a 1 kB file | 10 ms | 11 ms | 1.10x | under 1.25x: met |",
    "| Messages a second over 20 chats | 200 | 100 | 2.00x | under 1.25x: **missed** |",
  ]);
});
