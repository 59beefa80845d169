import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const ROOT = resolve(import.meta.dirname, "../..");

export interface Vitals {
  heap: number;
  rss: number;
  peakRss: number;
  timers: number;
}

/** A storm outlasts an edit and a rebuild, so it runs a copy of the build. Gives the copy's folder. */
export function copyBuild(): string {
  const folder = mkdtempSync(join(tmpdir(), "legwork-storm-build-"));
  for (const name of [
    "dist",
    "package.json",
    "skills/bundled",
    "evals/storm/probe.mjs",
    "evals/storm/mcp-server.mjs",
  ]) {
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  }
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  return folder;
}

/** `legwork start` as a process, through any number of lives. */
export class Service {
  /** How many times it has been started. */
  life = 0;
  /** How far its wall clock is ahead of the real one. */
  clockOffset = 0;
  /** The lines that it has shown to whoever started it. */
  readonly printed: string[] = [];
  /** How it ended, each time that nobody had ended it. */
  readonly crashes: string[] = [];
  /** A command to run it under. */
  wrapper: string[] = [];
  #child: ChildProcess | undefined;
  readonly #asked = new Map<number, (value: any) => void>();
  #lastAsked = 0;

  constructor(
    private readonly build: string,
    private readonly userHome: string,
    readonly env: Record<string, string | undefined>,
  ) {}

  get pid() {
    return this.#child?.pid;
  }

  now = () => Date.now() + this.clockOffset;

  /** Resolves to whether it came up before it ended. */
  start(): Promise<boolean> {
    const flags = [`--import=${this.build}/evals/storm/probe.mjs`];
    const [program, ...args] = [...this.wrapper, process.execPath, ...flags, `${this.build}/dist/legwork.js`, "start"];
    const env = { ...this.env, STORM_CLOCK_OFFSET: String(this.clockOffset) };
    const child = spawn(program!, args, { env, cwd: this.userHome, stdio: ["ignore", "pipe", "pipe", "ipc"] });
    this.#child = child;
    this.life++;
    child.on("message", ({ id, value }: any) => {
      this.#asked.get(id)?.(value);
      this.#asked.delete(id);
    });
    return new Promise((resolve) => {
      for (const stream of [child.stdout!, child.stderr!]) {
        stream.setEncoding("utf8").on("data", (text: string) => {
          this.printed.push(...text.split("\n").filter(Boolean));
          if (text.includes("Ctrl-C")) resolve(true);
        });
      }
      child.on("exit", (code, signal) => {
        if (this.#child === child) {
          this.#child = undefined;
          this.crashes.push(`${signal ?? code}: ${this.printed.slice(-3).join(" ")}`);
        }
        for (const answer of this.#asked.values()) answer(undefined);
        resolve(false);
      });
    });
  }

  /** Signals the one process, never its group: what it started must end by its own arrangements. */
  async end(signal: NodeJS.Signals): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    if (child?.kill(signal)) await once(child, "exit");
  }

  jump(ms: number) {
    this.clockOffset += ms;
    return this.#ask<void>("jump", ms);
  }

  skip(ms: number) {
    this.clockOffset += ms;
    return this.#ask<void>("skip", ms);
  }

  busy = () => this.#ask<boolean>("busy");
  cpuMs = () => this.#ask<number>("cpuMs");
  vitals = () => this.#ask<Vitals>("vitals");
  handles = () => readdirSync(`/proc/${this.pid}/fd`).length;

  /** The processes that work in this service's home or name it, which only it can have started. */
  offspring(): { pid: number; command: string }[] {
    return readdirSync("/proc").flatMap((name) => {
      if (!/^\d+$/.test(name) || Number(name) === this.pid) return [];
      try {
        const command = readFileSync(`/proc/${name}/cmdline`, "utf8").replaceAll("\0", " ");
        const isOurs = [command, readlinkSync(`/proc/${name}/cwd`)].some((text) => text.includes(this.userHome));
        return isOurs ? { pid: Number(name), command: command.slice(0, 80) } : [];
      } catch {
        return [];
      }
    });
  }

  #ask<Value>(order: string, ms?: number): Promise<Value> {
    const id = ++this.#lastAsked;
    return new Promise((resolve, reject) => {
      if (!this.#child) throw new Error(`Legwork is not running: ${this.crashes.at(-1)}`);
      this.#asked.set(id, resolve);
      this.#child.send({ id, order, ms }, (error) => error && reject(error));
    });
  }
}
