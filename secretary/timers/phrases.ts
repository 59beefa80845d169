/** The pieces that a `when` is made of, in English, Chinese and Japanese. Each reader takes all of its text or none. */

import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../core/time.ts";

const ENGLISH_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const HAN_DIGITS = "零一二三四五六七八九";

function hanNumber(written: string): number {
  const [tens = "", ones] = written.replace("兩", "二").split("十");
  const digits = (text: string) => Number([...text].map((digit) => HAN_DIGITS.indexOf(digit)).join(""));
  return ones === undefined ? digits(tens) : (tens ? digits(tens) : 1) * 10 + digits(ones);
}

/** Lower case, single spaces, and numbers as digits. */
export function tidy(when: string): string {
  return when
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^[\s"'`]+|[\s"'`.。]+$/g, "")
    .replace(/\s+/g, " ")
    .replace(/\bhalf an hour\b|(?<![\d一二兩三四五六七八九十個])半個?小時/g, "30m")
    .replace(/\ban? (?=second|minute|hour|day|week)/g, "1 ")
    .replace(/[a-z]+/g, (word) => (ENGLISH_NUMBERS.includes(word) ? String(ENGLISH_NUMBERS.indexOf(word) + 1) : word))
    .replace(
      /(?:週|周|星期|禮拜)([一二三四五六日天])/g,
      (_, day: string) => ` ${WEEKDAYS["日一二三四五六天".indexOf(day) % 7]} `,
    )
    .replace(/([日月火水木金土])曜日?/g, (_, day: string) => ` ${WEEKDAYS["日月火水木金土".indexOf(day)]} `)
    .replace(/[零一二兩三四五六七八九十]+/g, (written) => String(hanNumber(written)))
    .trim();
}

/** 0 for Sunday. */
export function weekdayOf(word: string): number | undefined {
  const day = /^(sun|mon|tue|wed|thu|fri|sat)(?:s|r|rs|(?:s|nes|rs|ur)?days?)?$/.exec(word)?.[1];
  return day ? WEEKDAYS.indexOf(day) : undefined;
}

const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(?:s|secs?|seconds?|秒鐘?)$/, SECOND_MS],
  [/^(?:m|mins?|minutes?|分鐘?|分間)$/, MINUTE_MS],
  [/^(?:h|hrs?|hours?|個?小時|個?鐘頭|時間)$/, HOUR_MS],
  [/^(?:d|days?|天|日)$/, DAY_MS],
  [/^(?:w|weeks?|週間?|個?(?:星期|禮拜))$/, 7 * DAY_MS],
];

/** `90s`, `1h30m`, `2 hours and 5 minutes`, `2分鐘`, in milliseconds. */
export function durationOf(text: string): number | undefined {
  let total = 0;
  const rest = text.replace(/(\d+(?:\.\d+)?) ?([^\d\s,]+)(?:,? (?:and )?)?/g, (part, count: string, unit: string) => {
    const ms = UNITS.find(([names]) => names.test(unit))?.[1];
    total += Number(count) * (ms ?? 0);
    return ms ? "" : part;
  });
  return text && !rest ? Math.round(total) : undefined;
}

export interface ClockTime {
  hour: number;
  minute: number;
  second: number;
}

const MORNING = "早上|上午|早晨|清晨|凌晨|午前|朝";
const LATER = "中午|下午|傍晚|晚上|午後|夕方|夜";
const CLOCK_TIME = new RegExp(
  String.raw`(?:\bat )?(?<half>${MORNING}|${LATER})? ?(?<![\d:.])(?<hour>\d{1,2})` +
    String.raw`(?::(?<minute>\d\d)(?::(?<second>\d\d)(?:\.\d+)?)?|[點時](?:(?<minutes>\d{1,2})分?|(?<past>半)|整)?| o'clock)?` +
    String.raw` ?(?<meridiem>[ap])?(?:(?<=[ap])\.?m\.?)?$`,
);

/**
 * The time of day that ends `text`, and the words before it. "9" and 九點 could be either half of the day, and are
 * not taken; "9:00" is on the 24-hour clock unless the words before it say evening.
 */
export function splitClockTime(text: string): { before: string; time: ClockTime } | undefined {
  const found = CLOCK_TIME.exec(text.replace(/\bnoon$/, "12:00"));
  if (!found?.groups) return undefined;
  const { half, meridiem, minute, minutes, second, past } = found.groups;
  const before = found.input.slice(0, found.index).replace(/[\s,の]+$/, "");
  const night = /晚|晩|夜|night|evening/.test(before + half);
  const pm = meridiem ? meridiem === "p" : night || new RegExp(`${LATER}|afternoon`).test(before + half);
  const am = meridiem === "a" || (!pm && new RegExp(`${MORNING}|morning`).test(before + half));
  const written = Number(found.groups.hour);
  if (written <= 12 && !am && !pm && minute === undefined) return undefined;
  // "Friday night at 12" or "at 1am" falls on the next day's date, and 中午11點 is before noon.
  if (night && (meridiem ? am : written === 12 || written < 5)) return undefined;
  if (half === "中午" && (written === 10 || written === 11)) return undefined;
  const hour = written <= 12 && (am || pm) ? (written % 12) + (pm ? 12 : 0) : written;
  const time = { hour, minute: Number(minute ?? minutes ?? (past ? 30 : 0)), second: Number(second ?? 0) };
  return hour < 24 && time.minute < 60 && time.second < 60 && !(am && hour > 12) ? { before, time } : undefined;
}
