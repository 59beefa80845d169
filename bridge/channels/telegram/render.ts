import type { MessageEntity } from "grammy/types";
import { parseMarkdown } from "../markdown/parse.ts";
import { type RichText, type Span, toPlain } from "../markdown/rich-text.ts";
import { split } from "../markdown/split.ts";

export const MESSAGE_CHARS = 4096;
export const CAPTION_CHARS = 1024;
/** Telegram silently drops the entities after this many. */
const ENTITIES = 100;
const ENTITY_TYPES = {
  bold: "bold",
  italic: "italic",
  strike: "strikethrough",
  code: "code",
  quote: "blockquote",
} as const;

/** Formatting goes as entities and never as a `parse_mode`, so Telegram finds no markup in the text to obey. */
export interface Formatted {
  text: string;
  entities?: MessageEntity[];
}

export const partsOf = (markdown: string, chars = MESSAGE_CHARS) =>
  split(parseMarkdown(markdown), { chars, spans: ENTITIES });

export function formatted({ text, spans }: RichText): Formatted {
  const entities = spans.flatMap(entityOf);
  return entities.length > 0 ? { text, entities } : { text };
}

export const unformatted = (part: RichText): Formatted => ({ text: toPlain(part) });

function entityOf(span: Span): MessageEntity[] {
  const range = { offset: span.start, length: span.end - span.start };
  switch (span.style) {
    case "address":
      return [];
    case "link":
      return [{ type: "text_link", url: span.url, ...range }];
    case "block":
      return [{ type: "pre", language: span.language, ...range }];
    default:
      return [{ type: ENTITY_TYPES[span.style], ...range }];
  }
}
