import fc from "fast-check";
import { expect, test } from "vitest";
import { pathsIn, unstuck, urlsIn } from "../../core/mentions.ts";

const PIECES = [
  ..."a.txt|~/b/c.csv|報告.pdf|https://a.example/x|write | to |，再|把".split("|"),
  ..." \n.,:?/_\"'`「」()[]>§😀\ud800",
];
const texts = fc.array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: "binary", maxLength: 2 })), {
  size: "medium",
});
const anyText = (holds: (text: string) => void) =>
  fc.assert(
    fc.property(texts, (pieces) => holds(pieces.join(""))),
    { seed: 7, numRuns: Number(process.env.LEGWORK_TEST_RUNS ?? 200) },
  );

test("in any text, each mention is the text where it says it stands, and none overlap", () => {
  anyText((text) => {
    for (const mentions of [urlsIn(text), pathsIn(text), pathsIn(text).map(unstuck)]) {
      for (const [at, mention] of mentions.entries()) {
        expect(mention.text).toBe(text.slice(mention.start, mention.end));
        expect(mention.text).not.toBe("");
        expect(mention.start).toBeGreaterThanOrEqual(mentions[at - 1]?.end ?? 0);
      }
    }
  });
});
