import { randomUUID } from "node:crypto";
import type { ModelReply } from "../providers/model.ts";
import { marked } from "./grounding/ground.ts";
import { NOTES, sendBack } from "./prompts.ts";
import type { Entry, Progress } from "./transcripts.ts";
import type { Run, Workshop } from "./workshop.ts";

const MOST_CALLS_A_ROUND = 16;

const user = (content: string): Entry => ({ message: { role: "user", content } });

/** What a model's reply adds to the transcript, and where that leaves the run: a round, a second try or the answer. */
export function weighReply(shop: Workshop, run: Run, reply: ModelReply, progress: Progress): [Entry[], Progress] {
  const { message, finish } = reply;
  const isFirst = (why: string) => !progress.sentBack.includes(why);
  const again = (why: string): Progress => ({ ...progress, sentBack: [...progress.sentBack, why] });

  if (message.calls?.length) {
    const whole = finish === "stop" ? message.calls : message.calls.slice(0, -1);
    if (whole.length > 0) {
      // The same call twice in one reply is a stutter, and would repeat its effect.
      const distinct = new Map(whole.map((call) => [`${call.name} ${call.arguments}`, call]));
      const calls = [...distinct.values()].slice(0, MOST_CALLS_A_ROUND);
      const kept = calls.length === message.calls.length ? message : { ...message, calls, native: undefined };
      return [[{ message: kept }], { ...progress, firstPart: undefined, openRound: randomUUID() }];
    }
    return isFirst("cut-call") ? [[user(NOTES.cutOff)], again("cut-call")] : [[], { ...progress, ended: "looping" }];
  }
  if (finish === "repeating" && isFirst("repeating")) return [[], again("repeating")];

  const text = (progress.firstPart ?? "") + message.content;
  if (finish === "length" && isFirst("length")) {
    return [[{ message }, user(NOTES.goOn)], { ...again("length"), firstPart: text }];
  }

  const isWork = progress.rounds > 0 || run.priority === "job";
  const found = run.priority === "guest" ? [] : shop.grounding.misses(text, run.scope, isWork);
  // With a background call still to be heard from, a promise to report back is true.
  const isWaiting = found.length > 0 && shop.journal.unheard(run.transcript).length > 0;
  const untrue = found.filter(({ kind }) => kind !== "promise" || !isWaiting);
  // A job sees to its own missing files, once all its steps have ended.
  const endsWork = run.foreground && progress.rounds > 0 && shop.journal.unheard(run.transcript).length === 0;
  const misses = untrue.length === 0 && endsWork ? shop.grounding.shortfalls(text, run.scope) : untrue;
  // A promise is nudged apart from a false statement: the answer that follows it still gets its own second try.
  const why = misses.every(({ kind }) => kind === "promise") ? "promise" : "ungrounded";
  const advice = sendBack(misses);
  if (advice && isFirst(why)) return [[{ message }, user(advice)], { ...again(why), firstPart: undefined }];
  const whole = finish === "length" ? `${text}…` : text;
  const ungrounded = [...new Set(misses.map((miss) => miss.text))];
  return [
    [{ message }],
    { ...progress, answer: { kind: "answered", text: marked(whole, misses, run.scope), ungrounded } },
  ];
}
