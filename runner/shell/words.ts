// Reads a command line well enough to advise, to ask before it starts and to apply the owner's rules. A shell can
// always hide what it runs, so nothing here confines anything: the sandbox does.
import { basename } from "node:path";
import { type ParseEntry, parse } from "shell-quote";
import { resolvePath } from "../../core/paths.ts";

/** One program with its arguments. A variable is left as `$NAME`. */
export interface Invocation {
  /** Without its folder. */
  program: string;
  args: string[];
  /** The files that it redirects to or from. */
  redirects: string[];
  /** Where it would run, after the `cd`s before it. */
  cwd: string;
  piped: boolean;
}

/** Stands for a part of the line that could not be read. */
const UNREADABLE = "$?";
const MOST_PATHS = 1000;
const LONGEST_PATH = 1024;
const DEEPEST_PATH = 40;
const DEEPEST_NESTING = 4;
const SHELLS = /^(?:ba|z|da|k)?sh$/;
const KEYWORDS = /^(?:if|then|elif|else|while|until|do|!|\{|\w+=.*)$/s;
const WRAPPERS = /^(?:sudo|doas|env|time|nice|ionice|nohup|setsid|stdbuf|timeout|command|builtin|exec|xargs)$/;
const WRAPPER_OPTIONS = /^(?:-.*|\d[\d.]*[smhd]?|\{\})$/;
const HEREDOC = /<<-?[ \t]*(['"]?)(\w+)\1([^\n]{0,500})\n.*?(?:^\t*\2$|$(?!.))/gms;
const QUOTED_OR_SPECIAL = /'[^']*'|"(?:\\.|[^"\\])*"|\\.|(?<=^|\s)#[^\n]*|(?<=\s)\d(?=[<>])|&>|[\n`#]/gs;

/** shell-quote reads one line: turn line ends into `;`, and drop comments, heredocs and descriptor numbers. */
function asOneLine(command: string): string {
  return command.replace(HEREDOC, "$3").replace(QUOTED_OR_SPECIAL, (piece) => {
    if (piece === "\n" || piece === "`") return " ; ";
    if (piece === "#") return "\\#";
    if (piece === "&>") return ">";
    return piece === "\\\n" || /^[#\d]/.test(piece) ? "" : piece;
  });
}

function entriesOf(command: string, userHome: string): ParseEntry[] {
  try {
    return parse(asOneLine(command), (name) => (name === "HOME" ? userHome : `$${name}`));
  } catch {
    return [UNREADABLE];
  }
}

function withoutWrappers(words: string[]): string[] {
  let wrapped = false;
  const start = words.findIndex((word, at) => {
    if (word === "command" && /^-v$/i.test(words[at + 1] ?? "")) return true;
    if (KEYWORDS.test(word) || (wrapped && WRAPPER_OPTIONS.test(word))) return false;
    wrapped = WRAPPERS.test(basename(word));
    return !wrapped;
  });
  return start < 0 ? [] : words.slice(start);
}

/** The command lines inside one: `sh -c "…"`, `eval …` and `"$(…)"`. */
function scriptsIn({ program, args }: Invocation): string[] {
  if (program === "eval") return [args.join(" ")];
  const flag = SHELLS.test(program) ? args.findIndex((arg) => /^-\w*c$/.test(arg)) : -1;
  if (flag >= 0) return args.slice(flag + 1, flag + 2);
  return args.flatMap((arg) => [...arg.matchAll(/\$\(([^()]+)\)/g)].map(([, script]) => script ?? ""));
}

export function invocationsOf(command: string, from: string, userHome: string, depth = 0): Invocation[] {
  const found: Invocation[] = [];
  let cwd = from;
  let piped = false;
  let redirecting = false;
  let words: string[] = [];
  let redirects: string[] = [];
  const finish = () => {
    const [path = "", ...args] = withoutWrappers(words);
    const invocation = { program: basename(path), args, redirects, cwd, piped };
    if (path || redirects.length > 0) found.push(invocation);
    if ((path === "cd" || path === "pushd") && cwd.length < LONGEST_PATH)
      cwd = resolvePath(args.at(-1) ?? "~", cwd, userHome);
    for (const script of depth < DEEPEST_NESTING ? scriptsIn(invocation) : []) {
      for (const inner of invocationsOf(script, cwd, userHome, depth + 1)) found.push(inner);
    }
    [words, redirects] = [[], []];
  };
  for (const entry of entriesOf(command, userHome)) {
    if (typeof entry === "string" || "pattern" in entry) {
      (redirecting ? redirects : words).push(typeof entry === "string" ? entry : entry.pattern);
      redirecting = false;
    } else if ("op" in entry && /^[<>]+&?$/.test(entry.op)) {
      redirecting = true;
    } else {
      finish();
      piped = "op" in entry && (entry.op === "|" || entry.op === "|&");
    }
  }
  finish();
  return found;
}

/** Whether the line does not say which program this is. */
export const isUnreadable = ({ program, args }: Invocation) =>
  program.includes("$") || (SHELLS.test(program) && args.every((arg) => arg.startsWith("-")));

/** Every argument taken as a path, including the value in `--out=FILE` and `@FILE`. */
export function pathsNamed(invocations: readonly Omit<Invocation, "piped">[], userHome: string): string[] {
  const paths = invocations.slice(0, MOST_PATHS).flatMap(({ args, redirects, cwd }) =>
    [...args, ...redirects]
      .slice(0, MOST_PATHS)
      .map((word) => word.replace(/^(?:[\w-]+=@?|@|-\w(?=[/~]))/, ""))
      .filter((word) => word && word.length < LONGEST_PATH && !/^-|[\n\0]/.test(word))
      .map((word) => resolvePath(word, cwd, userHome)),
  );
  return [...new Set(paths)].filter((path) => path.split("/").length < DEEPEST_PATH).slice(0, MOST_PATHS);
}
