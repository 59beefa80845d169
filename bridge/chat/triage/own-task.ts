import { namesIn } from "../../../core/mentions.ts";

/** Words that tie a message to work already under way. */
const FOLLOWS_ON =
  /\b(?:also|too|as well|instead|rather|then|afterwards?|only|except|skip|don['’]t|do not|it|them|those|these|ones)\b|^\s*(?:and|but|no|actually)\b|也|順便|另外|還要|再|改[成用]|只|不[要用]|別|它|這些|那些|[完好]後|ついでに|代わりに|だけ|ないで/i;

/** How a request of its own opens, or an errand that is never part of a job. */
const OPENS_A_TASK =
  /^\s*(?:please |can you |could you )?(?:remind|remember|set|draft|email|translate|tell|find|search|look up|check|summari[sz]e|recommend|write|book|open|show)\b|^\s*(?:請|幫我|把|講|推薦|查|找|翻譯|記住|寫)|提醒我|叫我|リマインド|教えて|調べて/i;

/**
 * Whether a message reads as a task of its own: it opens like one or names files that the job does not, and nothing
 * ties it to the job. Small models call most such messages additions, and a wrong "add" is the costly error.
 */
export function readsAsOwnTask(text: string, goal: string): boolean {
  const words = text.slice(0, 1000);
  const names = namesIn(words);
  if (FOLLOWS_ON.test(words) || names.some((name) => goal.includes(name))) return false;
  return names.length > 0 || OPENS_A_TASK.test(words);
}
