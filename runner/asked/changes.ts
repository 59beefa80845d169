import { pathsIn } from "../../core/mentions.ts";
import { anyOf } from "../../core/text.ts";
import { filesAskedFor } from "./files.ts";
import { LONGEST_READ, ordersIn, ownWordsIn, PASTED } from "./orders.ts";
import { asksHow, asksOfThePast } from "./questions.ts";

const NAMES_FILES = /\b(?:files?|folders?|director(?:y|ies))\b|\w\/(?:\s|$)|檔案|資料夾|目錄|ファイル/i;
const NEXT_PART = /(?:[,;.]\s+(?:and )?|\sand )(?:then|finally|after that),? |[，。；](?:再|然後|接著|最後)/gi;

/** With any of these, whether anything is to change on this computer, now, is not for code to say. */
const IS_OPEN = anyOf(
  // A condition, or second thoughts.
  /\b(?:if|unless|whether|maybe|perhaps|suppose|pretend|dry.run|ask me|check with me|confirm|actually|wait|never ?mind)\b/,
  /如果|的話|的话|若|假[如設]|除非|問我|確認|算了|等等|^(?!.*(?:幫|請))[^\n]*[嗎吗呢？]\s*$/,
  // Another time.
  /\b(?:remind|reminder|timer|alarm|schedule|remember|tomorrow|tonight|later|daily|nightly|weekly|monthly|when|whenever)\b/,
  /\b(?:once|until|before you|after I|from now on|next (?:time|week|month)|(?:every|each|on) (?:\w*day|night|morning|evening|hour|week|month))\b/,
  /\b(?:at \d{1,2}(?::\d\d| ?[ap]m|,)|(?:in|every) (?:an?|\d+|\w+) (?:min|hour|day|week))/,
  /提醒|記住|[明後][天早晚]|今晚|下[週周次]|以後|[等待]一?[下會]|每[天日週周晚月次]|每個?(?:月|小時|星期)|(?:分鐘|小時|天)之?後|[\d一二兩三四五六七八九十] ?點/,
  // Another place: the chat, a message, or a service.
  /\b(?:here|chat|clipboard|calendar|notion|slack|jira|github|drive|dropbox|translate|proofread|summari[sz]e (?:this|the following))\b/,
  /\b(?:draft|write|send|compose|on) (?:\w+ ){0,2}(?:e-?mail|message|reply|letter)\b|\b(?:tell|ask|e-?mail|text) (?!me\b)\w+ (?:to|that)\b/,
  /貼[給上出]|剪貼簿|行事曆|雲端|翻譯|寫一?封?信|回信/,
  // Japanese shares some of the verbs, and puts its "not" after them.
  /[ぁ-ん]/,
);

/** An English verb is an order only at the start of a clause, and not as in "copy of" or "update me". */
const order = (english: string, chinese: string) =>
  new RegExp(
    `(?:^\\s*|[.!,;:] |\\n|\\b(?:please|(?:can|could|would|will) you|and|then) )(?:${english})(?=\\s)(?! (?:of|on|for|me|is|was|sure)\\b)|${chinese}`,
    "i",
  );
/** So is a Chinese verb that is also a noun, unless its object has been put first. */
const leading = (verbs: string) =>
  `(?:(?:^|[，。；：\\n])\\s*[請先再並也]*|幫[我忙]|麻煩你?|然後|接著|最後|並且?|[把將][^，。；\\n]{1,60}|都|全部)(?:${verbs})(?![的過]|時間|日期|[紀記]錄|資料夾[裡中內])`;

/** In these, § stands for a file's name. */
const CHANGES = {
  /** Of whole files and folders. */
  move: order(
    "rename|move|copy|delete|remove|merge|back up|(?:un)?zip|make a (?:copy|backup) of",
    `檔名[^。，]{0,12}[加改]|[移搬][到進]|改名[成為叫]|刪掉(?!的)|(?:複製|備份|合併|壓縮)(?:[到成為]|一份)|${leading("改名|重新命名|複製|備份|刪除|合併|解?壓縮")}`,
  ),
  /** Of what a file holds. */
  edit: order(
    "change|set(?! up| out)|edit|replace|fix|correct|remove|update",
    `[改換]成|改為|修好|去掉|${leading("[修更]改|修正|移除")}`,
  ),
  append: order(
    "append|add(?= (?:an? (?:new )?(?:line|row|entry)\\b|(?:(?! and |up )[^\\n]){1,80} (?:to|at the end of) (?:the \\w+ of )?\\W?(?:§|(?:the|my) (?:\\w+ )?file)))",
    "[加補](?:[入到進](?!的)|上?一[行筆項])",
  ),
  create: order(
    "(?:create|make|write)(?=(?: (?!(?:of|about|for|from|on|the|all|my|what|which|down|out)\\b)\\S+){0,3} (?:file|folder)s?\\b| the (?:file|folder) (?:called|named|§))|" +
      "(?:write|save|put)(?= [^.\\n]{0,40}\\b(?:to|in|into|as) (?:\\w+ ){1,3}(?:file|folder)s?\\b)",
    "(?<!打)開一?個[^。，]{0,20}資料夾|(?:建立|新增|建一?個)(?![的過]|時間|日期)[^。，]{0,20}(?:檔案|資料夾)|(?:新增|建立?)一個 ?§|§ ?[裡中]?寫(?![了的著得過到有])",
  ),
};

export type Change = keyof typeof CHANGES;

export const namesFiles = (text: string) => NAMES_FILES.test(text) || pathsIn(text).length > 0;

/** The kinds of change to files that a request orders, here and now. */
export function changesAskedFor(request: string): Change[] {
  const words = ownWordsIn(request);
  if (asksHow(words) || asksOfThePast(words) || IS_OPEN.test(words)) return [];
  const orders = ordersIn(words);
  if (!/§/.test(words.replace(PASTED, "")) && !NAMES_FILES.test(orders)) return [];
  const isOrdered = (kind: Change) =>
    CHANGES[kind].test(orders) || (kind === "create" && filesAskedFor(request).length > 0);
  return (["move", "edit", "append", "create"] as const).filter(isOrdered);
}

/** Whether the owner has numbered three or more steps. */
export const numbersItsSteps = (request: string) => /^[ \t]*3[.)、]/m.test(request.slice(0, LONGEST_READ));

/** A request cut where the owner's own words put its parts in order. */
export function partsOf(request: string): string[] {
  const cuts = [...ordersIn(ownWordsIn(request)).matchAll(NEXT_PART)];
  return [0, ...cuts.map((cut) => cut.index + cut[0].length)].map((start, at) =>
    request.slice(start, cuts[at]?.index ?? LONGEST_READ).replace(/^(?:first,? |先)/i, ""),
  );
}
