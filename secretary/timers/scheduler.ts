import type { Cancel } from "../../core/clock.ts";
import type { Core } from "../../core/core.ts";
import { messageOf } from "../../core/errors.ts";
import type { Timer, Timers } from "./timers.ts";
import { nextFiring } from "./when.ts";

/**
 * Node's timers stand still while a laptop sleeps, so a long wait is taken in stretches of this, each ending in a
 * look at the wall clock and nothing else. With no timer set there is no wait at all.
 */
const STRETCH_MS = 30_000;

/** `timer` has already been moved on; `due` is the firing that it was waiting for. It runs in that transaction. */
export type Fire = (timer: Timer, due: number) => void;

/** Fires each timer once when its time has come, however many of its firings were missed. */
export class Scheduler {
  #cancel: Cancel | undefined;
  #running = false;
  /** The wall clock at the last look. Before the first, it may have been anything. */
  #lookedAt = Number.POSITIVE_INFINITY;

  constructor(
    private readonly core: Core,
    private readonly timers: Timers,
    private readonly fire: Fire,
  ) {
    // Not at once: the change is inside a transaction, which may yet be rolled back.
    timers.on("change", () => this.#after(0, () => this.#fireNext()));
  }

  get running(): boolean {
    return this.#running;
  }

  start(): void {
    this.#running = true;
    this.#after(0, () => this.#fireNext());
  }

  close(): void {
    this.#running = false;
    this.#cancel?.();
  }

  #after(ms: number, act: () => void): void {
    this.#cancel?.();
    if (this.#running) this.#cancel = this.core.clock.after(ms, act);
  }

  #waitUntil(due: number): void {
    const { clock } = this.core;
    this.#lookedAt = clock.now();
    this.#after(Math.min(due - clock.now(), STRETCH_MS), () =>
      clock.now() >= this.#lookedAt && clock.now() < due ? this.#waitUntil(due) : this.#fireNext(),
    );
  }

  /** After the clock was set back, a schedule's next firing may be far off. A small step must not make it ring twice. */
  #followClockBack(now: number): void {
    for (const timer of this.timers.pending()) {
      const { cron, zone, kind, touchedAt } = timer;
      // A reminder records each firing, so only one that has been in the future needs working out.
      if (!cron || (kind === "reminder" && touchedAt <= now)) continue;
      const at = nextFiring(cron, zone, now);
      const second = at && nextFiring(cron, zone, at);
      if (second && second < (timer.at ?? 0)) this.timers.save({ ...timer, at });
    }
  }

  /** One a tick, so that a thousand missed timers do not hold up the owner. Saving it brings the next look. */
  #fireNext(): void {
    try {
      const now = this.core.clock.now();
      if (now < this.#lookedAt) this.#followClockBack(now);
      this.#lookedAt = now;
      const [timer] = this.timers.pending(1);
      if (!timer || timer.at === null) return;
      if (timer.at <= now) this.#fire(timer, timer.at);
      else this.#waitUntil(timer.at);
    } catch (error) {
      this.core.log.warn(`Timers cannot be read or saved, and will be tried again: ${messageOf(error)}`);
      this.#after(STRETCH_MS, () => this.#fireNext());
    }
  }

  #fire(timer: Timer, due: number): void {
    const { clock, db, log } = this.core;
    try {
      const at = timer.cron ? (nextFiring(timer.cron, timer.zone, clock.now()) ?? null) : null;
      db.transaction(() => this.fire(this.timers.save({ ...timer, at }), due));
    } catch (error) {
      // Put off rather than left first in line, where it would hold up all the others.
      this.timers.save({ ...timer, at: clock.now() + STRETCH_MS });
      log.warn(`Timer #${timer.id} could not fire, and will be tried again: ${messageOf(error)}`);
    }
  }
}
