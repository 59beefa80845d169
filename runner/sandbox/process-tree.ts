import { spawn } from "node:child_process";
import { Duplex } from "node:stream";
import { messageOf } from "../../core/errors.ts";
import type { Variables } from "./environment.ts";

export interface Launch {
  cwd: string;
  env: Variables;
  signal: AbortSignal;
  onOutput(chunk: Buffer): void;
  /** Without this, errors are part of the output, in the order written. */
  onErrors?(chunk: Buffer): void;
}

export type Exit = { kind: "exited"; code: number } | { kind: "killed" } | { kind: "unstarted"; why: string };

/**
 * Descriptor 3 is a lifeline to the service. When it closes, whether on abort or because the service was killed, the
 * watcher ends the command's process group and the descendants that have left it. Those are frozen before any is
 * ended, or a shell that outlived its child would go on to its next step. A line on it says that the command has ended:
 * what is left then has a second to finish writing. Output passes through `cat`, since Node's own pipes are sockets, on
 * which `> /dev/stderr` fails.
 */
const WATCHED = `
trap '' TERM
{
  if read -r <&3; then
    read -rt 1 <&3
  else
    strays=$(ps -A -o pid= -o ppid= -o pgid= | awk -v root=$$ '
      { parent[$1] = $2; group[$1] = $3 }
      END {
        for (pid in group) {
          for (up = pid; up + 0 > 1 && up != root && up in parent; ) up = parent[up]
          if (up == root && group[pid] != root) print pid
        }
      }')
    kill -STOP $strays
    kill -TERM 0
    kill -KILL $strays
  fi
  kill -KILL 0
} >/dev/null 2>&1 &
exec 3<&- > >(exec cat)
trap - TERM
`;

function signalGroup(pid: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, signal);
  } catch {
    // The group has already gone.
  }
}

/** Runs a line of shell with a closed stdin. When this resolves, nothing that it started is still running. */
export function runTree(bash: string, line: string, { cwd, env, signal, onOutput, onErrors }: Launch): Promise<Exit> {
  if (signal.aborted) return Promise.resolve({ kind: "killed" });
  return new Promise((resolve) => {
    const child = spawn(bash, ["--norc", "-c", `${WATCHED}exec ${line}${onErrors ? "" : " 2>&1"}`], {
      cwd,
      env,
      detached: true,
      stdio: ["ignore", "pipe", onErrors ? "pipe" : "ignore", "pipe"],
    });
    child.once("error", (error) => resolve({ kind: "unstarted", why: messageOf(error) }));
    const lifeline = child.stdio?.[3];
    if (!(lifeline instanceof Duplex)) return;
    const cut = () => lifeline.destroy();
    signal.addEventListener("abort", cut, { once: true });
    lifeline.on("error", cut).resume();
    child.stdout?.on("data", onOutput);
    if (onErrors) child.stderr?.on("data", onErrors);

    const streams = [child.stdout, child.stderr].map(
      (stream) => stream && new Promise((end) => stream.once("close", end)),
    );
    child.once("exit", async (code) => {
      if (!lifeline.destroyed) {
        lifeline.write("\n");
        signalGroup(child.pid, "SIGTERM");
      }
      await Promise.all(streams);
      signal.removeEventListener("abort", cut);
      signalGroup(child.pid, "SIGKILL");
      cut();
      resolve(code === null ? { kind: "killed" } : { kind: "exited", code });
    });
  });
}
