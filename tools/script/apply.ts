import * as fs from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../../core/errors.ts";
import {
  atEntry,
  makeFolders,
  openFile,
  pinned,
  Refusal,
  replaceFile,
  scratchBeside,
} from "../../safety/exact-path.ts";
import { type Step, stampOf } from "./protocol.ts";

const statsAt = (path: string) =>
  fs.existsSync(dirname(path)) ? fs.lstatSync(path, { throwIfNoEntry: false }) : undefined;

export const stampAt = (path: string) => stampOf(statsAt(path));

export const pathsOf = (step: Step) => ("from" in step ? [step.from, step.path] : [step.path]);

/** Whether a step that was under way at a kill had been made. Each is atomic, so the disk says. */
export function wasMade(step: Step): boolean {
  const isThere = statsAt(step.path) !== undefined;
  switch (step.kind) {
    case "write":
      return isThere && fs.readFileSync(step.path).toString("base64") === step.base64;
    case "move":
      return isThere && !statsAt(step.from);
    case "copy":
    case "add-folder":
      return isThere;
    case "remove":
    case "remove-folder":
      return !isThere;
  }
}

/** Makes one step, whole or not at all. */
export async function make(step: Step): Promise<void> {
  const { path } = step;
  switch (step.kind) {
    case "write":
      return replaceFile(path, Buffer.from(step.base64, "base64"));
    case "add-folder":
      return makeFolders(path);
    case "remove-folder":
      return atEntry(path, (name) => fs.rmdirSync(name));
    case "remove":
      return atEntry(path, (name) => fs.unlinkSync(name));
    case "copy":
      return copy(step.from, path);
    case "move":
      try {
        return rename(step.from, path);
      } catch (error) {
        if (codeOf(error) !== "EXDEV") throw error;
        await copy(step.from, path);
        return atEntry(step.from, (name) => fs.unlinkSync(name));
      }
  }
}

function rename(from: string, to: string): void {
  const [source, target] = [statsAt(from), statsAt(to)];
  // Where case is ignored, a.JPG is already there as a.jpg.
  if (target && target.ino !== source?.ino) throw new Refusal(`${to} exists.`);
  atEntry(from, (old) => atEntry(to, (name) => fs.renameSync(old, name)));
}

async function copy(from: string, to: string): Promise<void> {
  const { fd, stats } = openFile(from);
  const scratch = scratchBeside(to);
  try {
    await fs.promises.copyFile(pinned(fd, from), scratch, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
    fs.utimesSync(scratch, stats.atime, stats.mtime);
    rename(scratch, to);
  } finally {
    fs.closeSync(fd);
    fs.rmSync(scratch, { force: true });
  }
}
