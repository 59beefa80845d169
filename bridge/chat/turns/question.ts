// A waiting turn's question in the chat. A button's value is the turn, the question and the option's place.
import type { Notice } from "../../../core/notice.ts";
import type { Chosen } from "../../choices.ts";
import type { Turn, TurnQuestion } from "./store.ts";

export const ANSWER_ACTION = "answer-turn";

export const buttonFor = (turn: number, { id }: TurnQuestion, option: number): Chosen => ({
  action: ANSWER_ACTION,
  value: `${turn}:${id}:${option}`,
});

export function questionNotice({ id, scope }: Turn, question: TurnQuestion): Notice {
  const choices = question.options.map(({ label, words }, at) => ({ label, words, ...buttonFor(id, question, at) }));
  return { chat: scope.chat, kind: "question", text: question.text, choices };
}
