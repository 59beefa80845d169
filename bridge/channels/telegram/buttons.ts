import type { InlineKeyboardButton, InlineKeyboardMarkup } from "grammy/types";
import type { Button } from "../channel.ts";

/** Marks a card's buttons, which outlive a tap. Button ids are ASCII, so none starts with it. */
const ON_CARD = "§";
/** Labels longer than this are cut short on a phone when two share a row. */
const HALF_ROW_BYTES = 18;

export function keyboardOf(buttons: readonly Button[], onCard: boolean): InlineKeyboardMarkup | undefined {
  if (buttons.length === 0) return undefined;
  const perRow = buttons.every(({ label }) => Buffer.byteLength(label) <= HALF_ROW_BYTES) ? 2 : 1;
  const rows: InlineKeyboardButton[][] = [];
  for (const [index, { label, id }] of buttons.entries()) {
    if (index % perRow === 0) rows.push([]);
    const text = label.replace(/\p{Cs}/gu, "").trim() || String(index + 1);
    rows.at(-1)?.push({ text, callback_data: onCard ? ON_CARD + id : id });
  }
  return { inline_keyboard: rows };
}

export function readTap(data: string): { button: string; onCard: boolean } {
  const onCard = data.startsWith(ON_CARD);
  return { button: onCard ? data.slice(ON_CARD.length) : data, onCard };
}
