/** What the owner is told of a work's effects. It comes from the journal and the disk, never from the model. Pure. */
import { relative } from "node:path";
import { isWithin } from "../core/paths.ts";
import { paragraphs } from "../core/text.ts";
import { receiptLines } from "../core/wording/answers.ts";
import type { Lang } from "../core/wording/line.ts";
import type { ChangedFile } from "./confinement.ts";
import type { CallRecord } from "./runner.ts";

export const MOST_LISTED = 10;

/** Whether the last try at changing files failed, was refused or was cut off. */
export const lastChangeFailed = (calls: readonly CallRecord[]) =>
  (calls.findLast(({ intent }) => intent === "change")?.outcome ?? "ok") !== "ok";

/** That, or the very last call went wrong and may have been more than a look. */
export function endsInFailure(calls: readonly CallRecord[]): boolean {
  const last = calls.at(-1);
  return lastChangeFailed(calls) || (last !== undefined && last.outcome !== "ok" && last.intent !== "look");
}

/** Empty for a work that set out to change nothing, and changed nothing. */
export function receiptOf(
  calls: readonly CallRecord[],
  changed: readonly ChangedFile[],
  workspace: string,
  lang: Lang,
): string {
  const failure = endsInFailure(calls) && receiptLines.failed[lang];
  return paragraphs(failure, changedFiles(changed, workspace, lang) || unchanged(calls, changed, lang));
}

export function unchanged(calls: readonly CallRecord[], changed: readonly ChangedFile[], lang: Lang): string | false {
  return changed.length === 0 && calls.some(({ intent }) => intent === "change") && receiptLines.unchanged[lang];
}

export function changedFiles(changed: readonly ChangedFile[], workspace: string, lang: Lang): string | false {
  const shown = (path: string) => (isWithin(path, workspace) ? relative(workspace, path) : path);
  const arrivals = new Set(changed.map(({ movedTo }) => movedTo));
  const lines = changed
    .filter(({ path, how }) => how !== "added" || !arrivals.has(path))
    .map(({ path, how, movedTo }) =>
      movedTo ? receiptLines.moved(shown(path), shown(movedTo))[lang] : receiptLines.file(shown(path), how)[lang],
    );
  return lines.length > 0 && `${receiptLines.filesChanged[lang]}\n${bullets(lines, lang)}`;
}

export function bullets(lines: readonly string[], lang: Lang): string {
  const more = lines.length > MOST_LISTED ? [receiptLines.more(lines.length - MOST_LISTED)[lang]] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].map((line) => `- ${line}`).join("\n");
}
