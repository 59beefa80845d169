import { anyOf } from "../../core/text.ts";
import { namesAt, ordersIn, ownWordsIn, SENTENCE_END } from "./orders.ts";

/** What stands before the name of a file that is to be written, as against one that is only read. */
const WRITES_TO = anyOf(
  /\b(?:write|save|export|put)\b[^.,;:\n]{0,60}\b(?:to|into|as|called|named) \W?$/,
  /\b(?:write(?![^.,;:\n]* of )|save|put) (?:(?!\b(?:what|which|about|on|for|from|is|are)\b)[^.,;:\n]){1,60} in \W?$/,
  /\b(?:create|write|put(?= an? )) (?:an? |the )?(?:new |empty )?(?:file )?(?:called |named )?\W?$/,
  /(?:(?:寫|存|輸出|匯出|合併)[到入進成為至]|[把將].{1,40}[寫存]在|建立)[^。，；：\n的]{0,8}$/,
);
const IS_ONLY_READ = /^\W?\s*(?:[裡中]?的|in order|into order)/;
const MAY_NOT_BE_OWED = /\b(?:if|unless|then (?:delete|remove)|temporary)\b|如果|刪/i;

/** The files that a request plainly asks to have written: at most one for each sentence. */
export function filesAskedFor(request: string): string[] {
  const names = namesAt(request);
  let end = 0;
  return ordersIn(ownWordsIn(request))
    .split(SENTENCE_END)
    .flatMap((sentence) => {
      const from = end;
      end += sentence.length;
      if (MAY_NOT_BE_OWED.test(sentence)) return [];
      const asked = names.find(({ text, start }) => {
        const at = start - from;
        if (sentence[at] !== "§" || !/^[\w~/.-]+\.\w+$/.test(text)) return false;
        return (
          WRITES_TO.test(sentence.slice(Math.max(0, at - 80), at)) &&
          !IS_ONLY_READ.test(sentence.slice(at + text.length))
        );
      });
      return asked?.text ?? [];
    });
}
