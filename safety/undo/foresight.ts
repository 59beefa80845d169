// What a command's text tells undo beforehand. It decides only what is copied: the sandbox does the confining.
import { basename, dirname, join } from "node:path";
import type { Core } from "../../core/core.ts";
import { namesIn, realPath } from "../exact-path.ts";
import { isUnder } from "../gate/places.ts";
import { type Invocation, invocationsOf, MOST_PATHS, pathsNamed } from "../gate/shell-words.ts";

/** No option or argument makes one of these write a file or start a program, unlike `sort`, `find` or `sed`. */
const READERS = new Set(
  `basename cat cd cksum cmp cut date df diff dirname du echo false grep head id ls md5sum nl pwd readlink realpath seq
   sha256sum sleep stat tac tail tr true uname wc which whoami yes`.split(/\s+/),
);
/** These act on a file's name, and leave its content to a hard link. */
const RENAMERS = new Set(["mv", "rm", "rmdir", "mkdir", "ln", "chmod"]);
const WRITERS = new Set(["cp", "touch", "tee", "truncate", "rename", "rsync", "patch", "zip"]);
const WRITING_OPTION = /^(?:(?:sed|perl) (?:-[a-zE]*i|--in-place)|find -delete$)/;
const MOST_TARGETS = 10_000;
const HARMLESS_REDIRECT = /(?<=\s)(?:2>&1|[12]?> ?\/dev\/null)(?=[ ;|]|$)/g;

/**
 * True only when the command cannot change a file. Quotes are ignored on purpose: whatever could be a redirection or
 * an expansion counts as one, and whatever could start a program must be a reader.
 */
export function onlyReads(command: string): boolean {
  const text = command.replace(HARMLESS_REDIRECT, "");
  if (/[<>$`(){}\\]/.test(text)) return false;
  return text.split(/[;&|\n]/).every((part) => {
    const program = /[^ \t]+/.exec(part)?.[0];
    return program === undefined || READERS.has(program);
  });
}

/** Whether the command sets out to change files. Undefined where its text does not show, as for a script. */
export function writesFiles(command: string, { workspace, paths }: Core): boolean | undefined {
  if (onlyReads(command)) return false;
  const writes = ({ program, args, redirects }: Invocation) =>
    RENAMERS.has(program) ||
    WRITERS.has(program) ||
    args.some((arg) => WRITING_OPTION.test(`${program} ${arg}`)) ||
    (command.includes(">") && redirects.some((target) => !/^(?:\/dev\/|\d$)/.test(target)));
  return invocationsOf(command, workspace, paths.userHome).some(writes) || undefined;
}

/** The paths that a command names, with `*` filled in: those that it may write into, and those that it may delete. */
export interface Targets {
  written: string[];
  deleted: string[];
}

export function targetsOf(command: string, { workspace, paths }: Core, roots: readonly string[]): Targets {
  const invocations = invocationsOf(command, workspace, paths.userHome);
  const writers = invocations.map((each) =>
    READERS.has(each.program) || RENAMERS.has(each.program) ? { ...each, args: [] } : each,
  );
  const named = (some: Invocation[]) => pathsNamed(some, paths.userHome);
  // `cp a.mkv films` writes into `films/a.mkv`.
  const landings = invocations
    .filter(({ program }) => program === "cp")
    .flatMap((copy) => {
      const [folder = "", ...sources] = named([{ ...copy, redirects: [] }]).reverse();
      return sources.flatMap(expand).map((source) => join(folder, basename(source)));
    });
  const covered = (some: string[]) =>
    some
      .map((path) => realPath(path))
      .filter((path) => roots.some((root) => isUnder(path, root)))
      .flatMap(expand)
      .slice(0, MOST_TARGETS);
  return {
    written: covered([...named(writers), ...landings.slice(0, MOST_PATHS)]),
    deleted: covered(named(invocations.filter(({ program }) => program === "rm"))),
  };
}

function expand(pattern: string): string[] {
  if (!/[*?]/.test(pattern)) return [pattern];
  // Only the ends are compared, which is never slow and at worst takes in a file too many.
  const [start = "", ...rest] = basename(pattern).split(/[*?]/);
  const end = rest.at(-1);
  const fits = (name: string) => (end === undefined ? name === start : name.startsWith(start) && name.endsWith(end));
  return expand(dirname(pattern))
    .flatMap((folder) =>
      namesIn(folder)
        .filter(fits)
        .map((name) => join(folder, name)),
    )
    .slice(0, MOST_TARGETS);
}
