import fc from "fast-check";
import { expect, test } from "vitest";
import { commandIn, controlIn, standsAlone } from "../../bridge/chat/phrases.ts";

const jobs = (...names: string[]) => names.map((name) => ({ name }));

const PHRASES = {
  status: [
    "在忙什麼",
    "你在忙什麼？",
    "進度",
    "做到哪",
    "做到哪了呢",
    "好了嗎",
    "好了沒",
    "status",
    "Done yet?",
    "what are you working on?",
    "how is it going?",
  ],
  stop: [
    "先停",
    "停",
    "暫停",
    "停止",
    "取消",
    "別做了",
    "算了",
    "算了吧",
    "stop",
    "Please stop!",
    "okay, stop",
    "wait, stop stop!",
    "stop everything",
    "停停停",
    "等等，先停",
    "cancel",
    "止めて",
    "止めてください",
  ],
  none: [
    "取消明天的會議",
    "不要停止",
    "停車場在哪",
    "幫我寫進度報告",
    "stop the nginx service",
    "don't stop",
    "ok",
    "",
    "？",
  ],
};

test.each(Object.entries(PHRASES).flatMap(([control, texts]) => texts.map((text) => [text, control])))(
  "%s is %s",
  (text, control) => {
    expect(controlIn(text, jobs("Receipts"))?.control ?? "none").toBe(control);
  },
);

test("a job's name may go with the phrase", () => {
  expect(controlIn("stop the receipts job", jobs("Photos", "Receipts"))).toEqual({ control: "stop", name: "Receipts" });
  expect(controlIn("整理發票 好了嗎", jobs("整理發票"))).toEqual({ control: "status", name: "整理發票" });
});

test("a command is a slash and one word", () => {
  expect(commandIn("／Stop  the photos")).toEqual({ name: "stop", argument: "the photos" });
  expect(commandIn("/tmp/a.txt 看一下")).toBeUndefined();
});

test("no text or job name makes a phrase test throw", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), fc.string(), (text, name) => {
      expect(() => [controlIn(text + name, jobs(name)), commandIn(text), standsAlone(text)]).not.toThrow();
    }),
    { seed: 1 },
  );
});

test("case, width, punctuation and politeness change no control phrase, and any other word ends it", () => {
  const phrase = fc.constantFrom(
    ...(["status", "stop"] as const).flatMap((as) => PHRASES[as].map((text) => ({ as, text }))),
  );
  const mark = fc.string({ unit: fc.constantFrom(..." .,!。！～…🙏\n"), maxLength: 3 });
  const polite = fc.constantFrom("", "please ", "OK ", "okay ", "sorry ", "請", "麻煩你");
  const wide = (text: string) => text.replace(/[!-~]/g, (sign) => String.fromCharCode(sign.charCodeAt(0) + 0xfee0));
  const form = fc.constantFrom(String, wide, (text: string) => text.toUpperCase());
  fc.assert(
    fc.property(phrase, polite, mark, mark, form, ({ as, text }, start, before, after, typed) => {
      const said = typed(start + before + text + after);
      expect(controlIn(said, [])?.control).toBe(as);
      expect(controlIn(`${said} nginx`, [])).toBeUndefined();
    }),
    { seed: 1, numRuns: 300 },
  );
});
