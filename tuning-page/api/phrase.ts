import type { Health } from "../../bridge/channels/channel.ts";
import { parseMarkdown } from "../../bridge/channels/markdown/parse.ts";
import type { Core } from "../../core/core.ts";
import type { Checked, PageLang, Phrase } from "../shapes.ts";

/** Masked before it is cut up, so that no secret can hide across two runs. */
export function phraseOf({ secrets }: Core, line: Record<PageLang, string>): Phrase {
  return { en: runsOf(secrets.mask(line.en)), zh: runsOf(secrets.mask(line.zh)) };
}

export const checkedOf = (core: Core, { ok, line }: Health): Checked => ({ ok, line: phraseOf(core, line) });

function runsOf(markdown: string): Phrase[PageLang] {
  const { text, spans } = parseMarkdown(markdown);
  const runs: Phrase[PageLang] = [];
  let from = 0;
  for (const { style, start, end } of spans) {
    if (start < from || (style !== "code" && style !== "block" && style !== "bold")) continue;
    runs.push({ text: text.slice(from, start) });
    runs.push({ text: text.slice(start, end), style: style === "bold" ? "bold" : "code" });
    from = end;
  }
  return [...runs, { text: text.slice(from) }].filter((run) => run.text);
}
