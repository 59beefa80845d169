import { estimateTokens, shorten } from "../../core/tokens.ts";
import type { Message } from "../../providers/model.ts";
import type { Entry } from "../transcripts.ts";

const RECENT_MESSAGES = 4;
const STUB_TOKENS = 30;

export const messagesOf = (entries: readonly Entry[]) => entries.map(({ message }) => message);

/** Where the recent messages start. It is never between a call and its result. */
export function startOfRecent(entries: readonly Entry[], count = RECENT_MESSAGES): number {
  let start = Math.max(0, entries.length - count);
  while (start > 0 && entries[start]?.message.role === "tool") start--;
  return start;
}

/** The entry without its bulk: tool output, long arguments and pictures. */
export function thinned(entry: Entry): Entry {
  const { message } = entry;
  switch (message.role) {
    case "tool":
      return { ...entry, message: { ...message, content: shorten(message.content, STUB_TOKENS), images: undefined } };
    case "assistant": {
      const calls = message.calls?.map((call) => ({ ...call, arguments: shortArguments(call.arguments) }));
      return { ...entry, message: { ...message, calls, native: undefined } };
    }
    case "user":
      return { ...entry, message: { ...message, images: undefined } };
    case "system":
      return entry;
  }
}

function shortArguments(json: string): string {
  if (estimateTokens(json) <= STUB_TOKENS * 3) return json;
  try {
    const shortened = (_: string, value: unknown) => (typeof value === "string" ? shorten(value, STUB_TOKENS) : value);
    return JSON.stringify(JSON.parse(json, shortened));
  } catch {
    return "{}";
  }
}

/** As much of a transcript as fits, with no model: bulk goes first, then the oldest. Undefined when not even none fits. */
export function trimToFit(entries: readonly Entry[], fits: (messages: Message[]) => boolean): Message[] | undefined {
  const whole = messagesOf(entries);
  if (fits(whole)) return whole;
  const recent = startOfRecent(entries);
  const lighter = messagesOf(entries.map((entry, index) => (index < recent ? thinned(entry) : entry)));
  if (fits(lighter)) return lighter;

  const thin = entries.map(thinned);
  for (let count = thin.length; count > 0; count = Math.floor(count * 0.7)) {
    const start = startOfRecent(thin, count);
    const pinned = thin.slice(0, start).filter(({ mark }) => mark === "pinned");
    const gap: Message[] = start > 0 ? [{ role: "user", content: "(Earlier messages are left out.)" }] : [];
    const messages = [...messagesOf(pinned), ...gap, ...messagesOf(thin.slice(start))];
    if (fits(messages)) return messages;
  }
  return fits([]) ? [] : undefined;
}
