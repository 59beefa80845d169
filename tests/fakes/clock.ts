import { setImmediate } from "node:timers/promises";
import type { Clock } from "../../core/clock.ts";

/** Time that moves only when a test moves it. A timer that is already due runs by itself. */
export class FakeClock implements Clock {
  #timers = new Set<{ at: number; act: () => void }>();

  constructor(private time = Date.parse("2027-01-04T09:00:00Z")) {}

  now = () => this.time;

  after = (ms: number, act: () => void) => {
    const timer = { at: this.time + Math.max(0, ms), act };
    this.#timers.add(timer);
    if (ms <= 0) void setImmediate().then(() => this.#timers.delete(timer) && act());
    return () => void this.#timers.delete(timer);
  };

  /** Runs each timer at its own moment, in order. */
  async advance(ms: number) {
    const end = this.time + ms;
    for (;;) {
      const [next] = [...this.#timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      if (!next) break;
      this.#timers.delete(next);
      this.time = Math.max(this.time, next.at);
      next.act();
      await setImmediate();
    }
    this.time = Math.max(this.time, end);
  }

  /** A laptop's sleep: the wall clock moves, and every timer still has as long to wait as it had. */
  jump(ms: number) {
    this.time += ms;
    for (const timer of this.#timers) timer.at += ms;
  }
}
