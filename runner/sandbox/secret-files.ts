// Linux hides files by path, not by pattern, so those that are secret by their name have to be found first. The search
// is complete before each command. It stays quick by listing again only the folders that have changed.
import { lstatSync, readFileSync } from "node:fs";
import { readdir, readlink } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { realPath } from "../files/exact-path.ts";
import { isSecretFile } from "../gate/known-places.ts";
import { isUnder } from "../gate/places.ts";

/** What is in these was downloaded, and holds nothing of the owner's. */
const PACKAGE_STORES = new Set([
  ...["node_modules", "site-packages", "__pycache__", ".git", ".cache", ".cargo", ".rustup", ".npm", ".nvm", ".pyenv"],
  ...[".pnpm-store", ".gradle", ".m2", ".nuget", ".rbenv", ".sdkman", ".vscode", ".vscode-server", "steamapps"],
]);
const SERVED = ["/srv", "/var/www"];
const SYSTEM = [
  ...["/bin", "/boot", "/dev", "/lib", "/lib64", "/nix", "/proc", "/run", "/sbin", "/snap", "/sys"],
  ...["/etc", "/tmp", "/usr", "/var"],
];
/** As deep as `/opt/app/.env`. */
const DISK_DEPTH = 2;
/** A folder that a command names may be a whole disk, or a slow one. Its nearest folders come first. */
const MOST_NAMED_FOLDERS = 5000;
/** Folders past this many are still searched, but listed every time. */
const MOST_REMEMBERED = 100_000;
/** A folder that changed this recently could change again without its time moving. */
const SETTLED_MS = 2000;
const FOLDERS_A_TURN = 500;
/** Disks on another computer, which may never answer, and those that a look would mount. */
const REMOTE_DISK = /^\S+ (\S+) (?:nfs|cifs|smb|9p|ceph|afs|davfs|drvfs|autofs|fuse[. ])/gm;

interface Listing {
  changedAt: number;
  folders: readonly string[];
  secrets: readonly string[];
}

const NONE: readonly string[] = [];

function remoteDisks(): string[] {
  const unescaped = (path: string) => path.replace(/\\(\d{3})/g, (_, code) => String.fromCharCode(parseInt(code, 8)));
  return [...readFileSync("/proc/self/mounts", "utf8").matchAll(REMOTE_DISK)].map(([, path = ""]) => unescaped(path));
}

function changeTimeOf(folder: string): number | undefined {
  try {
    const stats = lstatSync(folder, { throwIfNoEntry: false });
    return stats?.isDirectory() ? stats.ctimeMs : undefined;
  } catch {
    return undefined;
  }
}

async function listingOf(folder: string, changedAt: number): Promise<Listing> {
  const isSettled = Date.now() - changedAt > SETTLED_MS;
  // What Legwork may not list, a command may not either. Any other failure stops the command.
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "EMFILE" || error.code === "ENFILE" || error.code === "ENOMEM") throw error;
    return [];
  });
  const pathsOf = (some: typeof entries) =>
    some.length > 0 ? some.map(({ name }) => `${folder === "/" ? "" : folder}/${name}`) : NONE;
  return {
    changedAt: isSettled ? changedAt : Number.NaN,
    folders: pathsOf(entries.filter((entry) => entry.isDirectory() && !PACKAGE_STORES.has(entry.name))),
    secrets: pathsOf(entries.filter((entry) => entry.isFile() && isSecretFile(entry.name))),
  };
}

/** Where the links directly in the home folder lead, as `~/code` may to a second disk. */
async function linkedFrom(home: string, remote: readonly string[]): Promise<string[]> {
  const entries = await readdir(home, { withFileTypes: true }).catch(() => []);
  const links = entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => resolve(home, name));
  const targets = await Promise.all(links.map((link) => readlink(link).catch(() => link)));
  return targets
    .map((target) => resolve(home, target))
    .filter((target) => !remote.some((disk) => isUnder(target, disk)))
    .map((target) => realPath(target))
    .filter((target) => !isUnder(target, home) && !isUnder(dirname(home), target) && !SYSTEM.includes(target));
}

export interface Search {
  home: string;
  /** The folders that the command names or was granted, and those left open within a hidden one. */
  near: readonly string[];
  /** Nothing in it is secret by its name. */
  workspace: string;
  /** Folders that are hidden whole. */
  hidden: readonly string[];
}

export class SecretFiles {
  #known = new Map<string, Listing>();

  /** Incomplete only when `signal` has aborted. Paths have their links resolved, here and in the result. */
  async find({ home, near, workspace, hidden }: Search, signal: AbortSignal): Promise<string[]> {
    if (process.platform !== "linux") return [];
    const known = this.#known;
    const visited = new Map<string, Listing>();
    const found: string[] = [];
    const remote = remoteDisks();
    const closed = new Set([workspace, `${home}/go/pkg`, ...hidden, ...remote, ...SYSTEM]);

    const walk = async (root: string, { depth = Infinity, folders = Infinity } = {}) => {
      if (isUnder(root, workspace)) return;
      let count = 0;
      for (let [level, queue] = [0, [root]]; queue.length > 0 && level <= depth; level++) {
        const below: string[] = [];
        for (const folder of queue) {
          if (++count % FOLDERS_A_TURN === 0) await setImmediate();
          if (signal.aborted || count > folders) return;
          const changedAt = changeTimeOf(folder);
          if (changedAt === undefined) continue;
          const last = known.get(folder);
          const listing = last?.changedAt === changedAt ? last : await listingOf(folder, changedAt);
          if (visited.size < MOST_REMEMBERED) visited.set(folder, listing);
          for (const path of listing.secrets) found.push(path);
          for (const path of listing.folders) if (!closed.has(path)) below.push(path);
        }
        queue = below;
      }
    };

    const whole = [home, ...SERVED, ...(await linkedFrom(home, remote))];
    for (const root of whole) closed.add(root);
    for (const root of whole) await walk(root);
    await walk("/", { depth: DISK_DEPTH });
    const wasSearched = (folder: string) => visited.has(folder) && whole.some((root) => isUnder(folder, root));
    for (const root of near.filter((folder) => !wasSearched(folder))) await walk(root, { folders: MOST_NAMED_FOLDERS });
    // A search that was cut short keeps what it had not reached, so that the next gets further.
    for (const [folder, listing] of signal.aborted ? known : []) {
      if (visited.size < MOST_REMEMBERED && !visited.has(folder)) visited.set(folder, listing);
    }
    this.#known = visited;
    return found;
  }
}
