import type { Clock } from "../../../core/clock.ts";
import type { LineApi } from "./api.ts";
import type { Quota } from "./policy.ts";

/** LINE's months turn at midnight in Japan. */
const JAPAN_OFFSET_MS = 9 * 3_600_000;
/** LINE's count lags, so for this long after a push our own is believed when it is higher. */
const LAG_MS = 10 * 60_000;
/** How long a refusal is believed over the count. The owner may have bought a bigger plan since. */
const RECHECK_MS = 3_600_000;

function monthAround(now: number): { start: number; end: number } {
  const inJapan = new Date(now + JAPAN_OFFSET_MS);
  const startOf = (month: number) => Date.UTC(inJapan.getUTCFullYear(), month) - JAPAN_OFFSET_MS;
  return { start: startOf(inJapan.getUTCMonth()), end: startOf(inJapan.getUTCMonth() + 1) };
}

export type QuotaMeter = ReturnType<typeof createQuotaMeter>;

/** LINE keeps the count, so nothing is stored: it is read before each push, and pushes are few. */
export function createQuotaMeter(api: LineApi, clock: Clock) {
  let limit = Infinity;
  let count = { month: 0, used: 0, pushedAt: -Infinity, refusedAt: -Infinity };

  function thisMonth() {
    const { start } = monthAround(clock.now());
    if (count.month !== start) count = { month: start, used: 0, pushedAt: -Infinity, refusedAt: -Infinity };
    return count;
  }

  function known(): Quota {
    const now = clock.now();
    const { start, end } = monthAround(now);
    const { used, refusedAt } = thisMonth();
    const left = Math.abs(now - refusedAt) < RECHECK_MS ? 0 : Math.max(0, limit - used);
    return { limit, left, monthLeft: (end - now) / (end - start) };
  }

  return {
    known,

    /** Asks LINE. When it does not answer, what was last known stands. */
    async read(): Promise<Quota> {
      const read = await api.call((line) => Promise.all([line.getMessageQuota(), line.getMessageQuotaConsumption()]));
      if (read.kind !== "ok") return known();
      const [quota, consumption] = read.value;
      const month = thisMonth();
      limit = quota?.value ?? Infinity;
      month.used = Math.max(consumption?.totalUsage ?? 0, clock.now() - month.pushedAt < LAG_MS ? month.used : 0);
      return known();
    },

    pushed(): void {
      thisMonth().used++;
      count.pushedAt = clock.now();
    },

    refused(): void {
      thisMonth().refusedAt = clock.now();
    },

    /** When it is next worth asking whether a held message may be pushed. */
    recheckInMs: () => Math.min(RECHECK_MS, monthAround(clock.now()).end - clock.now()),
  };
}
