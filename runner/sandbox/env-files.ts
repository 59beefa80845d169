// Linux hides files by name, not by pattern, so the owner's `.env` files have to be found before a command starts.
// Searches run in a child process, where a dead network disk cannot hang the service, and no command waits long.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { sleep } from "../../core/clock.ts";
import type { Core } from "../../core/core.ts";
import { isEnvFile } from "../gate/known-places.ts";
import { isFolder } from "../gate/places.ts";
import { findProgram } from "./environment.ts";

/** The longest that a command waits for searches. */
const MOMENT_MS = 400;
const SEARCH_LIMIT_MS = 300_000;
/** A sweep is repeated only after this many times its own length, so a large home folder is seldom walked. */
const REST_FACTOR = 50;
const REST_WITHIN_WORK_MS = 5000;
/** Most projects lie within the first depth, which is quick to search however large the home folder is. */
const [SHALLOW, DEEP] = [4, 12];
const SKIPPED = ["node_modules", ".git", ".cache", "site-packages", ".cargo", ".rustup", ".npm", ".nvm", ".pyenv"];

/** A search of the home folder. `endedAt` is unset while it runs. */
interface Sweep {
  work: string;
  startedAt: number;
  endedAt?: number;
  /** Resolves when it is no longer worth waiting for. */
  waited: Promise<unknown>;
}

function isDue({ work, startedAt, endedAt }: Sweep, forWork: string, now: number): boolean {
  if (endedAt === undefined) return false;
  return now - endedAt >= Math.max((endedAt - startedAt) * REST_FACTOR, work === forWork ? REST_WITHIN_WORK_MS : 0);
}

export class EnvFiles {
  readonly #sweeps = new Map<number, Sweep>();
  readonly #closing = new AbortController();

  constructor(private readonly core: Core) {
    core.db.migrate("env-files", ["CREATE TABLE env_files (path TEXT PRIMARY KEY) STRICT, WITHOUT ROWID"]);
  }

  /** All that have been found, now or on an earlier day. The folders in `near` are searched afresh. */
  async list(work: string, near: readonly string[]): Promise<string[]> {
    const { db } = this.core;
    const rg = process.platform === "linux" && findProgram(this.core, "rg");
    if (!rg) return [];
    const looks = [SHALLOW, DEEP].map((depth) => this.#sweep(rg, depth, work));
    if (near.length > 0) looks.push(this.#atMostAMoment(this.#search(rg, near, DEEP, MOMENT_MS)));
    await Promise.all(looks);
    const paths = db.all<{ path: string }>("SELECT path FROM env_files").map(({ path }) => path);
    const gone = new Set(paths.filter((path) => !existsSync(path)));
    for (const path of gone) db.run("DELETE FROM env_files WHERE path = ?", path);
    return paths.filter((path) => !gone.has(path));
  }

  close(): void {
    this.#closing.abort();
  }

  #sweep(rg: string, depth: number, work: string): Promise<unknown> {
    const { clock, paths } = this.core;
    const last = this.#sweeps.get(depth);
    if (last && !isDue(last, work, clock.now())) return last.waited;
    const search = this.#search(rg, [paths.userHome, "/srv", "/var/www"].filter(isFolder), depth, SEARCH_LIMIT_MS);
    const sweep: Sweep = { work, startedAt: clock.now(), waited: this.#atMostAMoment(search) };
    void search.then(() => (sweep.endedAt = clock.now()));
    this.#sweeps.set(depth, sweep);
    return sweep.waited;
  }

  #atMostAMoment(search: Promise<void>): Promise<void> {
    const over = new AbortController();
    void search.then(() => over.abort());
    return sleep(this.core.clock, MOMENT_MS, over.signal);
  }

  /** Stores each file as it is found, so that an unfinished search counts too. */
  #search(rg: string, roots: readonly string[], depth: number, limitMs: number): Promise<void> {
    const { db, clock, log } = this.core;
    const { signal } = this.#closing;
    const args = [
      ...["--no-config", "--files", "--hidden", "--no-ignore", "--no-messages", "--one-file-system"],
      ...["--line-buffered", `--max-depth=${depth}`, "--iglob=.env*", ...SKIPPED.map((name) => `--glob=!${name}/`)],
    ];
    const child = spawn(rg, [...args, ...roots], { cwd: "/", env: {}, signal, stdio: ["ignore", "pipe", "ignore"] });
    const cancel = clock.after(limitMs, () => child.kill());
    createInterface({ input: child.stdout }).on("line", (path) => {
      if (signal.aborted || !isEnvFile(basename(path))) return;
      try {
        db.run("INSERT OR IGNORE INTO env_files VALUES (?)", path);
      } catch (error) {
        log.info({ err: error }, "a .env file that was found could not be noted");
      }
    });
    // ripgrep also fails when it finds nothing or meets a closed folder, so its exit code says nothing.
    return new Promise((resolve) => child.once("error", resolve).once("close", resolve)).then(cancel);
  }
}
