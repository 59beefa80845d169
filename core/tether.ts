import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { messageOf } from "./errors.ts";
import type { Environment } from "./paths.ts";

/**
 * A watcher beside the program waits on a pipe that only we hold. The kernel closes that pipe however we end, SIGKILL
 * included, and the watcher then ends its own process group.
 */
const WATCHER = "(trap '' TERM; read -r _ <&3; kill -TERM 0; command -p sleep 2; kill -KILL 0) >/dev/null 2>&1";
const LAST_WORDS_CHARACTERS = 2000;

export interface Tethered {
  stdin: Writable;
  stdout: Readable;
  /** Resolves once the program is gone, with how it ended and the end of its stderr. */
  ended: Promise<{ status: number | undefined; lastWords: string }>;
  /** Ends the program and its children. */
  end(): Promise<void>;
}

/** The status with which a shell reports that there is no such program. */
export const NOT_FOUND_STATUS = 127;

/** Starts a long-lived program that cannot outlive this process. It gets no variables but `env`. */
export function spawnTethered(
  command: string,
  args: readonly string[],
  options: { cwd: string; env: Environment },
): Tethered {
  const child = spawn("/bin/sh", ["-c", `${WATCHER} & exec "$@" 3<&-`, "sh", command, ...args], {
    ...options,
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  }) as ChildProcessWithoutNullStreams;
  const cut = () => child.stdio[3]?.destroy();
  let lastWords = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    lastWords = (lastWords + text).slice(-LAST_WORDS_CHARACTERS);
  });
  // A write to a program that has just died fails; `ended` is what reports that.
  child.stdin.on("error", () => {});
  child.once("exit", cut);
  const ended: Tethered["ended"] = new Promise((resolve) => {
    child.once("error", (error) => resolve({ status: undefined, lastWords: messageOf(error) }));
    child.once("close", (status) => {
      resolve({ status: status ?? undefined, lastWords: stripVTControlCharacters(lastWords).trim() });
    });
  });
  const end = async () => {
    cut();
    // A child that has left the group may hold these open for ever.
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    await ended;
  };
  return { stdin: child.stdin, stdout: child.stdout, ended, end };
}

/** The variables of `env` that have these names. */
export const only = (env: Environment, names: readonly string[]): Environment =>
  Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
