import { expect, test } from "vitest";
import { hasMarkdownSpecs, lostWords, markdownExamples } from "../../fakes/markdown-examples.ts";
import { hasTelegramSpec } from "../../fakes/telegram-rules.ts";
import { telegramRig } from "./rig.ts";

test.skipIf(!hasMarkdownSpecs || !hasTelegramSpec)(
  "every example of the CommonMark and GFM specs is accepted at the first try, with no word lost",
  { timeout: 120_000 },
  async () => {
    const { telegram, put } = await telegramRig();
    const examples = markdownExamples();
    expect(examples.length).toBeGreaterThan(680);
    const losses = [];
    for (const example of examples) {
      put(example.markdown);
      const { text } = await telegram.next();
      const lost = lostWords(example, text);
      if (lost.length > 0) losses.push({ name: example.name, markdown: example.markdown, text, lost });
    }
    expect(losses).toEqual([]);
    expect(telegram.refusals).toEqual([]);
    expect(telegram.calls).toHaveLength(examples.length);
  },
);
