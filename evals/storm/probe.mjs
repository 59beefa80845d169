// Loaded into the built process before its own code. It lets the storm move that process's time and read its vitals.
import { Stats } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { isMainThread } from "node:worker_threads";

/** Shorter waits pass by themselves soon enough. */
const SHORTEST_SKIPPED_MS = 600;

function attach() {
  const { setTimeout: set, clearTimeout: clear } = globalThis;
  const [wallNow, steadyNow] = [Date.now, performance.now.bind(performance)];
  const waits = new Map();
  /** The wall clock's lead on the real one, from each real moment on. */
  const leads = [{ from: 0, ms: Number(process.env.STORM_CLOCK_OFFSET ?? 0) }];
  const moveWall = (ms) => void leads.push({ from: wallNow(), ms: leads.at(-1).ms + ms });
  let steadyOffset = 0;

  Date.now = () => wallNow() + leads.at(-1).ms;
  // A file bears the date that the clock showed when it was written.
  for (const name of ["mtimeMs", "ctimeMs"]) {
    Object.defineProperty(Stats.prototype, name, {
      set(real) {
        const value = real + (leads.findLast(({ from }) => from <= real)?.ms ?? 0);
        Object.defineProperty(this, name, { value, enumerable: true, writable: true });
      },
    });
  }
  performance.now = () => steadyNow() + steadyOffset;
  globalThis.clearTimeout = (timer) => {
    waits.delete(timer);
    clear(timer);
  };
  globalThis.setTimeout = Object.assign((act, ms, ...values) => {
    if (!(ms >= SHORTEST_SKIPPED_MS)) return set(act, ms, ...values);
    const fire = () => {
      clearTimeout(timer);
      act(...values);
    };
    const timer = set(fire, ms);
    waits.set(timer, { due: performance.now() + ms, fire });
    return timer;
  }, set);
  AbortSignal.timeout = (ms) => {
    const late = new AbortController();
    setTimeout(() => late.abort(new DOMException("The operation timed out", "TimeoutError")), ms).unref();
    return late.signal;
  };

  const orders = {
    /** Only the wall clock moves, as when it is set or the computer has slept. */
    jump: moveWall,
    /** Time passes. */
    skip(ms) {
      moveWall(ms);
      steadyOffset += ms;
      for (const [timer, { due, fire }] of [...waits]) if (due <= performance.now() && waits.has(timer)) fire();
    },
    /** Whether it is in the middle of file work, which passing time would wrongly cut short. */
    busy: () => process.getActiveResourcesInfo().some((name) => /^(?:FSReq|FileHandleClose|CloseReq)/.test(name)),
    cpuMs() {
      const { user, system } = process.cpuUsage();
      return (user + system) / 1000;
    },
    vitals() {
      setFlagsFromString("--expose-gc");
      runInNewContext("gc")();
      const { heapUsed, rss } = process.memoryUsage();
      return { heap: heapUsed, rss, peakRss: process.resourceUsage().maxRSS * 1024, timers: waits.size };
    },
  };
  process.on("message", ({ id, order, ms }) => setImmediate(() => process.send({ id, value: orders[order](ms) })));
  process.on("disconnect", () => process.exit(1));
  // Its own children start without this file.
  process.execArgv.length = 0;
}

if (isMainThread && process.send) attach();
