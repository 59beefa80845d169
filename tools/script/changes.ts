import type { Rehearsal } from "./rehearse.ts";

/** What a script's steps come to for one file. `from` is the real file that it was. */
export type Change =
  | { kind: "create" | "edit"; path: string; base64: string; from?: string }
  | { kind: "move" | "copy"; path: string; from: string }
  | { kind: "delete" | "add-folder" | "remove-folder"; path: string };

/** Worked out from the steps themselves, so that a preview shows what would really be done. */
export function changesOf({ steps, stamps }: Pick<Rehearsal, "steps" | "stamps">): Change[] {
  type File = { from?: string; base64?: string; isCopy?: boolean };
  const files = new Map<string, File | null>();
  const folders = new Map<string, "add-folder" | "remove-folder">();
  const at = (path: string): File => (files.has(path) ? (files.get(path) ?? {}) : stamps[path] ? { from: path } : {});
  for (const step of steps) {
    const { kind, path } = step;
    if (kind === "write") files.set(path, { ...at(path), base64: step.base64 });
    else if (kind === "remove") files.set(path, null);
    else if (kind === "copy") files.set(path, { ...at(step.from), isCopy: true });
    else if (kind === "move") files.set(path, at(step.from)).set(step.from, null);
    else if (!folders.delete(path)) folders.set(path, kind);
  }

  // Where each real file ends up. One that is back at its own path has stayed, even if by way of a copy.
  const heirs = new Map<string, string>();
  for (const [path, file] of files) if (file?.from && !file.isCopy) heirs.set(file.from, path);
  for (const [path, file] of files) if (file?.from === path) heirs.set(path, path);
  const changes = [...files].flatMap(([path, file]): Change[] => {
    const gone: Change[] = stamps[path] && !heirs.has(path) ? [{ kind: "delete", path }] : [];
    if (!file) return gone;
    const { from, base64 } = file;
    const isHeir = from !== undefined && heirs.get(from) === path;
    const moved: Change[] = from && from !== path ? [{ kind: isHeir ? "move" : "copy", path, from }] : [];
    if (base64 === undefined) return [...gone, ...moved];
    return isHeir
      ? [...gone, ...moved, { kind: "edit", path, base64, from }]
      : [...gone, { kind: "create", path, base64 }];
  });
  return [...changes, ...Array.from(folders, ([path, kind]) => ({ kind, path }))];
}
