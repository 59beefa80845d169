import { Cron } from "croner";
import { messageOf } from "../../core/errors.ts";
import { DAY_MS, HOUR_MS, localDate, localStamp, MINUTE_MS } from "../../core/time.ts";
import { type ClockTime, durationOf, splitClockTime, tidy, weekdayOf } from "./phrases.ts";

const LONGEST_WHEN = 200;
const FURTHEST_YEARS = 50;
const UNEVEN = "must be whole minutes that divide an hour, or hours that divide a day";
/** Spelled out, so that a timer can be described and moved by its fields. */
const NICKNAMES: Record<string, string> = {
  "@hourly": "0 * * * *",
  "@daily": "0 0 * * *",
  "@weekly": "0 0 * * 0",
  "@monthly": "0 0 1 * *",
  "@yearly": "0 0 1 1 *",
};

export interface Schedule {
  kind: "schedule";
  /** The next firing. */
  at: number;
  /** Null for a timer that fires once. */
  cron: string | null;
  /** Set when only a time of day was given. */
  time?: ClockTime;
}

/** `problem` is for the model. */
export type When = Schedule | { kind: "refused"; problem: string };

const cronIn = (pattern: string, timezone: string) =>
  new Cron(pattern, { timezone, sloppyRanges: true, fixedTimeRule: "no-wildcard" });

export const nextFiring = (cron: string, zone: string, after: number) =>
  cronIn(cron, zone).nextRun(new Date(after))?.getTime();

/** Reads what is unambiguous, and refuses the rest with the current time and right examples. */
export function readWhen(when: string, now: number, zone: string): When {
  let read: Schedule | string;
  try {
    read = when.length > LONGEST_WHEN ? "is too long" : interpret(tidy(when), now, zone);
  } catch (error) {
    read = `is not valid (${messageOf(error).replace(/^Cron\w+: /, "")})`;
  }
  if (typeof read !== "string" && read.at <= now) read = "is in the past";
  if (typeof read !== "string" && read.at > now + FURTHEST_YEARS * 365 * DAY_MS)
    read = `is over ${FURTHEST_YEARS} years away`;
  if (typeof read !== "string") return read;
  return {
    kind: "refused",
    problem:
      `${JSON.stringify(when.slice(0, 60))} ${read}. It is now ${weekdayAt(now, zone)} ${localStamp(now, zone)} (${zone}). ` +
      `Use a delay, "in 10m"; a local time, "${localDate(now + DAY_MS, zone)} 08:00"; or cron to repeat, "0 8 * * *" for 08:00 daily.`,
  };
}

/** "Move it to 09:00" keeps a timer's days: a daily one stays daily, and Friday's stays on Friday. */
export function moved(
  old: { at: number | null; cron: string | null },
  to: Schedule,
  now: number,
  zone: string,
): Schedule {
  if (!to.time) return to;
  const fields = old.cron?.split(" ") ?? [];
  const days = fields.slice(fields.length > 5 ? 3 : 2).join(" ");
  const when = old.cron
    ? readWhen(`${fields.length > 5 ? "0 " : ""}${to.time.minute} ${to.time.hour} ${days}`, now, zone)
    : readWhen(`${localDate(old.at ?? now, zone)} ${written(to.time)}`, now, zone);
  return when.kind === "schedule" ? when : to;
}

