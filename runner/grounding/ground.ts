import { existsSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import type { Core } from "../../core/core.ts";
import { type Mention, pathsIn, urlsIn } from "../../core/mentions.ts";
import { resolvePath } from "../../core/paths.ts";
import { unconfirmedLines } from "../../core/wording/unconfirmed.ts";
import type { Journal } from "../journal.ts";
import type { CallRecord } from "../runner.ts";
import type { Scope } from "../scope.ts";
import { type Claim, claimIn, endsInPromise, ownWordsOf, saysNoChangeIsNeeded } from "./claims.ts";
import type { Evidence } from "./evidence.ts";
import { presentedAsExisting } from "./existence.ts";

/** `owed`, `unmade` and `broken-off` stand at the text's end. They name the file that was asked for, if one was. */
export type Miss = Mention & { kind: "path" | "url" | "owed" | "unmade" | "broken-off" | Claim };

/** Code in a block that names its language is an example, not a statement. */
const EXAMPLE_CODE = /^```(?!te?xt\b|plain)\w[^\n]*\n[\s\S]*?(?:^```|$(?![\s\S]))/gm;
const SENTENCE = /(?:[^\n.!?。！？]|[.!?](?=\S))+[.!?。！？]?/g;
const LIST_ITEM = /^\s*(?:[-*•]|\d+[.)])\s/;
const SEVERAL_ACTS = /[;&|*]|\\n|\b(?:rm|(?:mv|cp) [^-\s]\S*) [^-\s]\S* \S/;
const SENDS = /^\{"name":"[^"]*(?:send|reply|forward)/i;
const MOST_FOLDERS = 8;
const MOST_STUCK = 30;

/** Checks what a text presents as fact against the disk and the work's evidence. It needs no model. */
export class Grounding {
  constructor(
    private readonly core: Core,
    private readonly evidence: Evidence,
    private readonly journal: Journal,
  ) {}

  /** In order. Plain chat may name any path or URL, so without `mentions` only claimed deeds are checked. */
  misses(text: string, scope: Scope, mentions: boolean): Miss[] {
    const prose = text.replace(EXAMPLE_CODE, (example) => "\n".repeat(example.length));
    const ownWords = ownWordsOf(prose);
    const sentences = sentencesIn(prose);
    const exists = this.#lookUp(mentions ? prose : "", scope);

    return sentences.flatMap((sentence, position): Miss[] => {
      const { leadIn, ...whole } = sentence;
      const said = ownWords.slice(whole.start, whole.end);
      const isLast = position === sentences.length - 1;
      const claim = claimIn(said) ?? (isLast && endsInPromise(text, said) ? "promise" : undefined);
      if (claim && !this.#isBacked(claim, scope)) return [{ ...whole, kind: claim }];
      if (!mentions) return [];
      const urls = urlsIn(whole.text).filter((url) => !this.evidence.sawUrl(url.text, scope));
      return [
        ...urls.map((url) => ({ ...url, kind: "url" as const })),
        ...missingPaths(whole.text, leadIn, exists).map((path) => ({ ...path, kind: "path" as const })),
      ]
        .map((miss) => ({ ...miss, start: miss.start + whole.start, end: miss.end + whole.start }))
        .sort((a, b) => a.start - b.start);
    });
  }

  /**
   * What was asked for and `answer` ends the work without. A missing file is `owed`, unless a call failed: there may be
   * a good reason, and pressing for the file would only get one made up.
   */
  shortfalls(answer: string, scope: Scope): Miss[] {
    if (!this.evidence.askedForChange(scope) || /[?？]$/.test(answer.trimEnd())) return [];
    const calls = this.journal.records("work", scope.work);
    // The owner's pick may have been to leave things be.
    if (calls.some(({ tool }) => tool === "ask_owner")) return [];
    const atEnd = { start: answer.length, end: answer.length };
    const isSmooth = calls.every(({ outcome }) => outcome === "ok");
    // A command or an added tool may have put the file where nothing shows it.
    const made = calls.filter(({ effectful, outcome }) => effectful && outcome !== "failed");
    const isTried = (path: string) => made.some(({ input }) => input.includes(basename(path)));
    const missing = this.evidence
      .filesAskedFor(scope)
      .filter((path) => !isTried(path) && !this.#isGrounded(path, [this.core.workspace], scope));
    if (missing.length > 0) return missing.map((text) => ({ kind: isSmooth ? "owed" : "unmade", text, ...atEnd }));
    if (made.length > 0 || (isSmooth && saysNoChangeIsNeeded(answer))) return [];
    return [{ kind: calls.some(mayHaveChanged) ? "broken-off" : "unmade", text: "", ...atEnd }];
  }

  #isBacked(claim: Claim, scope: Scope): boolean {
    switch (claim) {
      case "timer":
      case "promise":
        return this.evidence.hasReceipt("timer", scope);
      case "memory":
        return this.evidence.hasReceipt("memory", scope);
      case "mail":
        // Only a tool that the owner added can send one.
        return this.journal
          .records("work", scope.work)
          .some(
            ({ tool, input, effectful, outcome }) =>
              tool === "use_tool" && effectful && outcome === "ok" && SENDS.test(input),
          );
      case "change":
        // Unasked, such a sentence is more likely retold from a file or an earlier turn.
        return !this.evidence.askedForChange(scope) || this.journal.records("work", scope.work).some(mayHaveChanged);
    }
  }

  /** Says whether a path in `prose` is grounded, looking each up once. */
  #lookUp(prose: string, scope: Scope): (path: string) => boolean {
    // "In ~/photos there is a.jpg" names a path in two pieces.
    const folders = pathsIn(prose).flatMap((path) => (path.text.includes("/") ? this.#resolve(path.text) : []));
    const from = [this.core.workspace, ...new Set(folders)].slice(0, MOST_FOLDERS);
    const known = new Map<string, boolean>();
    return (path) => {
      const isGrounded = known.get(path) ?? this.#isGrounded(path, from, scope);
      known.set(path, isGrounded);
      return isGrounded;
    };
  }

  #isGrounded(path: string, from: readonly string[], scope: Scope): boolean {
    const absolute = this.#resolve(path);
    const relative = !isAbsolute(path) && !/^[~$]/.test(path);
    if (existsSync(absolute) || (relative && from.some((folder) => existsSync(join(folder, path))))) return true;
    const tail = path.replace(/^\.\//, "");
    return this.evidence
      .pathsLike(absolute, scope)
      .some((seen) => seen === absolute || (relative && (seen.endsWith(`/${tail}`) || seen.endsWith(` ${tail}`))));
  }

  #resolve(path: string): string {
    return resolvePath(path, this.core.workspace, this.core.paths.userHome);
  }
}

/** A command of several parts, or over several files, can fail after it has changed some. */
function mayHaveChanged({ tool, input, effectful, outcome }: CallRecord): boolean {
  return effectful && (outcome !== "failed" || (tool === "shell" && SEVERAL_ACTS.test(input)));
}

/** Each sentence, trimmed. In a list, `leadIn` is the line that ends in a colon above it. */
function sentencesIn(prose: string): (Mention & { leadIn: string })[] {
  let heading = "";
  return [...prose.matchAll(/.+/g)].flatMap(({ 0: line, index: lineStart }) => {
    const leadIn = LIST_ITEM.test(line) ? heading : "";
    const sentences = [...line.matchAll(SENTENCE)].flatMap(({ 0: padded, index }) => {
      const text = padded.trim();
      const start = lineStart + index + padded.length - padded.trimStart().length;
      return text ? { text, start, end: start + text.length, leadIn } : [];
    });
    const last = sentences.at(-1)?.text;
    if (last && !leadIn) heading = /[:：]\*{0,2}$/.test(last) ? last : "";
    return sentences;
  });
}

function missingPaths(sentence: string, leadIn: string, exists: (path: string) => boolean): Mention[] {
  const paths = pathsIn(sentence);
  const presented = presentedAsExisting(sentence, paths, leadIn);
  let groundedUpTo = 0;
  return paths.filter((path, position) => {
    // The end of a pattern, such as photos/*/a.jpg, is no path.
    const before = sentence.slice(Math.max(path.start - 2, 0), path.start);
    if (path.end <= groundedUpTo || (path.text.startsWith("/") && /[*}>]$/.test(before) && before !== "**"))
      return false;
    for (const reading of readingsOf(path, sentence)) {
      if (!exists(reading.text)) continue;
      groundedUpTo = reading.end;
      return false;
    }
    return presented[position];
  });
}

