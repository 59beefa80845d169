import { createHash, randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { copyFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { atEntry, openFile, pinned, readWhole } from "../files/exact-path.ts";
import { fileFacts, fileStamp, namesIn, pacer, type Stamp } from "./scan.ts";

/** A `link` shares its content with the owner's file: it costs no space, but lasts only while nothing writes into it. */
export interface OldVersion {
  file: string;
  as: "copy" | "link";
}

/** A larger file is copied off the main thread, so that chats are served meanwhile. */
const MOST_COPIED_AT_ONCE = 1_000_000;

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
 * old version joins that work's folder in `history/`. `undone/` has what each undo took away.
 */
export class Vault {
  constructor(readonly folder: string) {}

  /** How many bytes may be copied without crowding the disk. */
  spareBytes(): number {
    for (const part of ["copies", "links"]) fs.mkdirSync(join(this.folder, part), { recursive: true, mode: 0o700 });
    const { bavail, bsize } = fs.statfsSync(this.folder);
    return (bavail * bsize) / 4;
  }

  async copy(path: string, stamp: Stamp): Promise<boolean> {
    const copy = this.#copyOf(path, stamp);
    try {
      const { fd, stats } = openFile(path);
      try {
        this.dropCopy(path, stamp);
        if (stats.size <= MOST_COPIED_AT_ONCE) fs.writeFileSync(copy, fs.readFileSync(fd), { mode: 0o600 });
        else await copyFile(pinned(fd, path), copy, fs.constants.COPYFILE_FICLONE);
        if (fileStamp(fs.fstatSync(fd)) !== stamp) throw new Error("it changed while it was read");
      } finally {
        fs.closeSync(fd);
      }
      return true;
    } catch {
      attempt(() => this.dropCopy(path, stamp));
      return false;
    }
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

  /** A folder, not yet made, for what one undo takes away. */
  newAside(now: number): string {
    return join(this.folder, "undone", `${now}-${randomBytes(2).toString("hex")}`);
  }

  /** Keeps a file that an undo is about to take away, under its own path, in case it was wanted after all. */
  setAside(path: string, aside: string, mostCopiedBytes: number): boolean {
    const kept = join(aside, path);
    return attempt(() => {
      fs.mkdirSync(dirname(kept), { recursive: true, mode: 0o700 });
      if (attempt(() => atEntry(path, (name) => fs.linkSync(name, kept)))) return;
      fs.writeFileSync(kept, readWhole(path, mostCopiedBytes), { mode: 0o600 });
    });
  }

  /** Keeps what the newest undos took away, and none from before `since`. */
  async dropSetAside(since: number, most: number): Promise<void> {
    const folder = join(this.folder, "undone");
    for (const [rank, name] of namesIn(folder).sort().reverse().entries()) {
      if (rank < most && Number.parseInt(name, 10) >= since) continue;
      await rm(join(folder, name), { recursive: true, force: true });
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
