import { anyOf } from "../../core/text.ts";
import { namesFiles } from "../asked/changes.ts";

export type Claim = "timer" | "memory" | "mail" | "change" | "promise";

/** Sentences in which the model says that it did something which only a receipt from code can show. */
const DEEDS: [Claim, RegExp][] = [
  [
    "timer",
    anyOf(
      /\bI(?:['’]ve| have)?(?: just| now)? (?:set|scheduled|created|added)(?: up)? (?:an?|the|your) (?:\S+ ){0,2}(?:reminder|timer|alarm)/,
      /^\W*(?:(?:ok|okay|done|sure)\W+)?(?:an? |the |your )?(?:reminder|timer|alarm) (?:has been |is now |is )?(?:set|scheduled|created)\b/,
      /\bI(?:['’]ll| will) remind you\b/,
      /已經?(?:為你|為您|幫你|幫您)?(?:設定|設置|建立|安排|設好)(?!的).{0,24}(?:提醒|鬧鐘|計時)|(?:提醒|鬧鐘)已經?設|我會.{0,16}提醒[你您]/,
      /(?:リマインダー|タイマー|アラーム)を(?:設定|セット)しました/,
    ),
  ],
  [
    "memory",
    anyOf(
      /\bI(?:['’]ve| have)? (?:saved|stored|added) .{0,40}\b(?:to|in) (?:my )?memory|^\W*saved (?:to|in) memory/,
      /已經?(?:存|寫|加)(?:入|進|到)記憶|(?:メモリ|記憶)に保存しました/,
    ),
  ],
  [
    "mail",
    anyOf(
      /\bI(?:['’]ve| have)?(?: just| now)? (?:e-?mailed\b|sent (?:an?|the|your|that) e-?mail|sent the mail)/,
      /^\W*(?:the |your )?e-?mail (?:has been |is now )?sent\b/,
      /(?:我已經?|已經?(?:幫|為)[你您])(?:寄出|發送|送出|寄).{0,12}(?:信|郵件)|^(?:郵件|信件?)已經?(?:寄出|發送|送出)|メールを送(?:信し|り)ました/,
    ),
  ],
];

const CHANGED =
  "created|saved|wrote|written|updated|edited|changed|fixed|replaced|added|appended|renamed|moved|copied|deleted|removed|sorted|merged";
const CHANGE = anyOf(
  new RegExp(
    `\\b(?:I(?:['’]ve| have)?|ha(?:s|ve)(?: now| all)? been)(?: just| now| also| successfully)? (?:${CHANGED})\\b`,
  ),
  /\bI(?:['’]ve| have)? made (?:the|that|these|those) (?:\w+ )?(?:change|edit|update)/,
  /已經?(?:成功)?(?:[幫為][你您])?(?:[將把].{0,60})?(?:寫[入到進成]|儲?存[到在成為入]|建立|[修更][改新正]|改[成為名]|加[入到]|[移搬][到動至]|複製|刪除|重新命名|合併)/,
);

const PROMISE = anyOf(
  /\b(?:I(?:['’]ll| will| am going to|['’]m going to)|let me|let['’]s)(?: now| first| then)? (?:check|look|read|run|start|search|create|write|open|list|calculate|use|proceed|do (?:that|this|it)|get (?:back|started|right)|report back|take a look)\b/,
  /^\W*(?:on it|working on it|one moment|please wait|hold on)\b/,
  /(?:我|讓我)(?:現在|馬上|這就|先|來|去|將)+(?:幫[你您])?(?:查|看|讀|處理|執行|檢查|建立|寫)|請稍[等候]|稍後回報|少々お待ち|これから.{0,20}します/,
);
const NOT_A_STATEMENT = anyOf(
  /[?？]\s*$|\b(?:if|once|when|unless|not|never|cannot|couldn't|can't)\b|如果|沒有|無法|尚未/,
  /\b(?:from now on|in (?:the )?future|next time|going forward|(?:tell|give|send) me)\b|let['’]s[^:]*: \S|以後|下次|告訴我/,
);
const LONGEST_PROMISE = 400;
const CONDITION = /\b(?:if|(?:tell|give|send) me|let me know|once you)\b|如果|只要|的話|告訴我/i;
const DENIAL = /\b(?:no|nothing|none|already)\b|沒有/i;
const NOT_NEEDED = anyOf(
  /\b(?:(?:is|are|was|were|it['’]s) already|already (?:is|has|have|says|exists|contains|holds)|nothing to \w+|no need)\b/,
  /\b(?:no (?:changes?|edits?) (?:is |are |was |were )?(?:needed|necessary)|(?:are|were|has|found) no (?!such\b)\S)/,
  /已經?[是有]|[本原][來本]就|不需要|無需|沒有(?:任何|重複|需要|符合)/,
);
const QUOTED = /^ {0,3}>.*|"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」/gm;

/** The text with its quotations blanked out where they stand: a draft or a translation claims nothing. */
export const ownWordsOf = (text: string) => text.replace(QUOTED, (quotation) => "_".repeat(quotation.length));

export function claimIn(sentence: string): Claim | undefined {
  if (/[?？]$/.test(sentence)) return undefined;
  const says = (pattern: RegExp) => {
    const at = sentence.search(pattern);
    return at >= 0 && !CONDITION.test(sentence.slice(0, at));
  };
  const deed = DEEDS.find(([, pattern]) => says(pattern))?.[0];
  return deed ?? (says(CHANGE) && !DENIAL.test(sentence) && namesFiles(sentence) ? "change" : undefined);
}

/** Whether an answer says that things were as the owner wants them: nothing to delete, or the value already set. */
export const saysNoChangeIsNeeded = (answer: string) => NOT_NEEDED.test(answer);

/** Whether a reply ends by saying that work is coming. With no tool call beside it, none is. */
export function endsInPromise(text: string, lastSentence: string): boolean {
  return text.length <= LONGEST_PROMISE && PROMISE.test(lastSentence) && !NOT_A_STATEMENT.test(lastSentence);
}
