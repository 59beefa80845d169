import { createHash, randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { copyFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pacer } from "../../core/pacer.ts";
import { atEntry, namesIn, openFile, pinned, readWhole } from "../exact-path.ts";
import { fileFacts, fileStamp, type Stamp } from "./scan.ts";

/** Unless unshared, a `link` is the owner's very file: it costs no space, but lasts only while nothing writes into it. */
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

/** False, with nothing left at `copy`, unless the file had this stamp throughout. */
async function copyVersion(path: string, stamp: Stamp, copy: string): Promise<boolean> {
  try {
    const { fd, stats } = openFile(path);
    try {
      if (stats.size <= MOST_COPIED_AT_ONCE) fs.writeFileSync(copy, fs.readFileSync(fd), { mode: 0o600 });
      else {
        await rm(copy, { force: true });
        await copyFile(pinned(fd, path), copy, fs.constants.COPYFILE_FICLONE);
      }
      if (fileStamp(fs.fstatSync(fd)) !== stamp) throw new Error("it changed while it was read");
    } finally {
      fs.closeSync(fd);
    }
    return true;
  } catch {
    attempt(() => fs.unlinkSync(copy));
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

  copy(path: string, stamp: Stamp): Promise<boolean> {
    return copyVersion(path, stamp, this.#copyOf(path, stamp));
  }

  /** Puts a copy where the file's link goes, to be held for as long. False when it made none. */
  async unshare(path: string, stamp: Stamp): Promise<boolean> {
    const link = this.#linkOf(stamp);
    const [held, theirs] = [link, path].map((file) => fs.lstatSync(file, { throwIfNoEntry: false }));
    if (held && (held.ino !== theirs?.ino || held.dev !== theirs.dev)) return false;
    const [scratch, seconds] = [`${link}.new`, fileFacts(stamp).mtime / 1000];
    if (!(await copyVersion(path, stamp, scratch))) return false;
    fs.utimesSync(scratch, seconds, seconds);
    fs.renameSync(scratch, link);
    return true;
  }

  /** False on another disk, and on one without hard links. */
  link(path: string, stamp: Stamp): boolean {
    const link = this.#linkOf(stamp);
    return fs.existsSync(link) || attempt(() => atEntry(path, (name) => fs.linkSync(name, link)));
  }

  dropCopy(path: string, stamp: Stamp): void {
    fs.rmSync(this.#copyOf(path, stamp), { force: true });
  }

  /** Links are held only while commands are expected, or deleting a file would not free its space. */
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

  /** A folder, not yet made, for what one undo takes away. Its name records when, and at most how much. */
  newAside(now: number, bytes: number): string {
    return join(this.folder, "undone", `${now}-${bytes}-${randomBytes(2).toString("hex")}`);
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

  /** What each undo took away, newest first. */
  asides(): { folder: string; usedAt: number; bytes: number }[] {
    const undone = join(this.folder, "undone");
    return namesIn(undone)
      .sort()
      .reverse()
      .map((name) => {
        const [usedAt = 0, bytes = 0] = name.split("-").map(Number);
        return { folder: join(undone, name), usedAt, bytes };
      });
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
