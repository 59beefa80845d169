import path from "node:path";
import type { FileHelpers } from "./files.ts";
import type { Overlay } from "./overlay.ts";

/** The little of Node's `fs` that models reach for out of habit, on the overlay. */
export function nodeModules(disk: Overlay, { helpers, locate }: FileHelpers) {
  const statSync = (file: string) => {
    const entry = disk.existing(locate(file));
    const { size = 0, time = 0 } = entry.kind === "folder" ? {} : entry;
    const [isFile, isDirectory] = [() => entry.kind === "file", () => entry.kind === "folder"];
    return { size, mtime: new Date(time), mtimeMs: time, isFile, isDirectory };
  };
  const fs = {
    statSync,
    existsSync: helpers.exists,
    readFileSync: (file: string, encoding?: unknown) => (encoding ? helpers.readText(file) : disk.read(locate(file))),
    writeFileSync: (file: string, data: unknown) =>
      data instanceof Uint8Array ? disk.write(locate(file), Buffer.from(data)) : helpers.save(file, data),
    appendFileSync: (file: string, text: string) =>
      helpers.save(file, (helpers.exists(file) ? helpers.readText(file) : "") + text),
    readdirSync: (folder: string, options?: { withFileTypes?: boolean }) =>
      disk
        .list(locate(folder))
        .map((name) => (options?.withFileTypes ? { name, ...statSync(path.join(folder, name)) } : name)),
    mkdirSync: helpers.makeFolder,
    renameSync: (from: string, to: string) => disk.transfer("move", locate(from, false), locate(to, false)),
    copyFileSync: (from: string, to: string) => disk.transfer("copy", locate(from), locate(to, false)),
    unlinkSync: helpers.remove,
    rmSync: helpers.remove,
  };
  const require = (name: string) => {
    const module = { fs, path, crypto: process.getBuiltinModule("crypto") }[name.replace(/^node:/, "")];
    if (!module) throw new Error(`There is no module ${name} here. Use the helpers.`);
    return module;
  };
  return { fs, path, require };
}
