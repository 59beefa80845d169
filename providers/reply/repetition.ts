import { estimateTokens } from "../../core/tokens.ts";

const TAIL = 6000;
const LEAST_SPAN = 600;
const LEAST_COPIES = 5;

export interface Repetition {
  /** The text up to the end of the first copy. */
  kept: string;
  /** A phrase said over and over. Rules, padding and rows of data in code can repeat and be meant. */
  isProse: boolean;
}

/** The length of the piece that the end of `text` is copies of: the prefix function, run backwards. */
function periodAtEnd(text: string): number | undefined {
  const back = (steps: number) => text.charCodeAt(text.length - 1 - steps);
  const border = new Uint16Array(Math.min(text.length, TAIL));
  for (let at = 1, matched = 0; at < border.length; at++) {
    while (matched > 0 && back(at) !== back(matched)) matched = border[matched - 1] ?? 0;
    if (back(at) === back(matched)) matched++;
    border[at] = matched;
    const period = at + 1 - matched;
    if (at + 1 >= Math.max(LEAST_SPAN, period * LEAST_COPIES)) return period;
  }
  return undefined;
}

/** Whether `text` ends by saying one thing again and again. */
export function repetitionIn(text: string): Repetition | undefined {
  const period = periodAtEnd(text);
  if (!period) return undefined;
  let end = text.length;
  while (end > period && text[end - 1] === text[end - 1 - period]) end--;
  const [before, piece] = [text.slice(0, end - period), text.slice(end - period, end)];
  const isData =
    before.split("```").length % 2 === 0 || before.lastIndexOf("<tool_call>") > before.lastIndexOf("</tool_call>");
  const isPhrase = estimateTokens(piece) > 3 && new Set(piece.match(/\p{L}/gu)).size >= 3;
  return { kept: text.slice(0, end).replace(/\p{Cs}$/u, ""), isProse: isPhrase && !isData };
}
