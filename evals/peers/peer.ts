import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

/** What a peer is told. Paths are as the peer will see them. */
export interface Setup {
  /** A throwaway `HOME`. */
  home: string;
  workspace: string;
  /** An OpenAI-compatible server, up to and including `/v1`. */
  modelUrl: string;
  model: string;
  window: number;
  /** Needed by `gateway`. Each user has a conversation of their own, and the first is the owner. */
  telegram?: { url: string; token: string; users: number[] };
}

export interface Launch {
  command: string;
  args: string[];
  /** All of the environment: nothing is inherited. */
  env: Record<string, string>;
  cwd: string;
}

export interface ToolCall {
  name: string;
  args: object;
}

/** Another agent, at its documented settings for a local model. */
export interface Peer {
  name: string;
  /** `undefined` when it is not installed. */
  version(): string | undefined;
  /** Its settings, by path relative to the home. */
  files(setup: Setup): Record<string, string | Buffer>;
  /** One request, with the answer on stdout. Close its stdin. */
  ask(setup: Setup, text: string): Launch;
  /** Serves Telegram until it is signalled. Only chat agents have it. */
  gateway?(setup: Setup): Launch;
  read(path: string): ToolCall;
  shell(command: string): ToolCall;
}

/** Longer than a slow model takes to read a whole window, so that no peer gives up on one. */
export const PATIENCE_S = 3600;

export const replyTokens = ({ window }: Setup) => Math.min(8192, Math.floor(window / 8));

/** A path in the folder where the peers are installed. With no `PEERS_DIR`, one that does not exist. */
export const installed = (...path: string[]) => resolve(process.env.PEERS_DIR || "/nonexistent", ...path);

/** OpenClaw and pi need a newer Node than Legwork does. */
export const peersNode = () => (existsSync(installed("node/bin/node")) ? installed("node/bin/node") : process.execPath);

export function packageVersion(folder: string): string | undefined {
  const path = join(folder, "package.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).version : undefined;
}

export function launchOf({ home, workspace }: Setup, [command, ...args]: string[], env: Launch["env"]): Launch {
  const PATH = `${dirname(peersNode())}:/usr/local/bin:/usr/bin:/bin`;
  const common = { PATH, HOME: home, SHELL: "/bin/bash", LANG: "C.UTF-8", TZ: "UTC", DO_NOT_TRACK: "1" };
  return { command: command!, args, env: { ...common, ...env }, cwd: workspace };
}

/** Writes a peer's settings into `folder`, which is, or will be shown to it as, its home. */
export function configure(peer: Pick<Peer, "files">, setup: Setup, folder = setup.home): void {
  for (const [path, content] of Object.entries(peer.files(setup))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { mode: 0o600 });
  }
}
