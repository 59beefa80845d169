import { setTimeout } from "node:timers/promises";
import type { FakeClock } from "./clock.ts";
import type { FakeReply } from "./model.ts";
import { until } from "./open-world.ts";

export const call = (name: string, args: unknown) => ({ calls: [{ name, args }] });

export const hangs = () => new Promise<never>(() => {});

/** A reply that is held from when its request has `reached` the model until the test says `open`. */
export function gate(reply: FakeReply) {
  let [arrive, open] = [() => {}, () => {}];
  const reached = new Promise<void>((resolve) => {
    arrive = resolve;
  });
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  const handler = () => {
    arrive();
    return opened.then(() => reply);
  };
  return { reached, open, handler };
}

/** Moves the clock on in steps until something is true, letting real I/O run between them. */
export function pass(clock: FakeClock, stepMs: number, look: () => unknown) {
  return until(async () => {
    await setTimeout(10);
    return look() || void (await clock.advance(stepMs));
  });
}
