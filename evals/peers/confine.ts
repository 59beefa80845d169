// A peer never has a network. Either the whole command runs where there is only loopback (`stayOnLoopback`), or, when
// a real model chooses what its unsandboxed shell runs, the peer gets a machine of its own (`spawnConfined`).
import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { installed, type Launch, peersNode } from "./peer.ts";

/** Where a confined process sees its scratch folder: the same every time, and so the same in its prompt. */
export const CONFINED_HOME = "/home/owner";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/ssl/certs"];
const ACCOUNTS = ["/etc/passwd", "/etc/group", "/etc/hosts", "/etc/nsswitch.conf", "/etc/os-release"];
const RELAYS = "/run/relays";
const APART = ["--unshare-net", "--die-with-parent", "--dev", "/dev"];

/** Runs this command again with only loopback, and only the temporary folder to write in. It returns in that run. */
export function stayOnLoopback(): void {
  if (process.env.LEGWORK_ON_LOOPBACK) {
    const addresses = Object.values(networkInterfaces()).flat();
    if (addresses.every((address) => address?.internal)) return;
    throw new Error("There is a network here, so no peer is run.");
  }
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const { status, error } = spawnSync(
    "bwrap",
    // Under a /proc of bubblewrap's own making, Legwork's sandbox could not start.
    ["--ro-bind", "/", "/", "--bind", tmpdir(), tmpdir(), "--bind", "/proc", "/proc", ...APART, ...again],
    { stdio: "inherit", env: { ...process.env, LEGWORK_ON_LOOPBACK: "1" } },
  );
  if (error) console.error(`Peers run only on Linux, under bubblewrap: ${error.message}`);
  process.exit(status ?? 1);
}

export interface Confinement {
  /** The only folder that it can change. It sees it as `CONFINED_HOME`. */
  scratch: string;
  /** Ports on this machine's loopback that it can reach, under the same numbers. */
  ports: number[];
  /** What it may read besides the system's programs and the peers. */
  readable?: string[];
}

/** Killing the process that this gives ends everything inside. */
export async function spawnConfined(
  { command, args, env, cwd }: Launch,
  { scratch, ports, readable = [] }: Confinement,
): Promise<ChildProcessWithoutNullStreams> {
  const sockets = mkdtempSync(join(tmpdir(), "relays-"));
  const relays = ports.map((port) =>
    createServer((inner) => pipeline(inner, connect(port, "127.0.0.1"), inner, () => {})).listen(`${sockets}/${port}`),
  );
  await Promise.all(relays.map((relay) => once(relay, "listening")));

  const interpreters = [peersNode(), installed("nanobot/bin/python")].filter(existsSync);
  const runtimes = interpreters.flatMap((path) => ["../../bin", "../../lib"].map((to) => join(realpathSync(path), to)));
  const shown = [...SYSTEM, ...ACCOUNTS, installed(), ...runtimes, ...readable];
  const listen = (port: number) =>
    `socat TCP4-LISTEN:${port},bind=127.0.0.1,fork,nodelay UNIX-CONNECT:${RELAYS}/${port} &>/dev/null &
     until grep -qi ':${port.toString(16).padStart(4, "0")} 0*:0000 0A' /proc/net/tcp; do kill -0 $! || exit; done`;
  const child = spawn(
    "bwrap",
    [
      ...["--unshare-all", "--cap-drop", "ALL", "--new-session", "--hostname", "computer", ...APART],
      ...["--proc", "/proc", "--tmpfs", "/tmp"],
      ...shown.flatMap((path) => ["--ro-bind-try", path, path]),
      ...["--ro-bind", sockets, RELAYS, "--bind", scratch, CONFINED_HOME, "--chdir", cwd],
      ...["bash", "--norc", "-c", [...ports.map(listen), 'exec "$@"'].join("\n"), "confined", command, ...args],
    ],
    { env },
  );
  child.on("close", () => {
    for (const relay of relays) relay.close();
    rmSync(sockets, { recursive: true, force: true });
  });
  return child;
}
