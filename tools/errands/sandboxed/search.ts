import { keyTermsOf, termsOf } from "../../../core/terms.ts";
import { estimateTokens, headOf } from "../../../core/tokens.ts";
import { fileHelpers } from "../../script/sandboxed/files.ts";
import type { Overlay } from "../../script/sandboxed/overlay.ts";
import type { Passage } from "../look.ts";
import { scoresOf } from "../rank.ts";

const PASSAGE_TOKENS = 90;
const MOST = { files: 2000, fileBytes: 20e6, passages: 100_000 };
/** A passage that scores less than this share of the best one only distracts. */
const LEAST_SHARE = 0.4;

function passagesOf(name: string, text: string): Passage[] {
  const passages: Passage[] = [];
  let [open, tokens] = ["", 0];
  for (const line of text.split("\n")) {
    for (let rest = line.trim(); rest; ) {
      const piece = headOf(rest, PASSAGE_TOKENS * 2);
      rest = rest.slice(piece.length);
      open += `${piece}\n`;
      tokens += estimateTokens(piece);
      if (tokens < PASSAGE_TOKENS) continue;
      passages.push({ name, text: open });
      [open, tokens] = ["", 0];
    }
  }
  return open ? [...passages, { name, text: open }] : passages;
}

/** The passages of these files and folders that best match the words, in reading order. What fits whole is given whole. */
export function search(disk: Overlay, words: string, paths: readonly string[], tokens: number): Passage[] {
  const { listFiles, readText } = fileHelpers(disk).helpers;
  const names = paths.flatMap((path) =>
    disk.entry(path)?.kind === "folder"
      ? listFiles(path).flatMap((file) => (file.size <= MOST.fileBytes ? file.path : []))
      : disk.show(path),
  );
  const all = [...new Set(names)]
    .slice(0, MOST.files)
    .flatMap((name) => {
      try {
        return passagesOf(name, readText(name));
      } catch {
        return [];
      }
    })
    .slice(0, MOST.passages);
  const sizeOf = ({ text }: Passage) => estimateTokens(text);
  if (all.reduce((sum, passage) => sum + sizeOf(passage), 0) <= tokens) return all;

  const scores = scoresOf(
    keyTermsOf(words),
    all.map(({ name, text }) => termsOf(names.length > 1 ? `${name} ${text}` : text)),
  );
  const ranked = all.map((passage, at) => ({ passage, at, score: scores[at] ?? 0 })).sort((a, b) => b.score - a.score);
  const least = (ranked[0]?.score ?? 0) * LEAST_SHARE;
  let left = tokens;
  return ranked
    .filter(({ passage, score }) => {
      left -= sizeOf(passage);
      return left >= 0 && score >= least && (score > 0 || names.length === 1);
    })
    .sort((a, b) => a.at - b.at)
    .map(({ passage }) => passage);
}
