/** Finds the figures in a text that no source shows. It goes by syntax alone, and is pure. */
import { type Mention, pathsIn, urlsIn } from "../../core/mentions.ts";

/** Anyone can count this far by eye. */
const SMALL_COUNT = 10;
/** A longer run of digits is an id or noise. */
const LONGEST_FIGURE = 30;

const MONTH = String.raw`(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b`;
const DAY = String.raw`(?:[0-2]?\d|3[01])(?:st|nd|rd|th)?\b(?![.,]\d)`;
const YEAR = String.raw`(?:19|20)\d\d\b(?![.,]\d)`;

/** Digits that are part of something else. */
const NOT_FIGURES = [
  /^ {0,3}```[\s\S]*?(?:^ {0,3}```|$(?![\s\S]))/gm,
  // List numbers and footnotes.
  /^[ \t>#*]{0,12}\d{1,3}[.)、](?!\d)|\[\d{1,3}\]/gm,
  // Dates, times, versions and addresses.
  /(?<![\d.])(?!\d{1,3}(?:\.\d{3}){2,3}(?![\d.]\d))\d{1,4}(?:[-/.]\d{1,4}){2,3}|\b(?:19|20)\d\d[-/][01]?\d\b|\b[0-3]?\d\/[0-3]?\d\b/g,
  /\b\d{1,2}(?::\d\d){1,2}\b|\b\d{1,2}(?:\.\d\d)? ?[ap]\.?m\b|\b\d+(?:st|nd|rd|th)\b/gi,
  new RegExp(String.raw`\b(?:${DAY} (?:of )?)?${MONTH}\.?(?: ${DAY})?(?:,? ${YEAR})?`, "g"),
  /(?<![\d.,])(?:\d{4} ?年|\d{1,2} ?(?:月|[日號]|[點時](?: ?\d{1,2} ?分)?))/g,
  // Names such as A4, INV-2041 and 7f3a.
  /(?<![\w-])(?!(?:USD|EUR|GBP|JPY|TWD|NTD?)\d)\d*[A-Za-z_]+-?\d[\w.-]*/g,
];

const FIGURE = /\d+(?:[.,']\d+)*/g;
const SCALES: [suffix: RegExp, factors: number[]][] = [
  [/^ ?%/, [0.01]],
  [/^ ?(?:k\b|Ki?B\b|thousand|千)/i, [1e3, 2 ** 10]],
  [/^ ?[萬万]/, [1e4]],
  [/^ ?(?:M\b|Mi?B\b|million|百[萬万])/, [1e6, 2 ** 20]],
  [/^ ?[億亿]/, [1e8]],
  [/^ ?(?:Gi?B\b|bn\b|billion)/, [1e9, 2 ** 30]],
];

/** The ways to write a number, each with the marks that only group its digits. A source is read in all of them. */
const NOTATIONS: [form: RegExp, grouping: RegExp][] = [
  [/\d+(?:\.\d+)?/g, /,/g],
  [/(?<![\d.])\d{1,3}(?:[,' \u00a0\u202f]\d{3}(?!\d))+(?:\.\d+)?/g, /[^\d.]/g],
  [/(?<![\d.])(?:\d{1,3}(?:[. \u00a0\u202f]\d{3}(?!\d))+(?:,\d+)?|\d+,\d{1,2}(?![\d.]))/g, /[^\d,]/g],
];

/** In order, each figure that is in none of the sources, give or take its sign, rounding and grouping. */
export function ungroundedFigures(text: string, sources: readonly string[]): Mention[] {
  const figures = figuresIn(text);
  if (figures.length === 0) return [];
  const known = Float64Array.from(
    sources.flatMap((source) => numbersIn(narrowed(source))),
    Number,
  ).sort();
  const isKnown = (number: string, factors: readonly number[]) =>
    factors.some((factor) => holds(known, Number(number) * factor, slackOf(number) * factor));

  return figures.flatMap(({ written, factors, ...mention }) => {
    // A comma may also part two figures: 120,130.
    const parts = written.split(",");
    const isGrounded =
      numbersIn(written, true).some((number) => isKnown(number, factors)) ||
      (parts.length > 1 && parts.every((part) => isKnown(part, factors)));
    return isGrounded ? [] : mention;
  });
}

function figuresIn(text: string) {
  let prose = narrowed(text);
  if (!/\d/.test(prose)) return [];
  prose = withoutNames(text, prose);
  for (const pattern of NOT_FIGURES) prose = prose.replace(pattern, blank);
  prose = prose.replace(/`[^`\n]*`/g, (code) => (/\p{L}/u.test(code) ? blank(code) : code));

  return [...prose.matchAll(FIGURE)].flatMap(({ 0: written, index: start }) => {
    const end = start + written.length;
    const after = prose.slice(end, end + 10);
    const scale = SCALES.find(([suffix]) => suffix.test(after))?.[1] ?? [];
    const isMoney = /\p{Sc} ?$/u.test(prose.slice(Math.max(start - 2, 0), start)) || /^ ?[\p{Sc}元円]/u.test(after);
    const isSmallCount = /^\d+$/.test(written) && Number(written) <= SMALL_COUNT && !isMoney && scale.length === 0;
    if (isSmallCount || written.length > LONGEST_FIGURE) return [];
    return { text: text.slice(start, end), start, end, written, factors: [1, ...scale] };
  });
}

/** Blanks out URLs and paths. A Chinese or Japanese sentence may be stuck to one, and its figures stay. */
function withoutNames(text: string, prose: string): string {
  const units = prose.split("");
  for (const { start, end } of urlsIn(text)) units.fill(" ", start, end);
  for (const { text: path, start, end } of pathsIn(text)) {
    const stuck = /^[^/]*[^ -~]/.exec(path)?.[0].length ?? 0;
    units.fill(" ", start + stuck, end);
  }
  return units.join("");
}

const blank = (text: string) => " ".repeat(text.length);

/** Full-width digits and marks as ASCII, each where it stood. */
const narrowed = (text: string) => text.replace(/[！-～]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - 0xfee0));

/** Every reading of every number, as plain digits with a decimal point. With `whole`, only those of all of `text`. */
function numbersIn(text: string, whole = false): string[] {
  return NOTATIONS.flatMap(([form, grouping]) =>
    (text.match(form) ?? [])
      .filter((written) => !whole || written === text)
      .map((written) => written.replace(grouping, "").replace(",", ".")),
  );
}

/** Half of the last place that counts. Zeros at the end may be rounding too, as long as two digits are left. */
function slackOf(number: string): number {
  const [whole = "", decimals = ""] = number.split(".");
  const zeros = Math.min(/0*$/.exec(whole)?.[0].length ?? 0, Math.max(whole.length - 2, 0));
  return 0.500001 * 10 ** (decimals ? -decimals.length : zeros);
}

function holds(sorted: Float64Array, value: number, slack: number): boolean {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? 0) < value - slack) low = middle + 1;
    else high = middle;
  }
  return (sorted[low] ?? Number.NaN) <= value + slack;
}
