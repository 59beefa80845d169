// The sandbox library's `SandboxManager` has one list of hosts for the whole process, and cannot say which command
// is connecting. Legwork runs several commands at once, each with its own grants, so it calls the library's
// per-platform wrappers and gives each command its own proxy. They are not its public entry: its version is pinned.
import { basename, dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isWithin } from "../../core/paths.ts";
import { type Network, openProxy } from "./proxy.ts";

/** All that a command can reach. Paths have their links resolved. */
export interface Confines {
  writable: string[];
  /** Exceptions within `writable`. */
  readOnly: string[];
  hidden: string[];
  /** Exceptions within `hidden`. */
  readable: string[];
  /** Outside these folders, `.env` files are hidden too. */
  envFilesIn: string[];
  /** Agent sockets. On Linux a command that may use one may use any. */
  sockets: string[];
  /** Ports on the owner's loopback that were granted. */
  loopbackPorts: number[];
  network: Network;
}

export interface Wrapping {
  script: string;
  confines: Confines;
  /** A free path for a socket, in a folder that no command can change. */
  socket: string;
  /** The absolute paths of the platform's `programs`. */
  found: Record<string, string>;
}

export interface Wrapped {
  line: string;
  /** Call once the command has ended. Gives paths that it may have been stopped from writing. */
  release(): Promise<string[]>;
}

export interface Platform {
  programs: string[];
  wrap(wrapping: Wrapping): Promise<Wrapped>;
}

const MOST_DENIALS = 200;
const LINUX_PROXY_PORT = 3128;

/** The library's own choice would send every private address past the proxy, where it can never be granted. */
const PROXY_VARIABLES = "export NO_PROXY=localhost,127.0.0.1,::1 no_proxy=localhost,127.0.0.1,::1 NODE_USE_ENV_PROXY=1";

/** The library guards the current folder's dotfiles with placeholders, which would litter a folder in use. */
function awayFrom<Result>(folders: readonly string[], empty: string, act: () => Result): Result {
  const cwd = process.cwd();
  if (!folders.some((folder) => isWithin(cwd, folder) || isWithin(folder, cwd))) return act();
  process.chdir(empty);
  try {
    return act();
  } finally {
    process.chdir(cwd);
  }
}

/** A Linux sandbox has its own loopback. This joins the granted ports to the owner's, and waits until all listen. */
function linuxPreamble(socat: string, ports: readonly number[]): string {
  const joined = ports.filter((port) => port > 1023);
  const relay = (port: number) =>
    `('${socat}' TCP4-LISTEN:${port},fork,reuseaddr PROXY:127.0.0.1:127.0.0.1:${port},proxyport=${LINUX_PROXY_PORT} &>/dev/null &); `;
  // The library's two relays are starting too, and a quick command would find the proxy's port still closed.
  const listening = `{ read -r; read -r _ _ n _; } </proc/net/sockstat; ((n >= ${2 + joined.length}))`;
  return `${joined.map(relay).join("")}for _ in {1..500}; do ${listening} && break; sleep 0.002; done; unset n`;
}

const linux: Platform = {
  programs: ["bash", "bwrap", "socat", "rg"],
  async wrap({ script, confines, socket, found }) {
    const [library, { startLinuxSandboxViolationMonitor }, { getApplySeccompBinaryPath }] = await Promise.all([
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js"),
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/linux-violation-monitor.js"),
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/generate-seccomp-filter.js"),
    ]);
    if (!getApplySeccompBinaryPath()) throw new Error(`Unix sockets cannot be closed on ${process.arch}`);
    const proxy = await openProxy(confines.network, socket);
    const denied = new Set<string>();
    const monitor = startLinuxSandboxViolationMonitor(
      ({ line }) => denied.size < MOST_DENIALS && denied.add(line.slice(line.indexOf("/"))),
      {
        allowWritePaths: [...confines.writable, "/dev", "/proc"],
        denyWritePaths: confines.readOnly,
        resolveCommandText: String,
      },
    );
    const close = () => {
      monitor.stop();
      proxy.close();
    };
    try {
      await monitor.ready;
      const line = await awayFrom(confines.writable, dirname(socket), () =>
        library.wrapCommandWithSandboxLinux({
          command: `${linuxPreamble(found.socat ?? "socat", confines.loopbackPorts)}; ${PROXY_VARIABLES}; ${script}`,
          commandId: basename(socket),
          needsNetworkRestriction: true,
          httpSocketPath: socket,
          socksSocketPath: socket,
          readConfig: { denyOnly: confines.hidden, allowWithinDeny: confines.readable },
          writeConfig: { allowOnly: confines.writable, denyWithinAllow: confines.readOnly },
          allowAllUnixSockets: confines.sockets.length > 0,
          setEnvVars: { SOCAT_DEFAULT_LISTEN_IP: "4" },
          // With no ripgrep it skips its scan of the current folder, which is not one that commands can change.
          ripgrepConfig: { command: "" },
          observeSocketPath: monitor.observeSocketPath,
          binShell: found.bash,
          bwrapPath: found.bwrap,
          socatPath: found.socat,
        }),
      );
      const release = async () => {
        // One turn of the event loop accepts the monitor's connection, and the next reads it.
        await setImmediate();
        await setImmediate();
        close();
        library.cleanupBwrapMountPoints();
        return [...denied];
      };
      return { line, release };
    } catch (error) {
      close();
      throw error;
    }
  },
};

const macos: Platform = {
  programs: ["bash", "sandbox-exec"],
  async wrap({ script, confines, socket, found }) {
    const library = await import("@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js");
    const proxy = await openProxy(confines.network);
    const ssh = `export GIT_SSH_COMMAND="ssh -o ControlPath=none -o ProxyCommand='nc -X connect -x 127.0.0.1:${proxy.port} %h %p'"`;
    const devices = ["stdout", "stderr", "null", "tty", "dtracehelper", "fd"].map((name) => `/dev/${name}`);
    try {
      const line = awayFrom(confines.writable, dirname(socket), () =>
        library.wrapCommandWithSandboxMacOS({
          command: `${PROXY_VARIABLES}; ${ssh}; ${script}`,
          needsNetworkRestriction: true,
          httpProxyPort: proxy.port,
          readConfig: {
            denyOnly: [...confines.hidden, "/**/.env", "/**/.env.*", "/**/.envrc"],
            allowWithinDeny: [...confines.readable, ...confines.envFilesIn.map((folder) => `${folder}/**/.env*`)],
          },
          writeConfig: { allowOnly: [...confines.writable, ...devices], denyWithinAllow: confines.readOnly },
          allowUnixSockets: confines.sockets,
          // Seatbelt shares the owner's loopback and opens all of it or none, so it stays shut until a port is granted.
          allowLocalBinding: confines.loopbackPorts.length > 0,
          // Go programs such as gh verify certificates through a system service.
          enableWeakerNetworkIsolation: !confines.network.serve,
          allowGitConfig: true,
          binShell: found.bash,
        }),
      );
      const release = async () => {
        proxy.close();
        return [];
      };
      return { line, release };
    } catch (error) {
      proxy.close();
      throw error;
    }
  },
};

export const PLATFORMS: Partial<Record<NodeJS.Platform, Platform>> = { linux, darwin: macos };
