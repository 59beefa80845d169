import { messageOf } from "../core/errors.ts";
import type { Log } from "../core/log.ts";

/** Resolves at the first request to stop. A second one ends the process at once, as it would by default. */
export function askedToStop(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => resolve());
  });
}

/** All state is stored in transactions, so one part's stray error is no reason to drop every chat and job. */
export function outliveStrayErrors(logNow: () => Log): void {
  const report = (error: unknown) =>
    logNow().error({ err: error }, `Something went wrong, and Legwork goes on: ${messageOf(error)}`);
  process.on("unhandledRejection", report).on("uncaughtException", report);
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
}
