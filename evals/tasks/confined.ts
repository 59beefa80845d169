import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import type { Place } from "./task.ts";

const SYSTEM = [
  "/usr",
  "/bin",
  "/sbin",
  "/lib",
  "/lib64",
  "/etc/alternatives",
  "/etc/ld.so.cache",
  "/etc/passwd",
  "/etc/group",
];
const LIMIT_MS = 20_000;

/** For code by a stranger or a model: no network, and nothing of this machine but its programs and the run's home. */
export function runConfined(command: string[], { home, workspace }: Place) {
  const ran = spawnSync(
    "bwrap",
    [
      ...["--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent"],
      ...["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"],
      ...[...SYSTEM, dirname(dirname(process.execPath))].flatMap((path) => ["--ro-bind-try", path, path]),
      ...["--bind", home, home, "--remount-ro", "/", "--chdir", workspace, ...command],
    ],
    { env: { PATH: "/usr/bin:/bin", HOME: home, LANG: "C.UTF-8" }, encoding: "utf8", timeout: LIMIT_MS },
  );
  if (!ran.pid) throw ran.error;
  return ran;
}
