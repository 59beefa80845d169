/** What code can tell of a request from the owner's own words. It errs towards telling nothing. */
import { type Mention, pathsIn, unstuck } from "../core/mentions.ts";

const ASKS_TO_WRITE = /\b(?:write|save|create|export)\b[^.,;:\n]{0,40}$|(?:寫|存|輸出|匯出|建立)[^。，；：\n]{0,12}$/i;
const MAY_NOT_BE_OWED = /\b(?:if|unless|not|never|then (?:delete|remove)|temporary)\b|n['’]t\b|如果|不要|別|刪/i;
const CHANGES =
  /(?:^|[.!,;:] |\n|\b(?:please|you|and|then) )(?:write|save|create|make|export|fix|change|set|update|edit|replace|add|append|rename|move|copy|delete|remove|sort|merge|put)\b|寫[入到進成]|存[到成進]|儲存|建立|[修更]改|改[成為名]|修[正好]|換成|加[入到進上]|[移搬][到進]|複製|刪|重新命名|合併/i;
const NAMES_FILES = /\b(?:files?|folders?|director(?:y|ies))\b|\w\/(?:\s|$)|檔案|資料夾|目錄|ファイル/i;
const ASKS_HOW = /^\s*(?:how|what|why|explain)\b|怎麼|如何|為什麼/i;
const ASKS_OF_THE_PAST =
  /^\s*(?:(?:did|have) you\b|(?:did|has|was|is) [^\n]*\?\s*$)|有沒有(?:幫我|設|記|存)|[了過][嗎沒][?？]?$|ましたか/i;
const LONGEST_READ = 4000;

export const namesFiles = (text: string) => NAMES_FILES.test(text) || pathsIn(text).length > 0;

/** Whether it asks what has been done, so that earlier turns' deeds are a true answer. */
export const asksOfThePast = (words: string) => ASKS_OF_THE_PAST.test(words.slice(0, LONGEST_READ));

export function asksToChangeFiles(request: string): boolean {
  const words = request.slice(0, LONGEST_READ);
  return CHANGES.test(words) && namesFiles(words) && !ASKS_HOW.test(words) && !asksOfThePast(words);
}

/** The files that a request plainly asks to have written. */
export function filesAskedFor(goal: string): string[] {
  return goal
    .slice(0, LONGEST_READ)
    .split(/(?<=[.!?]\s|[。\n])/)
    .flatMap((sentence) => {
      if (MAY_NOT_BE_OWED.test(sentence)) return [];
      const isAsked = ({ text, start }: Mention) =>
        ASKS_TO_WRITE.test(sentence.slice(Math.max(0, start - 60), start)) && /^[\w~/.-]+\.\w+$/.test(text);
      return pathsIn(sentence).map(unstuck).find(isAsked)?.text ?? [];
    });
}
