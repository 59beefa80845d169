/** Reads from the words around a path whether the text says that it is there. */
import type { Mention } from "../../core/mentions.ts";
import { anyOf } from "../../core/text.ts";

/** Words further from a path than this are not about it. */
const NEAR = 200;
const LIST_GLUE = /^[\s`*"',、]{0,8}(?:and|n?or|[和或與及と])?[\s`*"']{0,8}$/;
const CLAUSE_END = /[,;，；]|\b(?:but|and|so)\b/i;

const DOUBTS = anyOf(
  /\b(?:not|no|nothing|never|cannot|unable|missing|absent|failed|neither|nor|would|could|should|might|if)\b|n['’]t\b/,
  /\b(?:for example|such as|named like|instead of|(?:I|you) can (?:also )?(?:create|make|save|write|add|put|name))\b/,
  /[找看]不到|不存在|沒(?:有|找到|看到)|無法|未(?:能|找到)|可以(?:幫|為)[你您]|尚未|失敗|如果|例如|建議|ません|例えば/,
);
const NO_TROUBLE = /\b(?:with )?no (?:errors?|problems?|issues?)\b/gi;
/** "I saved the missing rows in a.csv, shall I open it?" states that a.csv exists, for all its doubtful words. */
const MADE = anyOf(
  /^\W*(?:I(?:['’]ve| have)? )?(?:also )?(?:saved|wrote|written|created|exported|generated)\b(?!.*\b(?:no|not|nothing|instead)\b)/,
  /已經?(?:[將把]|儲?存[到在成為入]|寫[入到進成]|建立|產生|匯出)/,
);

const TAKES_AWAY = /\b(?:deleted|removed|renamed|moved)\b|刪除|刪掉|移除/i;
/** After a verb that takes something away, these lead to something that is still there. */
const LEADS_ON =
  /\b(?:to|as|into|in|from|at|kept|left|saved|wrote|created|made)\b|\band\b.*\b(?:is|are)\b|→|->|[到為成至存寫在]|保留|建立/i;
const WAS_TAKEN_AWAY = anyOf(
  /^[\s`*"'(]*(?:(?:has|have|was|were|is|are|been|now) )*(?:deleted|removed|renamed|moved|gone)\b/,
  /^[\s`*"'」]*(?:[已經被都]*(?:刪[除掉]|移[除到至]|改名|重新命名)|[をは](?:削除|移動))/,
);

/**
 * For each of a sentence's paths, whether it is presented as existing, rather than as missing, taken away or still to
 * be made. The paths of a list share the words around it, and `leadIn` is the line that a bulleted one hangs from.
 */
export function presentedAsExisting(sentence: string, paths: readonly Mention[], leadIn: string): boolean[] {
  const isQuestion = /[?？]$/.test(sentence);
  const wordsAfter = (end: number) => sentence.slice(end, end + NEAR);
  return listsIn(sentence, paths).flatMap((list) => {
    const [{ text, start }] = list;
    const stuck = /^[^ -~]*/.exec(text)?.[0] ?? "";
    const before = `${start < NEAR ? leadIn.slice(-NEAR) : ""} ${sentence.slice(Math.max(start - NEAR, 0), start)}${stuck}`;
    const exists = saysItExists(before, wordsAfter(list.at(-1)?.end ?? start), isQuestion);
    const moves = TAKES_AWAY.test(before);
    return list.map(({ end }) => exists && !(moves && /^[\s`*"']*(?:to |→|->)/.test(wordsAfter(end))));
  });
}

function saysItExists(before: string, after: string, isQuestion: boolean): boolean {
  const [, ...sinceTakingAway] = before.split(TAKES_AWAY);
  const isTakenAway = sinceTakingAway.length > 0 && !LEADS_ON.test(sinceTakingAway.at(-1) ?? "");
  if ((isTakenAway && !/^[\s`*"']*[中裡內]/.test(after)) || WAS_TAKEN_AWAY.test(after)) return false;
  const [opening = "", closing = ""] = [before.split(CLAUSE_END).at(-1), after.split(CLAUSE_END)[0]];
  return MADE.test(opening) || !(isQuestion || DOUBTS.test(`${opening} ${closing}`.replace(NO_TROUBLE, "")));
}

function listsIn(sentence: string, paths: readonly Mention[]): [Mention, ...Mention[]][] {
  const lists: [Mention, ...Mention[]][] = [];
  for (const path of paths) {
    const list = lists.at(-1);
    if (list && LIST_GLUE.test(sentence.slice(list.at(-1)?.end, path.start))) list.push(path);
    else lists.push([path]);
  }
  return lists;
}
