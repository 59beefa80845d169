import fc from "fast-check";
import { expect, test } from "vitest";
import { ungroundedFigures } from "../../runner/grounding/figures.ts";

const missed = (text: string, ...sources: string[]) => ungroundedFigures(text, sources).map((figure) => figure.text);

test.each([
  ["The total is $1,234.50.", "1234.5"],
  ["The total is 1234.5", 'rent,"1,234.50"'],
  ["合計是１，２３４．５元", "1234.5"],
  ["It is 1,234.56 EUR", "Miete;1.234,56"],
  ["Es sind 1.234,56 €", "1234.56"],
  ["It is 1,234.56", "1 234,56"],
  ["It cost 345.50, for 12 of them", "Coffee,12,345.50"],
  ["分別是120，130", "120\n130"],
  ["The mean is 41.67, or about 42", "41.666666"],
  ["About 1,200, or 1.2k", "1234"],
  ["大約 1.2 萬", "12345"],
  ["It is 12.5%", "0.125"],
  ["It takes 2.5 MB", "2621440"],
  ["You spent 80", "-80.00"],
])("%s is grounded by %j", (text, source) => {
  expect(missed(text, source)).toEqual([]);
});

test.each([
  ["The total is $4,711.20.", ["4,711.20"]],
  ["總共４７１１元", ["４７１１"]],
  ["There are 37 files, 3 of them new, at $7 each.", ["37", "7"]],
  ["It is `4711`, or **52%**, or USD4712.", ["4711", "52", "4712"]],
  ["It is 1,234.6 or 1,000 or 234.", ["1,234.6", "1,000", "234"]],
  ["11. March: 950\n12. April 1,950.25", ["950", "1,950.25"]],
  ["總共4711元已存到a.csv", ["4711"]],
  ["See `a.csv` 4711 `b.csv`", ["4711"]],
  ["It is `77` or 4711 in `a.csv`", ["77", "4711"]],
])("%s has figures that are not", (text, figures) => {
  expect(missed(text, "1234.5")).toEqual(figures);
});

test.each([
  "11. one\n12) two\n**13.** three [14]",
  "On 2027-03-15, 15/03/2027, 3/15, March 15, 2027, 15 March or the 21st, in May 2026 and 2026-11.",
  "At 15:30, 11pm or 11.30 a.m.",
  "2027年3月15日下午11點30分",
  "In photos/2024/IMG_12.jpg, 2031.csv and https://a.test/4711?n=52",
  "Run `head -n 50 x`:\n```sh\nchmod 755 x\n```",
  "Order INV-2041, model A380, v1.25, 192.168.0.17, commit 7f31a9.",
  "I found 3 files and 10 folders.",
])("%s gives no figure", (text) => {
  expect(missed(text)).toEqual([]);
});

test("an amount is grounded by itself however either is written or rounded, and never by one that is off", () => {
  const wide = (text: string) => text.replace(/[!-~]/g, (sign) => String.fromCharCode(sign.charCodeAt(0) + 0xfee0));
  const style = fc.record({
    locale: fc.constantFrom("en-US", "de-DE"),
    useGrouping: fc.boolean(),
    form: fc.constantFrom<(text: string) => string>(String, wide),
  });
  const property = fc.property(
    fc.integer({ min: 1100, max: 99_999_999 }),
    fc.integer({ min: 0, max: 2 }),
    style,
    style,
    (cents, places, said, shown) => {
      const write = (value: number, { locale, useGrouping, form }: typeof said, digits: number) =>
        form(
          value.toLocaleString(locale, { useGrouping, minimumFractionDigits: digits, maximumFractionDigits: digits }),
        );
      const figure = write(cents / 100, said, places);
      const text = `The total is ${figure} in all.`;
      expect(missed(text, `sum: ${write(cents / 100, shown, 2)}\n`)).toEqual([]);
      const off = ungroundedFigures(text, [String(Math.round(cents * 0.0125) + 1)]);
      expect(off.map(({ start, end }) => text.slice(start, end))).toEqual([figure]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

// Anything much worse than linear fails by the test's time limit.
test.each(["1", "1,", "1.", "123 ", "123,", "12 ", "`1", "`", "a1-", "a", "```\n", "0", "中1"])(
  "a megabyte of %j is read in one pass",
  (piece) => {
    const text = `77 ${piece.repeat(1_000_000 / piece.length)}`;
    expect(missed(text, text)).toEqual([]);
  },
);
