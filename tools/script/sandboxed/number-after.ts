import { shorten } from "../../../core/tokens.ts";
import { numberValue, parseNumber, toAscii } from "../../tables/numbers.ts";

/** Only marks and a currency, such as "NT$" or "EUR", may stand between a label and its figure. */
const FIGURE = /^[^\p{L}\d]*?(?:[A-Z]{2,3}\W*?)?(-?\d(?:[\d.,]*\d)?)(?![\d%])/u;
const ASIDE = /\([^()]*\p{L}[^()]*\)/gu;

/** The figure that follows a label, such as a receipt's total. Neither "Subtotal" nor "Total items" is "Total". */
export function numberAfter(label: string, text: string): number {
  const wanted = toAscii(label)
    .replace(/[:\s]+$/, "")
    .toLowerCase();
  const figures = toAscii(text)
    .split("\n")
    .flatMap((line) => {
      const at = line.toLowerCase().indexOf(wanted);
      const isWhole = at >= 0 && !/[a-z]/i.test(line.charAt(at - 1));
      const written = isWhole && parseNumber(FIGURE.exec(line.slice(at + wanted.length).replace(ASIDE, ""))?.[1] ?? "");
      return written ? numberValue(written, written.point ? "." : ",") : [];
    });
  const [figure, ...others] = new Set(figures);
  if (figure !== undefined && others.length === 0) return figure;
  throw new Error(
    `${figure === undefined ? "No figure" : "More than one figure"} follows "${label}" in:\n${shorten(text, 80)}`,
  );
}
