export type Cancel = () => void;

/** All waiting and all timestamps go through this, so that tests can move time. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  after(ms: number, act: () => void): Cancel;
}

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: Date.now,
  after(ms, act) {
    // setTimeout fires at once when given more than 24 days, so long waits go in stretches.
    let timer: NodeJS.Timeout;
    const wait = (left: number) => {
      const stretch = Math.min(left, LONGEST_TIMEOUT_MS);
      timer = setTimeout(() => (left > stretch ? wait(left - stretch) : act()), stretch);
    };
    wait(Math.max(0, ms));
    return () => clearTimeout(timer);
  },
};

/** Resolves after the time or on abort, whichever is first; it never rejects. */
export function sleep(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const wake = () => {
      cancel();
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const cancel = clock.after(ms, wake);
    signal?.addEventListener("abort", wake);
  });
}