/** Prose does not say where a path ends: it may hold spaces, and Chinese or Japanese words may be stuck to it. */
function* readingsOf({ text, start, end }: Mention, sentence: string): Generator<{ text: string; end: number }> {
  const afterStuck = [...(text.split("/")[0] ?? "").matchAll(/[^ -~]/g)].map(({ index }) => index + 1);
  const stuckAfter = /[^ -~]*$/.exec(text.slice(-MOST_STUCK))?.[0].length ?? 0;
  for (const skip of [0, ...afterStuck.slice(-MOST_STUCK)]) {
    for (let drop = 0; drop <= stuckAfter; drop++) {
      const reading = text.slice(skip, text.length - drop);
      if (reading && !(drop > 0 && reading.endsWith("/"))) yield { text: reading, end };
    }
  }
  for (const space of sentence.slice(end, end + 80).matchAll(/(?<=\S)(?:[`"'.,]*(?:\s|$))/g)) {
    yield { text: sentence.slice(start, end + space.index), end: end + space.index };
  }
  const lead = sentence.slice(Math.max(0, start - 80), start);
  for (const word of lead.matchAll(/(?<=^|[\s`"'*])\S/g)) yield { text: lead.slice(word.index) + text, end };
}

/** The text with each miss flagged where it stands, and each false claim replaced by the truth. */
export function marked(text: string, misses: readonly Miss[], { lang }: Scope): string {
  let [result, copied] = ["", 0];
  for (const { kind, start, end, text: named } of misses) {
    if (kind === "owed" || kind === "unmade" || kind === "broken-off") {
      const line = named
        ? unconfirmedLines.unwritten(named)
        : unconfirmedLines[kind === "broken-off" ? "brokenOff" : "unchanged"];
      result += `${text.slice(copied)}\n\n${line[lang]}`;
      copied = text.length;
    } else if (start < copied) continue;
    else if (kind === "path" || kind === "url") {
      const closed = end + (/^[`*)"'>]*/.exec(text.slice(end, end + 4))?.[0].length ?? 0);
      result += text.slice(copied, closed) + unconfirmedLines[kind][lang];
      copied = closed;
    } else {
      result += text.slice(copied, start) + unconfirmedLines[kind][lang];
      copied = end;
    }
  }
  return result + text.slice(copied);
}
