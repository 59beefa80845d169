// Linux says which entries of a folder have changed, so a look at a large tree need not visit the rest. Whenever that
// account could be incomplete, the answer is "look at everything".
import { type FSWatcher, readFileSync, statfsSync, watch } from "node:fs";
import { basename, dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { codeOf } from "../../core/errors.ts";
import { realPath } from "../exact-path.ts";
import { type Stamp, stampAt } from "./scan.ts";

/** ext4, btrfs, XFS, ZFS, F2FS, tmpfs and overlay. A network or shared disk can change without this kernel knowing. */
const LOCAL_DISKS = new Set([0xef53, 0x9123683e, 0x58465342, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630]);
const MOST_SPOTS = 5000;
const MOST_FOLDERS = 30_000;

/** Legwork takes a quarter of each of the system's allowances, which other programs share. */
function shareOf(allowance: string): number {
  try {
    return Number(readFileSync(`/proc/sys/fs/inotify/${allowance}`, "utf8")) / 4;
  } catch {
    return 0;
  }
}

/** One tree, and the paths in it that need another look. */
class Watch {
  readonly #folders = new Map<string, FSWatcher>();
  #mostFolders = Math.min(shareOf("max_user_watches"), MOST_FOLDERS);
  #rootStamp: Stamp | null = null;
  /** Undefined when it could be any. */
  #spots: Set<string> | undefined;

  constructor(
    private readonly root: string,
    private readonly onEvent: () => void,
  ) {}

  /** Call before listing the folder, so that nothing falls between the list and the watch. */
  enter(folder: string): void {
    if (this.#mostFolders === 0) return;
    try {
      if (this.#folders.size >= this.#mostFolders || !LOCAL_DISKS.has(statfsSync(folder).type)) {
        this.close();
        return;
      }
      const watcher = watch(folder, { persistent: false }, (_, name) => {
        this.onEvent();
        // An event under the root's own name may be its end. One made in its place can have the same inode.
        const isRoot = folder === this.root && name === basename(folder);
        this.mark(name && !isRoot ? `${folder}/${name}` : undefined);
      });
      this.#folders.get(folder)?.close();
      this.#folders.set(
        folder,
        watcher.on("error", () => this.close()),
      );
    } catch (error) {
      // Its parent says when such a folder comes back or is opened up.
      if (!["ENOENT", "ENOTDIR", "EACCES"].includes(codeOf(error) ?? "")) this.close();
    }
  }

  leave(folder: string): void {
    this.#folders.get(folder)?.close();
    // Ending a watch puts an event in the system's queue too.
    if (this.#folders.delete(folder)) this.onEvent();
  }

  /** With no path, the whole tree. */
  mark(path?: string): void {
    if (path === undefined || (this.#spots?.add(path).size ?? 0) > MOST_SPOTS) this.#spots = undefined;
  }

  /** The outermost paths that have changed since the last call, or undefined when that is not known. */
  async take(): Promise<string[] | undefined> {
    // Between these two the event loop reads all that the system has queued.
    await setImmediate();
    await setImmediate();
    const [spots, stamp] = [this.#spots, this.#rootStamp];
    [this.#spots, this.#rootStamp] = [new Set(), stampAt(this.root)];
    if (!spots || stamp !== this.#rootStamp || !this.#folders.has(this.root)) return undefined;
    const isInside = (path: string): boolean => path !== "/" && (spots.has(dirname(path)) || isInside(dirname(path)));
    const outer = [...spots].filter((spot) => !isInside(spot));
    return [...new Set(outer.map(dirname))].every((folder) => realPath(folder) === folder) ? outer : undefined;
  }

  /** For good: from now on every look is at the whole tree. */
  close(): void {
    this.#mostFolders = 0;
    for (const folder of this.#folders.keys()) this.leave(folder);
  }
}

/** What is remembered about large trees between looks. */
export class Watches {
  /** Trees with too many entries to cover, which are not counted again for each command. */
  readonly crowded = new Set<string>();
  readonly #watches = new Map<string, Watch>();
  #mostInBurst = 0;
  #inBurst = 0;

  get isEmpty(): boolean {
    return this.#watches.size + this.crowded.size === 0;
  }

  of(root: string): Watch | undefined {
    return this.#watches.get(root);
  }

  /** Undefined on a system that cannot be relied on to tell of every change in time. */
  start(root: string): Watch | undefined {
    this.#mostInBurst = shareOf("max_queued_events");
    if (this.#mostInBurst > 0) this.#watches.set(root, new Watch(root, this.#count));
    return this.of(root);
  }

  clear(): void {
    for (const each of this.#watches.values()) each.close();
    this.#watches.clear();
    this.crowded.clear();
  }

  /** The system drops events once its queue is full, and Node does not say so. A full queue is read in one burst. */
  #count = (): void => {
    if (this.#inBurst++ === 0) {
      void setImmediate().then(() => {
        this.#inBurst = 0;
      });
    }
    if (this.#inBurst >= this.#mostInBurst) for (const each of this.#watches.values()) each.mark();
  };
}
