/** What one section of the storm measured, and the promises that it saw broken. */
export class Findings {
  readonly rows: { measure: string; result: string; holds?: boolean }[] = [];

  figure(measure: string, result: string | number): void {
    this.rows.push({ measure, result: String(result) });
  }

  /** A figure that is held to a promise. */
  bound(measure: string, result: string | number, holds: boolean): void {
    this.rows.push({ measure, result: String(result), holds });
  }

  /** A promise that holds when there is no breach. The first few are shown. */
  none(measure: string, breaches: readonly string[]): void {
    const shown = breaches.slice(0, 10).map((breach) => breach.replace(/[\s|]+/g, " ").slice(0, 300));
    this.bound(measure, [breaches.length, ...shown].join("; "), breaches.length === 0);
  }
}

export const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);

export const tally = (names: readonly string[]) =>
  [...new Set(names)]
    .sort()
    .map((name) => `${name} ${names.filter((each) => each === name).length}`)
    .join(", ");

/** The same numbers for the same seed, from 0 up to 1. */
export function seeded(seed: number) {
  let state = seed;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
  };
  const below = (count: number) => Math.floor(next() * count);
  return { next, below, pick: <Item>(items: readonly Item[]) => items[below(items.length)]! };
}

export type Random = ReturnType<typeof seeded>;

/** Varied words, since the product cuts short a reply that repeats itself. */
export function prose(random: Random, characters: number): string {
  const word = () => Array.from({ length: 3 + random.below(5) }, () => random.pick([..."aeioubdgklmnprstv"])).join("");
  return Array.from({ length: Math.ceil(characters / 6) }, word).join(" ");
}
