// Reads a command line well enough to advise, to ask before it starts and to apply the owner's rules. A shell can
// always hide what it runs, so nothing here confines anything: the sandbox does.
import { basename } from "node:path";
import { type ParseEntry, parse, quote } from "shell-quote";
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
export const MOST_PATHS = 1000;
export const LONGEST_PATH = 1024;
const DEEPEST_PATH = 40;
const DEEPEST_NESTING = 4;
const SHELLS = /^(?:ba|z|da|k)?sh$/;
const KEYWORDS = /^(?:if|then|elif|else|while|until|do|function|!|\{|\w+=.*)$/s;
const WRAPPERS = /^(?:sudo|doas|env|time|nice|ionice|nohup|setsid|stdbuf|timeout|command|builtin|exec|xargs)$/;
const WRAPPER_OPTIONS = /^(?:-.*|\d[\d.]*[smhd]?|\{\})$/;
/** A wrapper with one of its options whose value is the next word. */
const WRAPPER_VALUES =
  /^(?:(?:sudo|doas) -[ugCDhpU]|env -[uC]|timeout -s|xargs -[IadE]|time -[fo]|stdbuf -[ioe]|exec -a)$/;
const FIND_ACTIONS = /^-(?:exec|ok)(?:dir)?$/;
/** Quoted text, an escape, a comment, a descriptor's number, a here-string, a sum, a heredoc's start, and single marks. */
const PIECE =
  /'[^']*'|"(?:\\.|[^"\\])*"|\\.|(?<=^|[\s;])#[^\n]*|(?<=\s)\d(?=[<>])|<<<|\(\([^()\n]*\)\)|<<-?[ \t]*\\?(['"]?)([\w.-]+)\1|&>|[\n`#]/gs;
const REWRITTEN: Record<string, string> = { "\n": " ; ", "`": " ; ", "#": "\\#", "&>": ">", "<<<": "<", "\\\n": "" };

/** Where the text goes on after the heredoc whose body starts at `from`. */
function afterHeredoc(command: string, from: number, delimiter: string): number {
  for (let at = from; at < command.length; ) {
    const end = command.indexOf("\n", at) + 1 || command.length;
    if (command.slice(at, end).replace(/^\t+|\n/g, "") === delimiter) return end;
    at = end;
  }
  return command.length;
}

/** shell-quote reads one line: turn line ends into `;`, and drop comments, heredocs and descriptor numbers. */
function asOneLine(command: string): string {
  const pieces = new RegExp(PIECE);
  const heredocs: string[] = [];
  let line = "";
  let at = 0;
  for (let match = pieces.exec(command); match; match = pieces.exec(command)) {
    const [piece, , delimiter] = match;
    line += command.slice(at, match.index) + (REWRITTEN[piece] ?? (delimiter || /^[#\d]/.test(piece) ? "" : piece));
    at = pieces.lastIndex;
    if (delimiter) heredocs.push(delimiter);
    if (piece === "\n") for (const open of heredocs.splice(0)) at = afterHeredoc(command, at, open);
    pieces.lastIndex = at;
  }
  return line + command.slice(at);
}

function entriesOf(command: string, userHome: string): ParseEntry[] {
  try {
    return parse(asOneLine(command), (name) => (name === "HOME" ? userHome : `$${name}`));
  } catch {
    return [UNREADABLE];
  }
}

function withoutWrappers(words: string[]): string[] {
  let wrapper = "";
  const start = words.findIndex((word, at) => {
    if (word === "command" && /^-v$/i.test(words[at + 1] ?? "")) return true;
    if (KEYWORDS.test(word) || words[at - 1] === "function") return false;
    if (wrapper && (WRAPPER_OPTIONS.test(word) || WRAPPER_VALUES.test(`${wrapper} ${words[at - 1]}`))) return false;
    wrapper = basename(word);
    return !WRAPPERS.test(wrapper);
  });
  return start < 0 ? [] : words.slice(start);
}

/** The command lines inside one: `sh -c "…"`, `eval …`, `find -exec …` and `"$(…)"`. */
function scriptsIn({ program, args }: Invocation): string[] {
  if (program === "eval") return [args.join(" ")];
  const flag = SHELLS.test(program) ? args.findIndex((arg) => /^-\w*c$/.test(arg)) : -1;
  if (flag >= 0) return args.slice(flag + 1, flag + 2);
  const action = program === "find" ? args.findIndex((arg) => FIND_ACTIONS.test(arg)) : -1;
  if (action >= 0)
    return [
      args
        .slice(action)
        .map((arg) => (FIND_ACTIONS.test(arg) ? ";" : quote([arg])))
        .join(" "),
    ];
  const substituted = args.flatMap((arg) => [...arg.matchAll(/\$\(([^()]+)\)|`([^`]+)`/g)]);
  return substituted.map(([, dollar, ticks]) => dollar ?? ticks ?? "");
}

export function invocationsOf(command: string, from: string, userHome: string, depth = 0): Invocation[] {
  const found: Invocation[] = [];
  let cwd = from;
  /** Where each open subshell was entered from. */
  const outerCwds: string[] = [];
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
      if ("op" in entry && entry.op.endsWith("(")) outerCwds.push(cwd);
      if ("op" in entry && entry.op === ")") cwd = outerCwds.pop() ?? cwd;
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
