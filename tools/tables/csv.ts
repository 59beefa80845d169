import type Papa from "papaparse";
import { Refusal } from "../../safety/exact-path.ts";
import { decodeText } from "./encoding.ts";
import { checkSize } from "./layout.ts";
import { commonest, parseNumber } from "./numbers.ts";

/** In order of preference: a comma is the likeliest of them to be part of a value. */
const SEPARATORS = ["\t", ";", ",", "|"];
/** Stands for the separator of a file with one column. */
const NO_SEPARATOR = "\x1f";
const SAMPLE_LINES = 200;
const SAMPLE_CHARACTERS = 200_000;

export interface CsvFile {
  kind: "csv";
  grid: string[][];
  /** Each line of the grid as the file has it, with its line end. */
  lines: string[];
  /** Excel's "sep=;" line, or "". */
  preamble: string;
  separator: string;
  encoding: string;
  encode(text: string): Uint8Array;
}

export const separatorFor = (name: string) => (/\.tsv$/i.test(name) ? "\t" : ",");

export async function readCsv(name: string, bytes: Uint8Array): Promise<CsvFile> {
  const { default: papa } = await import("papaparse");
  const { text: whole, encoding, encode } = await decodeText(bytes);
  const [preamble = "", declared] = /^"?sep=([^\r\n"])"?[,;\t]*\r?\n/i.exec(whole) ?? [];
  const text = whole.slice(preamble.length);
  const separator = declared ?? findSeparator(papa, text.slice(0, SAMPLE_CHARACTERS));
  const grid: string[][] = [];
  const lines: string[] = [];
  let start = 0;
  papa.parse<string[]>(text, {
    delimiter: separator ?? NO_SEPARATOR,
    newline: "\n",
    // The fast mode splits the whole text before a limit can stop it.
    fastMode: false,
    step({ data, errors, meta }) {
      if (errors.length > 0)
        throw new Refusal(
          `Row ${grid.length + 1} of ${name} has a quotation mark that is not closed where its cell ends.`,
        );
      if (start === text.length) return;
      checkSize(grid.push(data), data.length);
      lines.push(text.slice(start, meta.cursor));
      start = meta.cursor;
    },
  });
  return { kind: "csv", grid, lines, preamble, separator: separator ?? separatorFor(name), encoding, encode };
}

/** The separator that splits most lines alike. The library's own guess is misled by a title and by decimal commas. */
function findSeparator(papa: typeof Papa, text: string): string | undefined {
  const scored = SEPARATORS.map((delimiter) => {
    const { data } = papa.parse<string[]>(text, {
      delimiter,
      newline: "\n",
      preview: SAMPLE_LINES,
      skipEmptyLines: "greedy",
    });
    const first = data.findIndex((cells) => cells.length > 1);
    const split = data.filter((cells) => cells.length > 1);
    const usual = commonest(split.map((cells) => cells.length));
    // Under a lone heading, a few commas or the commas of 1,234 are part of the values.
    const isFew = split.length < 2 || split.length * 2 < data.length - first;
    const isOneColumn =
      first > 0 && (isFew || (delimiter === "," && split.every((cells) => parseNumber(cells.join().trim()))));
    // Quotes that stay in the cells show that the text was split in the wrong places.
    const isWhole = (cells: string[]) => cells.length === usual && !cells.some((cell) => cell.trimEnd().endsWith('"'));
    return {
      delimiter,
      score: isOneColumn || first < 0 ? 0 : (split.length + split.filter(isWhole).length) / data.length,
    };
  });
  return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)[0]?.delimiter;
}
