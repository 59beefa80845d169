import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Core } from "../../core/core.ts";
import { type Mention, pathsIn, urlsIn } from "../../core/mentions.ts";
import { resolvePath } from "../../core/paths.ts";
import { unconfirmedLines } from "../../core/wording/unconfirmed.ts";
import type { Scope } from "../scope.ts";
import { type Claim, claimIn, endsInPromise, presentsAsExisting } from "./claims.ts";
import type { Evidence } from "./evidence.ts";

export type Miss = Mention & { kind: "path" | "url" | Claim };

/** Code in a block that names its language is an example, not a statement. */
const EXAMPLE_CODE = /^```(?!te?xt\b|plain)\w[^\n]*\n[\s\S]*?(?:^```|$(?![\s\S]))/gm;
const SENTENCE = /(?:[^\n.!?。！？]|[.!?](?=\S))+[.!?。！？]?/g;
const MOST_FOLDERS = 8;

/** Checks what a text presents as fact against the disk and the work's evidence. It needs no model. */
export class Grounding {
  constructor(
    private readonly core: Core,
    private readonly evidence: Evidence,
  ) {}

  /** In order. Plain chat may name any path or URL, so without `mentions` only claimed deeds are checked. */
  misses(text: string, scope: Scope, mentions: boolean): Miss[] {
    const prose = text.replace(EXAMPLE_CODE, (example) => "\n".repeat(example.length));
    const sentences = [...prose.matchAll(SENTENCE)].filter(([sentence]) => sentence.trim());
    // "In ~/photos there is a.jpg" names a path in two pieces.
    const folders = mentions
      ? pathsIn(prose).flatMap((path) => (path.text.includes("/") ? this.#resolve(path.text) : []))
      : [];
    const from = [this.core.workspace, ...new Set(folders)].slice(0, MOST_FOLDERS);

    return sentences.flatMap(({ 0: sentence, index }, position): Miss[] => {
      const promised = position === sentences.length - 1 && endsInPromise(text, sentence);
      const claim = claimIn(sentence) ?? (promised ? "promise" : undefined);
      if (claim && !((claim === "timer" || claim === "memory") && this.evidence.hasReceipt(claim, scope))) {
        const start = index + sentence.length - sentence.trimStart().length;
        return [{ kind: claim, text: sentence.trim(), start, end: index + sentence.length }];
      }
      if (!mentions) return [];
      const urls = urlsIn(sentence).filter((url) => !this.evidence.sawUrl(url.text, scope));
      return [
        ...urls.map((url) => ({ ...url, kind: "url" as const })),
        ...this.#missingPaths(sentence, from, scope).map((path) => ({ ...path, kind: "path" as const })),
      ]
        .map((miss) => ({ ...miss, start: miss.start + index, end: miss.end + index }))
        .sort((a, b) => a.start - b.start);
    });
  }

  #missingPaths(sentence: string, from: readonly string[], scope: Scope): Mention[] {
    let groundedUpTo = 0;
    return pathsIn(sentence).filter((path) => {
      if (path.end <= groundedUpTo) return false;
      const [before, after] = [sentence.slice(0, path.start), sentence.slice(path.end)];
      if (/[*}>]$/.test(before.slice(-1)) && !before.endsWith("**") && path.text.startsWith("/")) return false;
      for (const reading of readingsOf(path, sentence)) {
        if (!this.#isGrounded(reading.text, from, scope)) continue;
        groundedUpTo = reading.end;
        return false;
      }
      return presentsAsExisting(before, after);
    });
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

/** Prose does not say where a path ends: it may hold spaces, and Chinese or Japanese words may be stuck to it. */
function* readingsOf({ text, start, end }: Mention, sentence: string): Generator<{ text: string; end: number }> {
  const stuckBefore = Math.min(/^[^ -~]*/.exec(text)?.[0].length ?? 0, 30);
  const stuckAfter = /[^ -~]{0,30}$/.exec(text)?.[0].length ?? 0;
  for (let skip = 0; skip <= stuckBefore; skip++) {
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
  for (const { kind, start, end } of misses) {
    if (start < copied) continue;
    if (kind === "path" || kind === "url") {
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
