import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../core/package-root.ts";
import { MINUTE_MS } from "../../core/time.ts";

/** Counts a GGUF file's parameters from its header, without loading the model, once for each version of the file. */
export class ParameterCounter {
  #last: { version: string; count: Promise<number | undefined> } | undefined;

  /** Undefined when the file cannot be read as GGUF. */
  count(file: string): Promise<number | undefined> {
    const stats = statSync(file, { throwIfNoEntry: false });
    const version = `${file} ${stats?.size} ${stats?.mtimeMs}`;
    if (this.#last?.version !== version) this.#last = { version, count: countIn(file) };
    return this.#last.count;
  }
}

function countIn(file: string): Promise<number | undefined> {
  const args = [join(packageRoot, "dist", "parameters.mjs"), file];
  return new Promise((resolve) => {
    execFile(process.execPath, args, { env: {}, timeout: MINUTE_MS }, (_, printed) =>
      resolve(Number(printed) || undefined),
    );
  });
}
