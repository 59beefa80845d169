import { distance } from "fastest-levenshtein";

/** The candidate that `typed` is probably a slip for, ignoring case; undefined when none is close. */
export function nearest(
  typed: string,
  candidates: Iterable<string>,
  mostEdits = Math.max(2, Math.floor(typed.length / 3)),
): string | undefined {
  let best: string | undefined;
  let fewestEdits = mostEdits + 1;
  for (const candidate of candidates) {
    const edits = distance(typed.toLowerCase(), candidate.toLowerCase());
    if (edits < fewestEdits) [best, fewestEdits] = [candidate, edits];
  }
  return best;
}
