import { namesIn } from "./mentions.ts";
import type { Lang } from "./wording/line.ts";

const ENGLISH =
  /\b(?:the|an?|is|are|to|of|for|what|how|who|why|when|where|my|me|you|please|this|that|it|and|in|hello|thanks)\b/gi;
const SAMPLE_LENGTH = 2000;
/** On anything shorter franc guesses: it calls "what time is it?" Scots. */
const SHORTEST_FOR_FRANC = 60;

/** The start of a message without its code, URLs and paths, which are in no language. */
function proseOf(text: string): string {
  const sample = text.slice(0, SAMPLE_LENGTH).replace(/```[\s\S]*?(?:```|$)|`[^`\n]*`/g, " ");
  return namesIn(sample).reduce((prose, name) => prose.replace(name, " "), sample);
}

/** The language for the product's own lines: by script first, and `current` when unsure. */
export function languageOf(text: string, current: Lang): Lang {
  const prose = proseOf(text);
  const count = (pattern: RegExp) => prose.match(pattern)?.length ?? 0;
  const [kana, han] = [count(/[\p{sc=Hiragana}\p{sc=Katakana}]/gu), count(/\p{sc=Han}/gu)];
  const [words, english] = [count(/[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Hangul}]+/gu), count(ENGLISH)];
  if (kana + han === 0) return english > 0 || words >= 5 ? "en" : current;
  // In 翻譯 followed by a page of English, the English is material.
  const isQuoting = current !== "en" && /^\s*[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u.test(prose);
  if (english > 0 && words > (kana + han) / 2 && !isQuoting) return "en";
  if (kana * 6 >= han) return "ja";
  return current === "ja" && han <= 4 ? "ja" : "zh";
}

/** The language to name to the model, in English, when it might otherwise answer in the wrong one. */
export async function replyLanguage(text: string, lang: Lang): Promise<string | undefined> {
  if (lang !== "en") return lang === "zh" ? "Traditional Chinese" : "Japanese";
  const prose = proseOf(text);
  if (prose.length < SHORTEST_FOR_FRANC || (prose.match(ENGLISH)?.length ?? 0) > 2) return undefined;
  const { franc } = await import("franc");
  const found = franc(prose, { only: ["eng", "spa", "fra", "deu", "por", "ita", "nld", "vie", "ind", "tur", "pol"] });
  return found === "eng" || found === "und" ? undefined : new Intl.DisplayNames("en", { type: "language" }).of(found);
}
