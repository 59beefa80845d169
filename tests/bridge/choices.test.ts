import { expect, test } from "vitest";
import { Choices } from "../../bridge/choices.ts";
import type { Notice } from "../../core/notice.ts";
import { testCore } from "../fakes/core.ts";

function chatOn(chat: string) {
  const choices = new Choices(testCore());
  return {
    /** Each choice's value is `name` and its label. */
    offer(name: string, labels: string[], kind: Notice["kind"] = "question") {
      const offered = labels.map((label) => ({ label, action: "act", value: `${name} ${label}`, words: ["yes"] }));
      choices.offer({ chat, kind, text: name, choices: offered.map((one, at) => (at ? { ...one, words: [] } : one)) });
    },
    type: (text: string, where = {}) => choices.typed(chat, text, where)?.value,
  };
}

test.each([
  [["C", "C++", "C#"], "c++", "q C++"],
  [["1.5", "15"], "1.5", "q 1.5"],
  [["Allow", "Deny"], "Yes!", "q Allow"],
  [["Allow", "Deny"], "yes?", undefined],
  [["Allow", "Deny"], "2", "q Deny"],
  [["Allow", "Deny"], "-1", undefined],
  [["2", "5", "10"], "3", undefined],
  [["2", "5", "10"], "2", "q 2"],
])("among %j, typing %s in a terminal is %s", (labels, text, chosen) => {
  const { offer, type } = chatOn("terminal:chat");
  offer("q", labels);
  expect(type(text)).toBe(chosen);
});

test("a number chooses nothing where the buttons show none", () => {
  const { offer, type } = chatOn("telegram:1");
  offer("q", ["Once", "Always"]);
  expect(type("2")).toBeUndefined();
});

test("an older question's label counts only when it can mean nothing else", () => {
  const { offer, type } = chatOn("telegram:1");
  offer("first", ["Send"]);
  offer("chat", [], "answer");
  expect(type("yes")).toBeUndefined();
  expect(type("send", { latestOnly: true })).toBeUndefined();
  offer("second", ["Send"]);
  expect(type("send", { isReply: true })).toBeUndefined();
  offer("chat", [], "answer");
  expect(type("send")).toBeUndefined();
  offer("third", ["Post"]);
  offer("chat", [], "answer");
  expect(type("post")).toBe("third Post");
});

test("a command's menu takes no later message for a choice", () => {
  const { offer, type } = chatOn("telegram:1");
  offer("stop", ["write me a poem", "Receipts"], "answer");
  offer("chat", [], "answer");
  expect(type("write me a poem")).toBeUndefined();
});
