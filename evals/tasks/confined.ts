import { execFile } from "node:child_process";
import { promisify } from "node:util";

const SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"];
const LIMIT_MS = 300_000;

/** For code by a stranger: no network, and nothing of this machine but its programs and these folders, read-only. */
export async function runConfined(command: string[], cwd: string, readable: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(
    "bwrap",
    [
      ...["--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent"],
      ...["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"],
      ...[...SYSTEM, cwd, ...readable].flatMap((path) => ["--ro-bind-try", path, path]),
      ...["--remount-ro", "/", "--chdir", cwd, ...command],
    ],
    { env: { PATH: "/usr/bin:/bin", HOME: "/tmp", LANG: "C.UTF-8" }, timeout: LIMIT_MS },
  );
  return stdout;
}