/** Or what is wrong with it. */
function interpret(text: string, now: number, zone: string): Schedule | string {
  const once = (at: number): Schedule => ({ kind: "schedule", at, cron: null });
  const delay = durationOf(text.replace(/^(?:in |after |(?:now ?)?\+ ?)|(?: from now| later|[之以]?後)$/g, ""));
  // Without a word such as "in", 8日 may be a date.
  if (delay !== undefined && !/^\d+日$/.test(text)) return once(now + delay);

  const stamped = /^(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|utc|[+-]\d\d:?\d\d)$/.exec(text);
  if (stamped) return once(instantOf(`${stamped[1]}T${stamped[2]}${stamped[3]?.replace(/z|utc/, "Z")}`, zone));

  const bare = text.replace(/^cron:? ?/, "").replace(/^@\w+$/, (nickname) => NICKNAMES[nickname] ?? nickname);
  if (/^[\d*][\d*,/-]* [\d*][\d*,/-]*(?: [\w*?,/#+-]+){2,5}$/.test(bare)) return repeating(bare, now, zone);
  const interval = /^(?:every|每隔?|毎) ?(.+)$/.exec(text === "hourly" ? "every hour" : text)?.[1];
  const every = interval && (durationOf(interval) ?? durationOf(`1${interval}`));
  if (every) return repeatingEvery(every, now, zone);

  // Models also write "8am every day" and "9:00 tomorrow".
  const ordered = text
    .replace(/(?<=\d)t(?=\d)/, " ")
    .replace(/^(?:at )?(\d{1,2}(?::\d\d)?(?: ?[ap]m)?) ((?![ap]\.?m)[a-z][a-z ,]+)$/, "$2 $1");
  const clock = splitClockTime(ordered);
  if (!clock) return "is not understood, or has no clear time of day";
  const { before, time } = clock;
  const days = repeatedDays(before);
  if (days) return repeating(`${time.minute} ${time.hour} * * ${days}`, now, zone);

  const today = Date.parse(localDate(now, zone));
  const on = (date: string) => instantOf(`${date}T${written(time)}`, zone);
  const inDays = (count: number) => on(new Date(today + count * DAY_MS).toISOString().slice(0, 10));
  const soonest = (count: number, step: number) => inDays(inDays(count) > now ? count : count + step);
  const day = before.replace(/^(?:on|this) ?| ?(?:morning|afternoon|evening|night)$/g, "").replace(/^to$/, "today");
  if (!before) return { ...once(soonest(0, 1)), time };
  /** How many days ahead a word such as "tomorrow" is, or -1. */
  const aheadOf = (word: string) =>
    [/^(?:|today|morning|今[天日晚晩夜]?)$/, /^(?:tomorrow|明[天日晚]?)$/, /^(?:後天|明後日)$/].findIndex((names) =>
      names.test(word),
    );
  if (aheadOf(day) >= 0) return once(inDays(aheadOf(day)));
  const weekday = weekdayOf(day);
  if (weekday !== undefined) return once(soonest((weekday - new Date(today).getUTCDay() + 7) % 7, 7));

  const [, word, year, month = "", date = ""] =
    /^(?:at )?(?:([a-z]+),? )?(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?$/.exec(day) ?? [];
  if (!year) return "has no clear date";
  const iso = `${year}-${month.padStart(2, "0")}-${date.padStart(2, "0")}`;
  const at = on(iso);
  // Small models are poor at calendars, so a day's name beside a date is a check on it.
  const agrees =
    !word || weekdayOf(word) === new Date(iso).getUTCDay() || aheadOf(word) === (Date.parse(iso) - today) / DAY_MS;
  return agrees ? once(at) : `does not agree with itself: ${iso} is a ${weekdayAt(at, zone)}`;
}

const weekdayAt = (at: number, timeZone: string) =>
  new Date(at).toLocaleDateString("en", { timeZone, weekday: "long" });

const written = ({ hour, minute, second }: ClockTime) =>
  [hour, minute, second].map((part) => String(part).padStart(2, "0")).join(":");

function instantOf(iso: string, zone: string): number {
  const at = Cron.validate(iso, { timezone: zone }).valid ? cronIn(iso, zone).getOnce() : null;
  if (!at) throw new Error("there is no such date");
  return at.getTime();
}

/** Cron's day-of-week field for "every day", "weekdays", "every mon and thu", 每天, 每週一. */
function repeatedDays(text: string): string | undefined {
  if (/^(?:daily|(?:every|each) ?(?:day|morning|afternoon|evening|night)|每[天日晚]?|毎[日晩]?|天天)$/.test(text))
    return "*";
  if (/^(?:every weekday|(?:on )?weekdays|每個?(?:平日|工作[天日]))$/.test(text)) return "1-5";
  const days = /^(?:every|each|每個?|毎週) ?(.+)$/
    .exec(text)?.[1]
    ?.split(/(?:[ ,、和]|\band\b)+/)
    .map(weekdayOf);
  return days?.every((day) => day !== undefined) ? days.join(",") : undefined;
}

function repeatingEvery(ms: number, now: number, zone: string): Schedule | string {
  const [minutes, hours] = [ms / MINUTE_MS, ms / HOUR_MS];
  if (Number.isInteger(minutes) && minutes < 60 && 60 % minutes === 0)
    return repeating(`*/${minutes} * * * *`, now, zone);
  if (Number.isInteger(hours) && hours < 24 && 24 % hours === 0) return repeating(`0 */${hours} * * *`, now, zone);
  return hours < 24 ? UNEVEN : "needs a time of day";
}

function repeating(cron: string, now: number, zone: string): Schedule | string {
  const at = nextFiring(cron, zone, now);
  if (at === undefined) return "never comes";
  const fields = cron.split(" ");
  if (fields.length > 5 && !/^\d+$/.test(fields[0] ?? "")) return "repeats more than once a minute";
  if (/^\* \d+ \S+ \S+ \S+$/.test(cron)) return "would fire every minute of that hour: the first field is the minute";
  // Cron starts counting again each hour, so a step of 45 minutes would fire at :00 and :45.
  const [, minutes = 1, hours = 1] = /^(?:\*\/(\d+) \*|\d+ \*\/(\d+)) \* \* \*$/.exec(cron) ?? [];
  if (60 % Number(minutes) > 0 || 24 % Number(hours) > 0) return UNEVEN;
  return { kind: "schedule", at, cron };
}
