export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** A formatter is slow to make, and holds native memory that the collector is in no hurry to free. */
const stampFormats = new Map<string, Intl.DateTimeFormat>();

/** `2027-01-05 08:00`: the form that the model reads, and may write back. */
export function localStamp(at: number, timeZone: string): string {
  const format =
    stampFormats.get(timeZone) ??
    new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });
  stampFormats.set(timeZone, format);
  return format.format(at);
}

export const localDate = (at: number, timeZone: string) => localStamp(at, timeZone).slice(0, 10);
