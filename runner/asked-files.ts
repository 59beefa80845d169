import { pathsIn } from "../core/mentions.ts";

const ASKS_TO_WRITE = /\b(?:write|save|create|export)\b[^.,;:\n]{0,40}$|(?:寫|存|輸出|匯出|建立)[^。，；：\n]{0,12}$/i;
const MAY_NOT_BE_OWED = /\b(?:if|unless|not|never|then (?:delete|remove)|temporary)\b|n['’]t\b|如果|不要|別|刪/i;
const STUCK_WORDS = /^[^ -~]+(?=[^.])/;

/** The files that a request plainly asks to have written. */
export function filesAskedFor(goal: string): string[] {
  return goal.split(/(?<=[.!?]\s|[。\n])/).flatMap((sentence) => {
    if (MAY_NOT_BE_OWED.test(sentence)) return [];
    const asked = pathsIn(sentence).flatMap(({ text, start }) => {
      const stuck = STUCK_WORDS.exec(text)?.[0] ?? "";
      const path = text.slice(stuck.length);
      const isAsked = ASKS_TO_WRITE.test(sentence.slice(Math.max(0, start - 60), start) + stuck);
      return isAsked && /^[\w~/.-]+\.\w+$/.test(path) ? path : [];
    });
    return asked.slice(0, 1);
  });
}
