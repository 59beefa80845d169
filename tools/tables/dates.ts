import { toAscii } from "./numbers.ts";

export type DateOrder = "dmy" | "mdy" | "ymd";

/** A date as written, before its column has settled the order of 04/03/26. */
export interface WrittenDate {
  /** The date's own text, with no weekday or time. */
  text: string;
  fields: [string, string, string];
  /** Known when the spelling alone shows it. */
  order?: DateOrder;
  /** What to add to the year, in Taiwan's or Japan's calendar. */
  era: number;
  /** "", "HH:MM" or "HH:MM:SS". */
  time: string;
  zone: string;
}

export interface DateSpelling {
  sample: WrittenDate;
  order: DateOrder;
  padded: boolean;
}

const MONTHS = "January February March April May June July August September October November December".split(" ");
const ERAS: Record<string, number> = { 民國: 1911, 令和: 2018, R: 2018, 平成: 1988, H: 1988, 昭和: 1925 };
const FORMS: [RegExp, DateOrder?][] = [
  [/^(\d{4}|1\d\d)[-/.] ?(\d\d?)[-/.] ?(\d\d?)\.?$/, "ymd"],
  [/^(\d\d?)[-/](\d\d?)[-/](\d{4}|\d\d)$/],
  // Stricter with dots, for 1.2.10 is a version.
  [/^(\d\d?)\. ?(\d\d?)\. ?(\d{4})$/],
  [/^(\d\d)\.(\d\d)\.(\d\d)$/],
  [/^(\d{3,4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日號号일]?$/, "ymd"],
  [/^(?:民國|令和|平成|昭和|R|H) ?(\d{1,3}) ?[年/.] ?(\d\d?) ?[月/.] ?(\d\d?) ?日?$/, "ymd"],
  [/^(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?([a-z]{3,9})\.?,?[-/ ]?(\d{4}|\d\d)$/i, "dmy"],
  [/^([a-z]{3,9})\.?[-/ ](\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(\d{4}|\d\d)$/i, "mdy"],
  [/^(\d{4})[-/ ]([a-z]{3,9})[-/ ](\d\d?)$/i, "ymd"],
];
const COMPACT: [RegExp, DateOrder] = [/^((?:19|20)\d\d|1\d\d)(\d\d)(\d\d)$/, "ymd"];
const WEEKDAY =
  /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? | ?\((?:[週周]?[一二三四五六日月火水木金土]|[a-z]{3})\)| ?星期./i;
const TIME =
  /(?:T|,? (?:at )?|(?<=日))(上午|下午|午前|午後)? ?(\d\d?):(\d\d)(:\d\d)?(?:\.\d+)? ?([ap]m)? ?(Z|UTC|GMT|[-+]\d\d:?\d\d)?$/i;
const LONGEST_DATE = 60;

export const DAY_MS = 86_400_000;
export const EXCEL_EPOCH_MS = Date.UTC(1899, 11, 30);

/** `compact` also takes 20260304 and Excel's 46085, which only a column's name can tell from numbers. */
export function parseDate(written: string, compact = false): WrittenDate | undefined {
  if (compact && /^4\d{4}$/.test(written))
    return parseDate(new Date(EXCEL_EPOCH_MS + Number(written) * DAY_MS).toISOString().slice(0, 10));
  if (written.length < 6 || written.length > LONGEST_DATE) return undefined;
  const whole = toAscii(written).replace(WEEKDAY, "");
  const clock = whole.includes(":") ? TIME.exec(whole) : null;
  const text = clock ? whole.slice(0, clock.index).trim() : whole;
  const time = clock ? timeOf(clock) : "";
  if (time === undefined) return undefined;
  for (const [form, order] of compact ? [...FORMS, COMPACT] : FORMS) {
    const [, first, second, third] = form.exec(text) ?? [];
    if (!first || !second || !third) continue;
    if (order && !monthOf(order === "mdy" ? first : second)) return undefined;
    const named = order === "ymd" ? ERAS[/^\D*/.exec(text)?.[0].trim() ?? ""] : undefined;
    const era = named ?? (order === "ymd" && first.length === 3 ? 1911 : 0);
    return { text, fields: [first, second, third], order, era, time, zone: clock?.[6] ?? "" };
  }
  return undefined;
}

function timeOf([, before, hours, minutes, seconds = "", after]: RegExpExecArray): string | undefined {
  const half = before ?? after;
  const hour = half ? (Number(hours) % 12) + (/下午|午後|pm/i.test(half) ? 12 : 0) : Number(hours);
  return hour < 24 && Number(minutes) < 60 ? `${twoDigits(hour)}:${minutes}${seconds}` : undefined;
}

function monthOf(field: string): number {
  return Number(field) || MONTHS.findIndex((name) => name.toLowerCase().startsWith(field.toLowerCase())) + 1;
}

const twoDigits = (value: number) => String(value).padStart(2, "0");

/** "YYYY-MM-DD" and any time, or nothing if there is no such day in that order. */
export function dateValue(date: WrittenDate, columnOrder: DateOrder): string | undefined {
  const order = date.order ?? columnOrder;
  const field = (letter: string) => date.fields[order.indexOf(letter)] ?? "";
  const written = Number(field("y"));
  // Excel's rule would put 2030 in the last century, and owners' tables hold due dates.
  const century = field("y").length > 2 ? 0 : written < 50 ? 2000 : 1900;
  const year = written + (date.era || century);
  const month = monthOf(field("m"));
  const day = Number(field("d"));
  if (year < 1000 || year > 2999 || month < 1 || month > 12 || day < 1) return undefined;
  if (day > 28 && day > new Date(Date.UTC(year, month, 0)).getUTCDate()) return undefined;
  return `${year}-${twoDigits(month)}-${twoDigits(day)}${date.time && ` ${date.time}`}`;
}

/** The orders in which every one of these is a real day. */
export function ordersThatFit(dates: WrittenDate[]): DateOrder[] {
  const open = dates.filter(({ order }) => !order);
  const fits = (order: DateOrder) => open.every((date) => dateValue(date, order));
  const orders = (["dmy", "mdy"] as const).filter(fits);
  const kinds = (at: number) => new Set(open.map(({ fields }) => fields[at])).size;
  // 26/03/04 may start with its year, if that end varies less than the other, as years do.
  const yearFirst = open.every(({ fields }) => fields[2].length === 2) && kinds(0) < kinds(2) && fits("ymd");
  return yearFirst ? [...orders, "ymd"] : orders;
}

export function dateSpelling(dates: WrittenDate[], columnOrder: DateOrder): DateSpelling | undefined {
  // May is both the short name and the long one.
  const sample = dates.find(({ fields }) => !fields.includes("May")) ?? dates[0];
  const padded = !dates.some(({ fields }) => fields.some((field) => field.length === 1));
  return sample && { sample, order: sample.order ?? columnOrder, padded };
}

const ISO_DATE = /^(\d{4})-(\d\d)-(\d\d)(?: (\d\d:\d\d(?::\d\d)?))?$/;

/** Puts an ISO date's fields in place of the sample's. Other text is left as it is. */
export function spellDate(value: string, { sample, order, padded }: DateSpelling): string {
  const [, year, month, day, time] = ISO_DATE.exec(value) ?? [];
  if (!year || !month || !day || Number(year) <= sample.era) return value;
  const number = (field: string) => (padded ? field : String(Number(field)));
  let rest = sample.text.replace(/(?<=\d)(?:st|nd|rd|th)/, "");
  let text = "";
  for (const [at, old] of sample.fields.entries()) {
    const start = rest.indexOf(old);
    text += rest.slice(0, start);
    rest = rest.slice(start + old.length);
    if (order[at] === "d") text += number(day);
    else if (order[at] === "y") text += spellYear(Number(year), old, sample.era);
    else text += Number(old) ? number(month) : (MONTHS[Number(month) - 1] ?? month).slice(0, old.length > 3 ? 9 : 3);
  }
  return text + rest + (time ? ` ${time}${sample.zone}` : "");
}

function spellYear(year: number, old: string, era: number): string {
  return !era && old.length === 2 && year >= 1950 && year < 2050 ? twoDigits(year % 100) : String(year - era);
}

/** An ISO date as the moment that a spreadsheet library takes it for, or nothing for any other text. */
export function momentOf(value: string): Date | undefined {
  const date = ISO_DATE.test(value) ? parseDate(value) : undefined;
  // Excel counts a 29 February 1900, and has no days before that year.
  if (!date || !dateValue(date, "ymd") || value < "1900-03") return undefined;
  return new Date(`${date.text}T${date.time || "00:00"}Z`);
}
