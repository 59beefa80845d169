import { execFile } from "node:child_process";
import { basename } from "node:path";
import type { Core } from "../../core/core.ts";
import { isEnvFile } from "../gate/known-places.ts";
import { isFolder } from "../gate/places.ts";
import { findProgram } from "./environment.ts";

const SCAN_LIMIT_MS = 10_000;
/** A scan is repeated only after this many times its own length, so a large home folder is seldom walked. */
const REST_FACTOR = 50;
const SKIPPED = ["node_modules", ".git", ".cache", "site-packages", ".cargo", ".rustup", ".npm", ".nvm", ".pyenv"];

/** Linux hides files by name, not by pattern, so the owner's `.env` files have to be found first. */
export class EnvFiles {
  #last: { work: string; staleAt: number; paths: Promise<string[]> } | undefined;

  constructor(private readonly core: Core) {}

  /** Looks at most once for each work. */
  list(work: string): Promise<string[]> {
    const { clock } = this.core;
    if (this.#last && (this.#last.work === work || clock.now() < this.#last.staleAt)) return this.#last.paths;
    const start = clock.now();
    const scan = { work, staleAt: Number.POSITIVE_INFINITY, paths: this.#scan() };
    void scan.paths.then(() => (scan.staleAt = clock.now() + (clock.now() - start) * REST_FACTOR));
    this.#last = scan;
    return scan.paths;
  }

  async #scan(): Promise<string[]> {
    const rg = process.platform === "linux" && findProgram(this.core, "rg");
    if (!rg) return [];
    const args = [
      ...["--no-config", "--files", "--hidden", "--no-ignore", "--no-messages", "--null", "--one-file-system"],
      ...["--max-depth=8", "--iglob=.env*", ...SKIPPED.map((name) => `--glob=!${name}/`)],
      ...[this.core.paths.userHome, "/srv", "/var/www"].filter(isFolder),
    ];
    // ripgrep also fails when it finds nothing or meets a closed folder; what it did find still counts.
    const found = await new Promise<string>((resolve) =>
      execFile(rg, args, { cwd: "/", env: {}, timeout: SCAN_LIMIT_MS }, (_error, stdout) => resolve(stdout)),
    );
    return found.split("\0").filter((path) => isEnvFile(basename(path)));
  }
}
