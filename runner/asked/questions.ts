import { LONGEST_READ } from "./orders.ts";

const ASKS_HOW = /^\s*(?:how|what|why|explain)\b|怎[麼么]|如何|為什麼|是什麼/i;
const ASKS_OF_THE_PAST =
  /^\s*(?:(?:did|have) you\b|(?:did|has|was|is) [^\n]*\?\s*$)|有沒有(?:幫我|設|記|存)|[了過][嗎沒][?？]?$|ましたか/i;

export const asksHow = (words: string) => ASKS_HOW.test(words.slice(0, LONGEST_READ));

/** Whether it asks what has been done, so that earlier turns' deeds are a true answer. */
export const asksOfThePast = (words: string) => ASKS_OF_THE_PAST.test(words.slice(0, LONGEST_READ));
