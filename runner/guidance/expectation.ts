import type { Core } from "../../core/core.ts";
import { pathsIn } from "../../core/mentions.ts";
import type { Expected } from "../../providers/model.ts";
import { changesAskedFor } from "../asked/changes.ts";
import { REMEMBERED, REMINDERS } from "../prompts.ts";
import type { CallRecord } from "../runner.ts";
import type { Entry } from "../transcripts.ts";
import { changeDue } from "./change-due.ts";
import { FORBIDS_LOOKING } from "./looks.ts";
import { namedIn, unread } from "./named.ts";
import { ANY_WORK, LOOKING } from "./tools.ts";

/** Held to a reminder whose time was not given, a model would invent one. */
const ASKED_BY_NAME: [RegExp, string][] = [
  [/^(?:please )?remind me (?=.*(?:\d|\b(?:minutes?|hours?|noon)\b))[^?]*$/i, "set_timer"],
  [/^(?=.*[\d一二兩三四五六七八九十半] ?[點分個小:])[^?？不別謝停消沒]{0,20}提醒我[^?？]*$/, "set_timer"],
  [/^(?:please )?remember (?:that|my)\b[^?]*$|^請?(?:幫我)?記住[^?？]*$/i, "remember"],
];
/** A yes-or-no question is as likely to be about this computer: "Is nginx up?" */
const SHORT_QUESTION = /^(?!(?:is|are|did|does|has|how (?:big|large|full)) )[^\n]{1,200}[?？]$/i;
/** A question with any of these may be about the owner, their computer or the present, or may ask for something. */
const MAY_NEED_TOOLS =
  /\b(?:I|me|my|our|you|this|these|here|there|files?|folders?|disk|memory|space|running|installed|computer|today|tomorrow|now|latest|current|news|weather|price)\b|https?:|[我你這幫請]|檔案|資料夾|硬碟|電腦|今天|明天|現在|最新|新聞|天氣|價|私|この|今日|ファイル/i;

/**
 * What the next reply should call, where code can tell from the request and the `calls` made for it. Left alone, weak
 * models talk about work instead of doing it, stop halfway, and reach for a tool to name a capital city.
 */
export function expectedTools(
  core: Core,
  request: Entry,
  words: string,
  calls: readonly CallRecord[],
): Expected | undefined {
  const isStep = request.mark === "pinned";
  if (calls.length === 0 && !isStep) {
    const asked = ASKED_BY_NAME.find(([pattern]) => pattern.test(words))?.[1];
    if (asked) return { tools: [asked], reminder: /[一-鿿]/.test(words) ? REMINDERS.inChinese : undefined };
    const isKnown = request.message.content.includes(REMEMBERED) || !MAY_NEED_TOOLS.test(words);
    if (isKnown && SHORT_QUESTION.test(words) && pathsIn(words).length === 0)
      return { tools: [], reminder: REMINDERS.noTool };
  }
  // After a refusal or a look that failed, pressing on could only get round the one or make up the other.
  if (calls.some(({ outcome, effectful }) => outcome === "unknown" || (outcome === "failed" && !effectful)))
    return undefined;

  const due = changesAskedFor(words).length > 0 ? changeDue(core, words, calls) : lookDue(core, words, calls);
  return due ?? (isStep && calls.length === 0 ? ANY_WORK : undefined);
}

/** The files that the owner named are each looked at first, in at most a call apiece. */
function lookDue(core: Core, words: string, calls: readonly CallRecord[]): Expected | undefined {
  const { files } = namedIn(core, words);
  const paths = unread(files, calls);
  if (FORBIDS_LOOKING.test(words) || paths.length === 0 || calls.length >= files.length) return undefined;
  return { tools: [...LOOKING, "send_file"], paths: { read_file: paths, send_file: paths } };
}
