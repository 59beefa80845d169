import fc from "fast-check";
import { Tokenizer } from "marked";
import { expect, test, vi } from "vitest";
import { parseMarkdown } from "../../../bridge/channels/markdown/parse.ts";
import { toPlain } from "../../../bridge/channels/markdown/rich-text.ts";
import { block, code, plain } from "../../../core/wording/line.ts";

const styled = (markdown: string) => {
  const { text, spans } = parseMarkdown(markdown);
  return spans.map((span) => `${span.style}:${text.slice(span.start, span.end)}`);
};
const shown = (markdown: string) => toPlain(parseMarkdown(markdown));

test.each([
  ["# Title\n\n*a **b*** ~~c~~ `d`", ["bold:Title", "italic:a b", "bold:b", "strike:c", "code:d"]],
  ["> one\n> > two", ["quote:one\n\ntwo"]],
  ["😀 **b**", ["bold:b"]],
  ["**注意：**這是「**重點**」", ["bold:注意：", "bold:重點"]],
  ["看 https://example.com/a，然後**好**", ["address:https://example.com/a", "bold:好"]],
  ["[`npm`](https://example.com)", ["link:npm"]],
])("styles of %j", (markdown, expected) => expect(styled(markdown)).toEqual(expected));

test.each([
  "10~20 和 30~40",
  "2*3*4 and 2**3 + 4**2",
  "pkg/__init__.py and snake_case_name",
  "C:\\Users\\me",
  '<b>x</b> <a href="x">y</a> <tg-button>z</tg-button>',
  "<script>\nalert(1)\n</script>",
  "[1]: https://example.com/source",
  "#",
  ">".repeat(50_000),
])("stays as it was typed, case %#", (text) => expect(parseMarkdown(text)).toEqual({ text, spans: [] }));

test.each([
  ["[mail](javascript:alert(1))", "mail (javascript:alert(1))"],
  ["[you](tg://user?id=1)", "you (tg://user?id=1)"],
  ["[page](http://localhost:8787/)", "page (http://localhost:8787/)"],
  ["[bank.com](https://other.test/)", "bank.com (https://other.test/)"],
  ["[x](https://bank.com@other.test/)", "x (https://bank.com@other.test/)"],
  ["![chart](out/chart.png)", "chart (out/chart.png)"],
])("%s shows its target instead of hiding it", (markdown, text) => {
  expect(parseMarkdown(markdown).text).toBe(text);
  expect(styled(markdown).join()).not.toContain("link:");
});

test("lists keep their numbers, nesting and ticks", () => {
  expect(shown("1. a\n   - b\n   - [x] c\n1. d\n1. [ ] e")).toBe("1. a\n   ◦ b\n   ☑ c\n2. d\n3. ☐ e");
  expect(shown("2. a\n5. b")).toBe("2. a\n5. b");
});

test("a narrow table keeps its rows, and a wide one becomes records", () => {
  expect(shown("|a|b|c|\n|-|-|-|\n|1||3|")).toBe("a | b | c\n1 |  | 3");
  expect(shown("|Shop|What was bought there|Total in dollars|\n|-|-|-|\n|A|tea|3|\n|B|rice|4|")).toBe(
    "Shop: A\nWhat was bought there: tea\nTotal in dollars: 3\n\nShop: B\nWhat was bought there: rice\nTotal in dollars: 4",
  );
});

test("a cell beyond the header's is not dropped", () => expect(shown("|a|b|\n|-|-|\n|1|2|99|")).toContain("99"));

test("what is on the line of an opening fence is kept, unless it is the language", () => {
  const blocks = ["```npm run build\n```", "```py:a.py\nx\n```", "```py\nx\n```"];
  expect(blocks.map(shown)).toEqual(["npm run build", "py:a.py\nx", "x"]);
});

test("CRLF and a BOM read the same as clean text", () => {
  expect(parseMarkdown("\uFEFF# a\r\n\r\n- b\r\n- c\r\n")).toEqual(parseMarkdown("# a\n\n- b\n- c\n"));
});

test("outside text wrapped in plain, code or block is shown exactly", () => {
  const outside = fc.string({ unit: fc.constantFrom(..."ab1 *_`~[]()<>&#;|\\!中"), minLength: 1 }).map((s) => `x${s}x`);
  fc.assert(
    fc.property(outside, (text) => {
      for (const wrap of [plain, code, block]) expect(parseMarkdown(wrap(text)).text).toBe(text);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("an unbroken run such as a base64 key is read in one step, and the text after it is still Markdown", () => {
  const run = "a_".repeat(5000);
  const steps = vi.spyOn(Tokenizer.prototype, "url");
  expect(parseMarkdown(`key ${run}z **end**`).text).toBe(`key ${run}z end`);
  expect(steps.mock.calls.length).toBeLessThan(20);
  steps.mockRestore();
});

test("a paragraph of more unmatched marks than could be paired quickly is shown as typed, and its neighbours are not", () => {
  const marks = "中*[".repeat(20_000);
  const steps = vi.spyOn(Tokenizer.prototype, "emStrong");
  expect(parseMarkdown(`**a**\n\n${marks}\n\n**b**`).text).toBe(`a\n\n${marks}\n\nb`);
  expect(steps.mock.calls.length).toBeLessThan(20);
  steps.mockRestore();
});

test("whatever marks are mixed in, no word is lost or moved", () => {
  const marks = [..."*_`~>#|[]()!<\\ \n", "**", "\n\n", "\n- ", "\n> ", "\n```\n", "](", "\n|-|-|\n", "\r\n"];
  const gaps = fc.array(fc.string({ unit: fc.constantFrom(...marks), maxLength: 4 }), { maxLength: 12 });
  fc.assert(
    fc.property(gaps, (between) => {
      const words = between.map((_, at) => String.fromCodePoint(0x4e00 + at));
      const text = shown(between.map((gap, at) => gap + words[at]).join(""));
      expect([...new Set(text.match(/\p{sc=Han}/gu))]).toEqual(words);
    }),
    { seed: 1, numRuns: 500 },
  );
});
