import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Core } from "../../core/core.ts";
import { messageOf } from "../../core/errors.ts";
import { findProgram, plainVariables, type Variables } from "./environment.ts";
import { type Confines, PLATFORMS } from "./platforms.ts";
import { type Exit, type Launch, runTree } from "./process-tree.ts";

/** `fix` is a line to run, or a sentence where there is none. */
export type SandboxHealth = { kind: "working" } | { kind: "unavailable"; why: string; fix: string };

export interface Ran {
  exit: Exit;
  /** Paths that it may have been stopped from writing. Only hints: it may not have needed them. */
  deniedWrites: string[];
}

const INSTALLERS = { "apt-get": "install", dnf: "install", zypper: "install", pacman: "-S", apk: "add" };
const UBUNTU_RESTRICTION = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

/**
 * The command and its variables travel in the environment, under other names until it is inside: the library quotes
 * its text three times over, and what runs outside the sandbox must not see a `PATH` that a command can write to.
 */
const INSIDE = "LEGWORK_INSIDE_";
const SCRIPT = `for _v in \${!${INSIDE}@}; do export "\${_v#${INSIDE}}=\${!_v}"; unset "$_v"; done; _v=$LEGWORK_COMMAND; unset LEGWORK_COMMAND; eval "$_v"`;

function packed(command: string, env: Variables): Variables {
  const renamed = Object.entries(env).map(([name, value]) => [INSIDE + name, value]);
  return { ...Object.fromEntries(renamed), LEGWORK_COMMAND: command };
}

/** Runs commands, inside the operating system's sandbox or out of it, and ends them all when it closes. */
export class Sandbox {
  readonly #closing = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  #health: Promise<SandboxHealth> | undefined;
  #root: string | undefined;
  #commands = 0;

  constructor(private readonly core: Core) {}

  /** Tries a real command, once. A failure is tried again next time, so installing a sandbox needs no restart. */
  health(): Promise<SandboxHealth> {
    this.#health ??= this.#probe().then((health) => {
      if (health.kind !== "working") this.#health = undefined;
      return health;
    });
    return this.#health;
  }

  /** A temporary folder of the service's own, made if need be. */
  folder(name: string): string {
    if (!this.#root) {
      const temporary = realpathSync(tmpdir());
      const prefix = `legwork-${createHash("sha1").update(this.core.paths.home).digest("hex").slice(0, 8)}-`;
      const leftByKilled = readdirSync(temporary).filter((entry) => entry.startsWith(prefix));
      for (const entry of leftByKilled) void discard(join(temporary, entry));
      this.#root = mkdtempSync(join(temporary, prefix));
    }
    const folder = join(this.#root, name);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  }

  /** Never rejects. With no `confines`, the command runs outside the sandbox. */
  run(command: string, launch: Launch, confines: Confines | undefined): Promise<Ran> {
    const running = this.#run(command, launch, confines)
      .catch((error): Ran => ({ exit: { kind: "unstarted", why: messageOf(error) }, deniedWrites: [] }))
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
    return running;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#running);
    if (this.#root) await discard(this.#root);
  }

  async #run(command: string, given: Launch, confines: Confines | undefined): Promise<Ran> {
    const { core } = this;
    const bash = findProgram(core, "bash") ?? "/bin/bash";
    const signal = AbortSignal.any([given.signal, this.#closing.signal]);
    if (signal.aborted) return { exit: { kind: "killed" }, deniedWrites: [] };
    const launch = { ...given, signal, env: { ...plainVariables(core), ...packed(command, given.env) } };
    if (!confines) return { exit: await runTree(bash, `"$BASH" -c '${SCRIPT}' bash`, launch), deniedWrites: [] };

    const platform = PLATFORMS[process.platform];
    if (!platform) throw new Error("this system has no sandbox");
    const found = Object.fromEntries(platform.programs.map((name) => [name, findProgram(core, name) ?? name]));
    const socket = join(this.folder("net"), String(++this.#commands));
    const { line, release } = await platform.wrap({ script: SCRIPT, confines, socket, found });
    const exit = await runTree(bash, line, launch).catch(
      (error): Exit => ({ kind: "unstarted", why: messageOf(error) }),
    );
    return { exit, deniedWrites: await release() };
  }

  async #probe(): Promise<SandboxHealth> {
    const platform = PLATFORMS[process.platform];
    if (!platform)
      return { kind: "unavailable", why: `${process.platform} has no sandbox`, fix: "Run Legwork under WSL 2." };
    const missing = platform.programs.filter((name) => !findProgram(this.core, name));
    if (missing.length > 0) {
      const [installer, verb] = Object.entries(INSTALLERS).find(([name]) => findProgram(this.core, name)) ?? [
        "apt-get",
        "install",
      ];
      return {
        kind: "unavailable",
        why: `not installed: ${missing.join(", ")}`,
        fix: `sudo ${installer} ${verb} bubblewrap socat ripgrep`,
      };
    }
    let output = "";
    const network = { admit: async () => ({ kind: "refused", reason: "" }) as const };
    const { exit } = await this.run(
      "true",
      { cwd: "/", env: {}, signal: this.#closing.signal, onOutput: (chunk) => (output += chunk) },
      { writable: [], readOnly: [], hidden: [], readable: [], envFilesIn: [], sockets: [], loopbackPorts: [], network },
    );
    if (exit.kind === "exited" && exit.code === 0) return { kind: "working" };
    const fix = existsSync(UBUNTU_RESTRICTION)
      ? "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"
      : "Allow unprivileged user namespaces on this system or in this container.";
    return {
      kind: "unavailable",
      why: exit.kind === "unstarted" ? exit.why : output.trim() || "it would not start",
      fix,
    };
  }
}

const discard = (folder: string) => rm(folder, { recursive: true, force: true }).catch(() => undefined);
