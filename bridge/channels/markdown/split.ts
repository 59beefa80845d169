import { type RichText, type Span, suffixOf } from "./rich-text.ts";

export interface PartLimits {
  /** UTF-16 units, counted with link targets written out, so that `toPlain` of a part fits too. At least 600. */
  chars: number;
  /** At least 10. */
  spans?: number;
}

/** Where a reader would break, best first. */
const BREAKS = [/\n\n/g, /\n/g, /[.!?] |[。！？]/g, /[ \t，、；]/g];
/** Cut only when one of them alone is larger than a message. Each piece of it then keeps the style. */
const KEPT_WHOLE: readonly Span["style"][] = ["link", "address", "code", "block"];

/** Cuts text into messages, in linear time. Only blank space at a cut is lost, and no part is blank. */
export function split({ text, spans }: RichText, limits: PartLimits): RichText[] {
  const parts: RichText[] = [];
  let carried: Span[] = [];
  let next = 0;
  for (let start = 0; start < text.length; ) {
    const candidates = [...carried];
    let room = limits.chars - carried.reduce((sum, span) => sum + suffixOf(span).length, 0);
    let limit = start + room;
    for (let index = next; ; index++) {
      const span = spans[index];
      if (!span || span.start >= limit) break;
      room -= suffixOf(span).length;
      // Two units are room for the span's first character, whatever it is.
      if (candidates.length === limits.spans || start + room < span.start + 2) limit = span.start;
      else {
        candidates.push(span);
        limit = start + room;
      }
    }

    const end = limit >= text.length ? text.length : bestCut(text, start, limit, candidates, limits.chars);
    const within = candidates.filter((span) => span.start < end);
    const part = slice(text, within, start, end);
    if (part.text) parts.push(part);
    next += within.length - carried.length;
    carried = within.filter((span) => span.end > end);
    start = end;
  }
  return parts;
}

/** A cut after `start` and at most at `limit`. */
function bestCut(text: string, start: number, limit: number, spans: readonly Span[], chars: number): number {
  const whole = spans.filter(
    (span) =>
      KEPT_WHOLE.includes(span.style) && span.start >= start && span.end - span.start + suffixOf(span).length <= chars,
  );
  const around = (cut: number) => whole.find((span) => span.start < cut && cut < span.end);
  const straddling = around(limit);
  if (straddling && straddling.start > start) return straddling.start;

  const half = start + Math.ceil((limit - start) / 2);
  for (const pattern of BREAKS) {
    const cuts = [...text.slice(half, limit).matchAll(pattern)].map((found) => half + found.index + found[0].length);
    const cut = cuts.findLast((candidate) => !around(candidate));
    if (cut !== undefined) return cut;
  }
  return characterStart(text, start, limit);
}

/** Where the character at `limit` starts, so that no flag, family or accent is pulled apart. */
function characterStart(text: string, start: number, limit: number): number {
  const character = new Intl.Segmenter().segment(text.slice(start, limit + 2)).containing(limit - start);
  if (character?.index) return start + character.index;
  // One character that fills a whole message: a letter under thousands of accents.
  const splitsPair = (text.codePointAt(limit - 1) ?? 0) > 0xffff;
  return Math.max(start + 1, splitsPair ? limit - 1 : limit);
}

/** Blank lines at either end go. The first line's indent stays, as it may be code. */
function slice(text: string, spans: readonly Span[], start: number, end: number): RichText {
  const piece = text.slice(start, end).trimEnd();
  const blank = piece.slice(0, piece.length - piece.trimStart().length).lastIndexOf("\n") + 1;
  const [from, to] = [start + blank, start + piece.length];
  return {
    text: piece.slice(blank),
    spans: spans
      .map((span) => ({ ...span, start: Math.max(span.start, from) - from, end: Math.min(span.end, to) - from }))
      .filter((span) => span.start < span.end),
  };
}
