import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeHTML } from "entities/decode";

/** Public test data that is kept beside the project, never in it. */
export const sharedData = (name: string) => join(import.meta.dirname, "../../../shared/data", name);

const SPECS = ["commonmark-spec.txt", "gfm-extensions.txt"];
export const hasMarkdownSpecs = SPECS.every((name) => existsSync(sharedData(name)));

export interface MarkdownExample {
  name: string;
  markdown: string;
  html: string;
}

export function markdownExamples(): MarkdownExample[] {
  return SPECS.flatMap((file) => {
    const spec = readFileSync(sharedData(file), "utf8").replaceAll("→", "\t");
    return [...spec.matchAll(/^`{32} example.*\n([\s\S]*?)^\.\n([\s\S]*?)^`{32}$/gm)].map((found, index) => ({
      name: `${file} #${index + 1}`,
      markdown: found[1]!,
      html: found[2]!,
    }));
  });
}

const wordsIn = (text: string) => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/** The words that a browser shows for the spec's own HTML, and that are missing from `shown` or too rare in it. */
export function lostWords({ markdown, html }: MarkdownExample, shown: string): string[] {
  if (html.trim() === "<IGNORE>") return [];
  // Footnote numbers and back-links are the reference renderer's own additions.
  const authored = html.replace(/<a href="#fn[\s\S]*?<\/a>/g, "");
  const visible = authored.replace(/<!--[\s\S]*?-->|<[!?/a-z](?:"[^"]*"|'[^']*'|[^>"'])*>/gi, " ");
  // Raw HTML is shown as it was typed, entities and all.
  const haystack = markdown.includes("<") ? `${shown} ${decodeHTML(shown) === shown ? "" : decodeHTML(shown)}` : shown;
  const expected = wordsIn(decodeHTML(visible));
  const count = (text: string, word: string) => text.split(word).length - 1;
  return [...new Set(expected)].filter((word) => count(haystack, word) < expected.filter((w) => w === word).length);
}
