import { readlinkSync } from "node:fs";

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

// A process's first date formatter costs 25 ms and 8 MiB, so the computer's own zone is served without one.
let ownZone: string | undefined;

/** The computer's time zone, as it was when first asked for. */
export function systemZone(): string {
  if (ownZone) return ownZone;
  const named = (process.env.TZ ?? linkedZone())?.replace("Etc/UTC", "UTC") ?? "";
  const isKnown = named === "UTC" || Intl.supportedValuesOf("timeZone").includes(named);
  ownZone = isKnown ? named : Intl.DateTimeFormat().resolvedOptions().timeZone;
  return ownZone;
}

function linkedZone(): string | undefined {
  try {
    return readlinkSync("/etc/localtime").split("zoneinfo/")[1];
  } catch {
    return undefined;
  }
}

/** A formatter is slow to make, and holds native memory that the collector is in no hurry to free. */
const stampFormats = new Map<string, Intl.DateTimeFormat>();

/** `2027-01-05 08:00`: the form that the model reads, and may write back. */
export function localStamp(at: number, timeZone: string): string {
  if (timeZone === systemZone()) {
    const shifted = new Date(at - new Date(at).getTimezoneOffset() * MINUTE_MS);
    return shifted.toISOString().slice(0, 16).replace("T", " ");
  }
  const format =
    stampFormats.get(timeZone) ??
    new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });
  stampFormats.set(timeZone, format);
  return format.format(at);
}

export const localDate = (at: number, timeZone: string) => localStamp(at, timeZone).slice(0, 10);
