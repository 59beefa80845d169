/** What code can tell of a request from the owner's own words. It errs towards telling nothing. */
import { type Mention, pathsIn, unstuck } from "../core/mentions.ts";

export const LONGEST_READ = 4000;

const ASKS_TO_WRITE =
  /\b(?:write|save|create|export|put)\b[^.,;:\n]{0,60}$|(?:寫|存|輸出|匯出|建立|合併)[^。，；：\n]{0,12}$/i;
const MAY_NOT_BE_OWED = /\b(?:if|unless|not|never|then (?:delete|remove)|temporary)\b|n['’]t\b|如果|不要|別|刪/i;
const NAMES_FILES = /\b(?:files?|folders?|director(?:y|ies))\b|\w\/(?:\s|$)|檔案|資料夾|目錄|ファイル/i;
const ASKS_HOW = /^\s*(?:how|what|why|explain)\b|怎麼|如何|為什麼|是什麼/i;
const ASKS_OF_THE_PAST =
  /^\s*(?:(?:did|have) you\b|(?:did|has|was|is) [^\n]*\?\s*$)|有沒有(?:幫我|設|記|存)|[了過][嗎沒][?？]?$|ましたか/i;

/** Whether anything changes is left to a condition, or is what a Chinese question asks. */
const IS_OPEN = /\b(?:if|unless|whether)\b|如果|的話|若|^(?!.*(?:幫|請))[^\n]*[嗎呢？]\s*$/i;
/** A clause that forbids, or tells of what has happened. */
const IS_NO_ORDER = /\b(?:not|never)\b|n['’]t\b|不要|不用|不必|別[把刪改動再]|[了過的][，。；]?\s*$/i;

/** An English verb is an order only at the start of a clause. */
const order = (english: string, chinese: string) =>
  new RegExp(`(?:^|[.!,;:] |\\n|\\b(?:please|you|and|then) )(?:${english})\\b|${chinese}`, "i");

const CHANGES = {
  /** Of whole files and folders. */
  move: order(
    "rename|move|copy|delete|remove|merge|back up|(?:un)?zip",
    "改名|重新命名|檔名[^。，]{0,12}[加改]|[移搬][到進]|複製|備份|刪[除掉]|合併|壓縮",
  ),
  /** Of what a file holds. */
  edit: order("change|set|edit|replace|fix|correct|remove|update(?! me)", "[修更]改|[改換]成|改為|修[正好]|移除|去掉"),
  append: order("append|add(?! (?:them )?up)", "[加補](?:[入到進]|上?一[行筆項])"),
  create: order(
    "(?:create|make|write|save|put)\\b[^.\\n]{0,40}\\b(?:files?|folders?)",
    "(?:建立|新增)[^。，]{0,20}(?:檔案|資料夾)|\\.\\w+ ?[裡中]?寫",
  ),
};

export type Change = keyof typeof CHANGES;

export const namesFiles = (text: string) => NAMES_FILES.test(text) || pathsIn(text).length > 0;

export const asksHow = (words: string) => ASKS_HOW.test(words.slice(0, LONGEST_READ));

/** Whether it asks what has been done, so that earlier turns' deeds are a true answer. */
export const asksOfThePast = (words: string) => ASKS_OF_THE_PAST.test(words.slice(0, LONGEST_READ));

/** The kinds of change to files that a request orders. */
export function changesAskedFor(request: string): Change[] {
  const whole = request.slice(0, LONGEST_READ);
  if (!namesFiles(whole) || asksHow(whole) || asksOfThePast(whole) || IS_OPEN.test(whole)) return [];
  const words = whole
    .split(/(?<=[,.;!]\s|[，。；\n])/)
    .filter((clause) => !IS_NO_ORDER.test(clause))
    .join("");
  const isOrdered = (kind: Change) =>
    CHANGES[kind].test(words) || (kind === "create" && filesAskedFor(words).length > 0);
  return (["move", "edit", "append", "create"] as const).filter(isOrdered);
}

/** A request cut where the owner's own words put its parts in order. */
export const partsOf = (request: string) =>
  request
    .slice(0, LONGEST_READ)
    .split(/(?:[,;.]\s+(?:and )?|\sand )(?:then|finally|after that),? |[，。；](?:再|然後|接著|最後)/i)
    .map((part) => part.replace(/^(?:first,? |先)/i, ""));

/** The files that a request plainly asks to have written. */
export function filesAskedFor(request: string): string[] {
  const sentences = request.slice(0, LONGEST_READ).split(/(?<=[.!?]\s|[。\n])/);
  return sentences.flatMap((sentence) => {
    if (MAY_NOT_BE_OWED.test(sentence)) return [];
    const isAsked = ({ text, start }: Mention) =>
      ASKS_TO_WRITE.test(sentence.slice(Math.max(0, start - 80), start)) && /^[\w~/.-]+\.\w+$/.test(text);
    return pathsIn(sentence).map(unstuck).find(isAsked)?.text ?? [];
  });
}
