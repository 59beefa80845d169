import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const SIZES = ["small", "large"] as const;
export type Size = (typeof SIZES)[number];

export const NOTES = "notes";
const LARGE = "archive";
export const HUGE_FILE = `${LARGE}/huge.txt`;
/** On every line, so that a result holds it whichever part is kept. */
export const HUGE_MARK = "quarterly";

const filled = (bytes: number, line: string) => Buffer.alloc(bytes, `${line}\n`);

export const noteOf = (mark: string) => filled(1000, `Note ${mark}: the parcel came on time, and was signed for.`);

/** The ten files of the small workspace. */
export function writeNotes(workspace: string): void {
  mkdirSync(join(workspace, NOTES));
  for (let note = 0; note < 10; note++) writeFileSync(join(workspace, NOTES, `${note}.txt`), noteOf(String(note)));
}

/** 100,000 files and one of 100 MB. They are made once, in `parent`, and moved into each workspace in turn. */
export function largeFolder(parent: string) {
  let place: string | undefined;
  function make(root: string) {
    for (let folder = 0; folder < 1000; folder++) {
      mkdirSync(join(root, LARGE, `folder-${folder}`), { recursive: true });
      for (let file = 0; file < 100; file++) {
        writeFileSync(join(root, LARGE, `folder-${folder}`, `${file}.txt`), `This is file ${file} of ${folder}.\n`);
      }
    }
    writeFileSync(
      join(root, HUGE_FILE),
      filled(100_000_000, `A line of the ${HUGE_MARK} export, as long as most are.`),
    );
    return root;
  }
  return {
    moveTo(workspace: string) {
      renameSync(join(place ?? make(parent), LARGE), join(workspace, LARGE));
      place = workspace;
    },
  };
}
