import type { Clock } from "../../core/clock.ts";

const WINDOWS = [
  { ms: 60_000, messages: 10 },
  { ms: 3_600_000, messages: 100 },
];
const MOST_REMEMBERED = Math.max(...WINDOWS.map(({ messages }) => messages));

/** Only the first refusal in a row is `first`, so that a flood is not answered with a flood. */
export type Allowance = { kind: "allowed" } | { kind: "refused"; first: boolean; waitMs: number };

/** Counts messages for each guest or group. Only listed ids get here, which bounds what it keeps. */
export function createGuestLimit(clock: Clock) {
  const senders = new Map<string, { times: number[]; told: boolean }>();

  return (who: string): Allowance => {
    const now = clock.now();
    const { times: kept, told } = senders.get(who) ?? { times: [], told: false };
    // Once the clock has been set back, what lies ahead of it would shut the guest out until it caught up.
    const times = kept.filter((time) => time <= now);
    const waitMs = Math.max(...WINDOWS.map(({ ms, messages }) => (times.at(-messages) ?? -Infinity) + ms - now));
    if (waitMs > 0) {
      senders.set(who, { times, told: true });
      return { kind: "refused", first: !told, waitMs };
    }
    senders.set(who, { times: [...times, now].slice(-MOST_REMEMBERED), told: false });
    return { kind: "allowed" };
  };
}
