export type Style =
  | { style: "bold" | "italic" | "strike" | "code" | "quote" }
  | { style: "block"; language?: string }
  /** Words that lead to a web address which the text does not show. */
  | { style: "link"; url: string }
  /** An address written out in the text. It needs no markup, only to stay in one piece. */
  | { style: "address" };

/** `start` and `end` count UTF-16 units. */
export type Span = Style & { start: number; end: number };

/**
 * Text as it is shown, with its formatting beside it rather than in it, so nothing in the text can become markup.
 * Spans are never empty, nest properly, and are sorted by start with the outer one first.
 */
export interface RichText {
  text: string;
  spans: Span[];
}

/** What `toPlain` adds after a span. */
export const suffixOf = (span: Span) => (span.style === "link" ? ` (${span.url})` : "");

/** The text for a channel with no formatting: each link is followed by its target. */
export function toPlain({ text, spans }: RichText): string {
  let plain = "";
  let from = 0;
  for (const link of spans.filter(({ style }) => style === "link")) {
    plain += text.slice(from, link.end) + suffixOf(link);
    from = link.end;
  }
  return plain + text.slice(from);
}
