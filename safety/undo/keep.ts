import { pacer } from "../../core/pacer.ts";
import type { Targets } from "./foresight.ts";
import { entryAt, fileFacts, kindOf, type Stamp } from "./scan.ts";
import type { Surveyor, View } from "./survey.ts";

/** What undo might not bring back in a folder. Moves are always covered, except in one that is `too-many`. */
export type Gap = { kind: "too-many" } | { kind: "overwriting" | "deleting"; files: number };

interface Wanted {
  path: string;
  stamp: Stamp;
  size: number;
}

const smallestFirst = (files: Wanted[]) => files.sort((a, b) => a.size - b.size);

/** Copies or links each file that has no copy yet. While none `isAtRisk`, that is left to a later look. */
export async function keepContents(
  by: Surveyor,
  view: View,
  isAtRisk: boolean,
  allowedBytes: number,
): Promise<Gap | undefined> {
  const { ledger, vault, watches, limits } = by;
  const { root, spots, entries, known } = view;
  let copiedBytes = spots ? ledger.copiedBytes(root) : 0;
  for (const { stamp, copied } of spots ? known.values() : []) if (copied) copiedBytes -= fileFacts(stamp).size;
  const wanted: Wanted[] = [];
  for (const [path, { stamp }] of entries) {
    if (kindOf(stamp) !== "file") continue;
    const [last, { size }] = [known.get(path), fileFacts(stamp)];
    if (last?.copied && last.stamp === stamp) copiedBytes += size;
    else if (isAtRisk) wanted.push({ path, stamp, size });
    else watches.of(root)?.mark(path);
  }

  const mostBytes = wanted.length > 0 ? Math.min(allowedBytes, copiedBytes + vault.spareBytes()) : 0;
  const copied: string[] = [];
  let [linked, unkept] = [0, 0];
  const pace = pacer();
  for (const { path, stamp, size } of smallestFirst(wanted)) {
    if (size <= Math.min(limits.fileBytes, mostBytes - copiedBytes) && (await vault.copy(path, stamp))) {
      copied.push(path);
      copiedBytes += size;
    } else if (entryAt(path)?.stamp === stamp) {
      if (vault.link(path, stamp)) linked++;
      else unkept++;
    }
    await pace();
  }
  if (copied.length > 0) ledger.markCopied(copied);
  ledger.setCopiedBytes(root, copiedBytes);
  if (unkept > 0) return { kind: "deleting", files: unkept };
  return linked > 0 ? { kind: "overwriting", files: linked } : undefined;
}

/** A file that was too large to copy with its folder is copied after all for a command that is aimed at it. */
export async function keepTargets({ ledger, vault, limits }: Surveyor, { written, deleted }: Targets): Promise<void> {
  const uncopied = (paths: string[]) =>
    paths.flatMap((path): Wanted[] => {
      const stamp = ledger.uncopiedFileAt(path);
      return stamp ? [{ path, stamp, size: fileFacts(stamp).size }] : [];
    });
  const wanted = [...uncopied(written), ...uncopied(deleted).filter(({ path, stamp }) => !vault.link(path, stamp))];
  let room = wanted.length > 0 ? Math.min(limits.namedBytes, vault.spareBytes()) : 0;
  const pace = pacer();
  for (const { path, stamp, size } of smallestFirst(wanted)) {
    if (size <= room && (await vault.unshare(path, stamp))) room -= size;
    await pace();
  }
}
