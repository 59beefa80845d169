import type { RichText, Span, Style } from "./rich-text.ts";

const UNSTARTED = -1;

/** Builds a `RichText` from left to right. */
export class Writer {
  readonly #pieces: string[] = [];
  readonly #spans: Span[] = [];
  readonly #open = new Set<Style["style"]>();
  #length = 0;
  /** Spans that have no text yet. They start after any gap, with their first character. */
  #unstarted: Span[] = [];
  #gap = "";

  get length(): number {
    return this.#length;
  }

  isIn(style: Style["style"]): boolean {
    return this.#open.has(style);
  }

  write(text: string): void {
    if (!text) return;
    const gap = this.#length > 0 ? this.#gap : "";
    for (const span of this.#unstarted) span.start = this.#length + gap.length;
    this.#pieces.push(gap + text);
    this.#length += gap.length + text.length;
    this.#unstarted = [];
    this.#gap = "";
  }

  /** What separates the last text from the next. It is written only if there are both. */
  gap(gap: string): void {
    this.#gap = gap;
  }

  /** A style inside itself adds nothing, and platforms refuse some of those. */
  styled(style: Style, writeContent: () => void): void {
    if (this.#open.has(style.style)) {
      writeContent();
      return;
    }
    const span = { start: UNSTARTED, end: 0, ...style };
    this.#spans.push(span);
    this.#unstarted.push(span);
    this.#open.add(style.style);
    writeContent();
    this.#open.delete(style.style);
    span.end = this.#length;
  }

  finish(): RichText {
    return {
      text: this.#pieces.join(""),
      spans: this.#spans.filter(({ start, end }) => start !== UNSTARTED && start < end),
    };
  }
}
