export type Claim = "timer" | "memory" | "mail" | "promise";

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** Sentences in which the model says that it did something which only a receipt from code can show. */
const DEEDS: [Claim, RegExp][] = [
  [
    "timer",
    anyOf(
      /\bI(?:['’]ve| have)?(?: just| now)? (?:set|scheduled|created|added)(?: up)? (?:an?|the|your) (?:\S+ ){0,2}(?:reminder|timer|alarm)/,
      /^\W*(?:(?:ok|okay|done|sure)\W+)?(?:an? |the |your )?(?:reminder|timer|alarm) (?:has been |is now |is )?(?:set|scheduled|created)\b/,
      /\bI(?:['’]ll| will) remind you\b/,
      /已經?(?:為你|為您|幫你|幫您)?(?:設定|設置|建立|安排|設好).{0,24}(?:提醒|鬧鐘|計時)|(?:提醒|鬧鐘)已經?設|我會.{0,16}提醒[你您]/,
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

const PROMISE = anyOf(
  /\b(?:I(?:['’]ll| will| am going to|['’]m going to)|let me|let['’]s)(?: now| first| then)? (?:check|look|read|run|start|search|create|write|open|list|calculate|use|proceed|do (?:that|this|it)|get (?:back|started|right)|report back|take a look)\b/,
  /^\W*(?:on it|working on it|one moment|please wait|hold on)\b/,
  /(?:我|讓我)(?:現在|馬上|這就|先|來|去|將)+(?:幫[你您])?(?:查|看|讀|處理|執行|檢查|建立|寫)|請稍[等候]|稍後回報|少々お待ち|これから.{0,20}します/,
);
const NOT_A_STATEMENT = /[?？]\s*$|\b(?:if|once|when|unless|not|never|cannot|couldn't|can't)\b|如果|沒有|無法|尚未/i;
const LONGEST_PROMISE = 400;

export function claimIn(sentence: string): Claim | undefined {
  if (/[?？]\s*$|^\W*if\b|^如果/i.test(sentence)) return undefined;
  return DEEDS.find(([, pattern]) => pattern.test(sentence))?.[0];
}

/** Whether a reply ends by saying that work is coming. With no tool call beside it, none is. */
export function endsInPromise(text: string, lastSentence: string): boolean {
  return text.length <= LONGEST_PROMISE && PROMISE.test(lastSentence) && !NOT_A_STATEMENT.test(lastSentence);
}

const DOUBTS = anyOf(
  /\b(?:not|no|never|cannot|unable|missing|failed|neither|nor|would|could|should|might|if|for example|such as)\b|n['’]t\b|\byou can (?:create|save|add|put|name)\b|[?？]\s*$/,
  /找不到|不存在|沒有|無法|未能|尚未|失敗|如果|例如|建議|ありません|ません|例えば/,
);
const CLAUSE_END = /[,;，；]|\b(?:but|and|so)\b/i;

/** Whether the words around a path say that it is there, rather than that it is missing or might be made. */
export function presentsAsExisting(before: string, after: string): boolean {
  if (/[?？]\s*$/.test(after)) return false;
  const clause = `${before.slice(-200).split(CLAUSE_END).at(-1)} ${after.slice(0, 200).split(CLAUSE_END)[0]}`;
  return !DOUBTS.test(clause.replace(/\b(?:with )?no (?:errors?|problems?|issues?)\b/gi, ""));
}
