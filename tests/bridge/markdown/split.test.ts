import fc from "fast-check";
import { expect, test } from "vitest";
import { parseMarkdown } from "../../../bridge/channels/markdown/parse.ts";
import { type RichText, toPlain } from "../../../bridge/channels/markdown/rich-text.ts";
import { split } from "../../../bridge/channels/markdown/split.ts";

const FAMILY = "👨‍👩‍👧‍👦";
const fragment = fc.constantFrom(
  ...[
    "word ",
    "x",
    "中文。",
    "😀",
    FAMILY,
    "🇹🇼",
    "e\u0301",
    "\u0301",
    "\ud83d",
    " ",
    "\n",
    "\n\n",
    "**b** ",
    "*",
    "`c` ",
  ],
  ...["\n```\n", "\n> ", "\n- ", "|a|b|\n|-|-|\n", " https://example.com/path ", "[a link](https://example.com/x) "],
  `[far](https://example.com/${"p".repeat(470)})`,
);
const markdown = fc
  .array(fc.tuple(fragment, fc.constantFrom(1, 1, 1, 3, 40, 300)), { maxLength: 14 })
  .map((runs) => runs.map(([text, times]) => text.repeat(text.length > 100 ? Math.min(times, 3) : times)).join(""));
const limits = fc.record({ chars: fc.integer({ min: 600, max: 1500 }), spans: fc.integer({ min: 10, max: 100 }) });
const ink = (text: string) => text.replace(/\s/g, "");
const inkOf = (parts: RichText[], style: string) =>
  ink(
    parts
      .flatMap(({ text, spans }) => spans.filter((s) => s.style === style).map((s) => text.slice(s.start, s.end)))
      .join(""),
  );

test("for any text, every part fits and is whole, and no text or style is lost", () => {
  fc.assert(
    fc.property(markdown, limits, (source, limit) => {
      const rich = parseMarkdown(source);
      const parts = split(rich, limit);
      for (const part of parts) {
        expect(part.text.trim()).not.toBe("");
        expect(part.text).not.toMatch(/\p{Cs}/u);
        expect(toPlain(part).length).toBeLessThanOrEqual(limit.chars);
        expect(part.spans.length).toBeLessThanOrEqual(limit.spans);
        expect(part.spans.every(({ start, end }) => start >= 0 && start < end && end <= part.text.length)).toBe(true);
      }
      expect(ink(parts.map(({ text }) => text).join(""))).toBe(ink(rich.text));
      for (const style of ["bold", "code", "block", "link", "quote"]) {
        expect(inkOf(parts, style)).toBe(inkOf([rich], style));
      }
    }),
    { seed: 1, numRuns: 120 },
  );
});

test.each([
  ["[two words](https://example.com/x)", "two words"],
  ["https://example.com/a,b", "https://example.com/a,b"],
  ["`a b c d`", "a b c d"],
  ["\n```\none\n\ntwo\nthree\n```\n", "one\n\ntwo\nthree"],
  [FAMILY, FAMILY],
])("%j stays in one piece wherever the limit falls", (source, whole) => {
  for (let before = 560; before < 602; before++) {
    const parts = split(parseMarkdown(`${"x".repeat(before)} ${source} ${"y".repeat(50)}`), { chars: 600 });
    expect(parts.filter(({ text }) => text.includes(whole))).toHaveLength(1);
  }
});

test("a run of joined emoji is cut between them", () => {
  const parts = split(parseMarkdown(FAMILY.repeat(200)), { chars: 600 });
  expect(parts.map(({ text }) => text.replaceAll(FAMILY, ""))).toEqual(["", "", "", ""]);
});

test("a paragraph break is preferred to a later line or word break", () => {
  const first = "a ".repeat(200).trim();
  expect(split(parseMarkdown(`${first}\n\nb\n${"c ".repeat(200)}`), { chars: 600 })[0]?.text).toBe(first);
});
