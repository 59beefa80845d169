/**
 * Finds the orders in a request. Everything else is blanked where it stands, so positions in the result are positions in
 * the request. A guided model is held to what is read from it, so it errs towards finding none. It reads English and Chinese.
 */
import { pathsIn, unstuck } from "../../core/mentions.ts";
import { anyOf } from "../../core/text.ts";

export const LONGEST_READ = 4000;

/** Quotations, code, and the bracketed lines that stand for attachments. */
const NOT_OWN_WORDS =
  /^ {0,3}>.*|^\[.*\]$|```[\s\S]*?```|`[^`\n]*`|"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」|『[^『』\n]*』|(?<!\w)'[^'\n]*'(?!\w)/gm;
const QUOTED_NAME = /^.[\w~/.-]+\.\w+.$/;
/** What follows a blank line, or a colon that leads to neither names nor steps, was pasted in. */
export const PASTED =
  /(?<=[^\s_][^\S\n]{0,9})\n\s*\n[\s\S]*|(?<!do th(?:is|ese)|steps|步驟)(?::\s|：)(?!\s*[請先]?把?\s*§)[\s\S]*/i;

/** The stretches of a sentence in which a verb is forbidden, asked about, or somebody else's. */
const NO_ORDER = anyOf(
  /(?:^|(?<=[,;] ))[^,;]*?(?:\b(?:not|never|no need|avoid|stop)\b|n['’]t\b|\bdont\b).*/,
  /^(?!\s*(?:please|(?:can|could|would|will) you (?!.*\b(?<!the |these |my )files\?)))[^?]*\?\s*$/,
  /^\s*(?:I|we|he|she|they|should|does|do (?:I|you)|is|are|which|who)\b[^,;]*/,
  /\b(?:how|why|would|(?:script|program|command|function|way) (?:to|that|which))\b(?! you\b).*/,
);
/** A Chinese clause that forbids, asks, or tells of what has happened. */
const NO_CHINESE_ORDER =
  /(?<=^|[，。；\n])(?:[^，。；\n]*?(?:不[要用必能可准需想該]|[別别][把將刪删改動再修移搬複合加寫]|[勿誰哪]|沒(?!用)|禁止|是否|[什甚][麼么]|多少|已經|腳本|程式來)[^，。；\n]*|[^，。；\n]*[了過的](?=\s*(?:[，。；\n]|$)))/g;

export const SENTENCE_END = /(?<=[.!?]\s|[。！？\n])/;

export const namesAt = (request: string) => pathsIn(request.slice(0, LONGEST_READ)).map(unstuck);

const blank = (text: string) => "_".repeat(text.length);

/** The request with quotations blanked and names turned to §, each where it stands: "delete.txt" orders nothing. */
export function ownWordsIn(request: string): string {
  const read = request.slice(0, LONGEST_READ);
  const units = read.replace(NOT_OWN_WORDS, (quoted) => (QUOTED_NAME.test(quoted) ? quoted : blank(quoted))).split("");
  for (const { start, end } of namesAt(request)) {
    if (units.slice(start, end).join("") !== read.slice(start, end)) continue;
    // A Chinese verb may be stuck between two names.
    for (let at = start; at < end; at++) if (read.charAt(at) <= "~") units[at] = "§";
  }
  return units.join("");
}

/** Those words, with all that orders nothing blanked too. */
export const ordersIn = (words: string) =>
  words
    .replace(PASTED, blank)
    .replace(NO_CHINESE_ORDER, blank)
    .split(SENTENCE_END)
    .map((sentence) => sentence.replace(new RegExp(NO_ORDER, "gi"), (said) => said.replace(/[^.\s]/g, "_")))
    .join("");
