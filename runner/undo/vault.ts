import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { atEntry, openFile, readWhole } from "../files/exact-path.ts";
import { fileFacts, fileStamp, namesIn, pacer, type Stamp } from "./scan.ts";

/** A `link` shares its content with the owner's file: it costs no space, but lasts only while nothing writes into it. */
export interface OldVersion {
  file: string;
  as: "copy" | "link";
}

const nameFor = (...parts: string[]) => createHash("sha1").update(parts.join("\0")).digest("hex");

function attempt(act: () => void): boolean {
  try {
    act();
    return true;
  } catch {
    return false;
  }
}

/**
 * Old content, in the data folder. `copies/` and `links/` hold files as they are now; when a work changes one, its
 * old version joins that work's folder in `history/`. `undone/` has what the last undo took away.
 */
export class Vault {
  constructor(readonly folder: string) {}

  /** How many bytes may be copied without crowding the disk. */
  spareBytes(): number {
    for (const part of ["copies", "links"]) fs.mkdirSync(join(this.folder, part), { recursive: true, mode: 0o700 });
    const { bavail, bsize } = fs.statfsSync(this.folder);
    return (bavail * bsize) / 4;
  }

  copy(path: string, stamp: Stamp): boolean {
    return attempt(() => {
      const { fd } = openFile(path);
      try {
        const content = fs.readFileSync(fd);
        if (fileStamp(fs.fstatSync(fd)) !== stamp) throw new Error("it changed while it was read");
        fs.rmSync(this.#copyOf(path, stamp), { force: true });
        fs.writeFileSync(this.#copyOf(path, stamp), content, { mode: 0o600 });
      } finally {
        fs.closeSync(fd);
      }
    });
  }

  /** False on another disk, and on one without hard links. */
  link(path: string, stamp: Stamp): boolean {
    const link = this.#linkOf(stamp);
    return fs.existsSync(link) || attempt(() => atEntry(path, (name) => fs.linkSync(name, link)));
  }

  dropCopy(path: string, stamp: Stamp): void {
    fs.rmSync(this.#copyOf(path, stamp), { force: true });
  }

  /** Links are held only while work runs, or deleting a file would not free its space. */
  dropLinks(): Promise<void> {
    return this.#empty(join(this.folder, "links"));
  }

  /** Adds the version that was at `path` to a checkpoint's history, if it was kept. */
  retain(checkpoint: number, path: string, stamp: Stamp): void {
    const [copy, link] = this.#placesOf(checkpoint, stamp);
    fs.mkdirSync(dirname(copy.file), { recursive: true, mode: 0o700 });
    const kept = this.#copyOf(path, stamp);
    if (fs.existsSync(kept)) attempt(() => fs.renameSync(kept, copy.file));
    else attempt(() => fs.linkSync(this.#linkOf(stamp), link.file));
  }

  find(checkpoint: number, stamp: Stamp): OldVersion | undefined {
    const { size, mtime } = fileFacts(stamp);
    return this.#placesOf(checkpoint, stamp).find(({ file, as }) => {
      const stats = fs.lstatSync(file, { throwIfNoEntry: false });
      return stats?.isFile() && stats.size === size && (as === "copy" || Math.round(stats.mtimeMs) === mtime);
    });
  }

  /** Deletes all of a checkpoint's history but these versions. */
  async keepOnly(checkpoint: number, versions: readonly OldVersion[]): Promise<void> {
    const wanted = new Set(versions.map(({ file }) => file));
    await this.#empty(this.#historyOf(checkpoint), (file) => wanted.has(file));
    if (wanted.size === 0) await rm(this.#historyOf(checkpoint), { recursive: true, force: true });
  }

  /** Keeps a file that an undo is about to take away, under its own path, in case it was wanted after all. */
  setAside(path: string, mostCopiedBytes: number): void {
    const aside = join(this.folder, "undone", path);
    attempt(() => {
      fs.mkdirSync(dirname(aside), { recursive: true, mode: 0o700 });
      if (attempt(() => atEntry(path, (name) => fs.linkSync(name, aside)))) return;
      fs.writeFileSync(aside, readWhole(path, mostCopiedBytes), { mode: 0o600 });
    });
  }

  async dropSetAside(olderThanMs = 0): Promise<void> {
    const folder = join(this.folder, "undone");
    const stats = fs.statSync(folder, { throwIfNoEntry: false });
    if (stats && (olderThanMs === 0 || Date.now() - stats.mtimeMs > olderThanMs)) {
      await rm(folder, { recursive: true, force: true });
    }
  }

  async #empty(folder: string, spare: (file: string) => boolean = () => false): Promise<void> {
    const pace = pacer();
    for (const file of namesIn(folder).map((name) => join(folder, name))) {
      if (!spare(file)) fs.unlinkSync(file);
      await pace();
    }
  }

  #copyOf = (path: string, stamp: Stamp) => join(this.folder, "copies", nameFor(path, stamp));
  #linkOf = (stamp: Stamp) => join(this.folder, "links", nameFor(stamp));
  #historyOf = (checkpoint: number) => join(this.folder, "history", String(checkpoint));

  #placesOf(checkpoint: number, stamp: Stamp): [OldVersion, OldVersion] {
    const file = join(this.#historyOf(checkpoint), nameFor(stamp));
    return [
      { file: `${file}.copy`, as: "copy" },
      { file: `${file}.link`, as: "link" },
    ];
  }
}
