import { expect, test } from "vitest";
import { LISTS } from "../../../tools/script/sandboxed/lists.ts";
import { numberAfter } from "../../../tools/script/sandboxed/number-after.ts";

test.for([
  ["Subtotal: 9\nTotal: $1,204.50", 1204.5],
  ["Total: 1.234,50 €", 1234.5],
  ["Total items: 3\nTotal (3 items): 40.00 (20% VAT)", 40],
  ["TOTAL NT$ 1,200", 1200],
  ["Total：１２０元", 120],
] as const)("the total in %j is %d", ([text, total]) => {
  expect(numberAfter("Total:", text)).toBe(total);
});

test("a label with no figure, or with two, is an error", () => {
  expect(() => numberAfter("Total", "Paid in full")).toThrow("No figure");
  expect(() => numberAfter("Total", "Total: 4\nTotal: 5")).toThrow("More than one");
});

test("rows with a blank key are not duplicates of each other, and blank lines are", () => {
  const rows = ["a", "", "a", ""].map((email, id) => ({ id, email }));
  expect(LISTS.uniqueBy(rows, "email")).toEqual([rows[0], rows[1], rows[3]]);
  expect(LISTS.uniqueBy(["a", "", "a", ""])).toEqual(["a", ""]);
});
