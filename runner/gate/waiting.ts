import { randomBytes } from "node:crypto";
import type { Action, Notify } from "../../core/notice.ts";
import { safetyLines } from "../../core/wording/safety.ts";
import type { Scope } from "../scope.ts";
import { ANSWERS, type Answer, type Grants } from "./grants.ts";
import { type Asking, approvalQuestion } from "./questions.ts";

export const WAITING_ACTION = "grant";

/** Questions that a running command waits on. They end with it, so a late tap grants nothing. */
export class WaitingQuestions {
  readonly #open = new Map<string, (answer: Answer) => void>();

  constructor(
    private readonly grants: Grants,
    private readonly notify: Notify,
  ) {}

  /** Undefined when `signal` aborts first. A `once` is not stored: it is the waiting command's alone. */
  ask(asking: Omit<Asking, "occasion">, scope: Scope, signal: AbortSignal): Promise<Answer | undefined> {
    if (signal.aborted) return Promise.resolve(undefined);
    const id = randomBytes(6).toString("hex");
    const { text, options } = approvalQuestion({ ...asking, occasion: "waiting" }, scope.lang);
    return new Promise((resolve) => {
      const withdraw = () => {
        this.#open.delete(id);
        resolve(undefined);
      };
      signal.addEventListener("abort", withdraw, { once: true });
      this.#open.set(id, (answer) => {
        if (answer !== "once") this.grants.record(asking.needs, answer, scope.work, asking.call);
        resolve(answer);
        withdraw();
      });
      const choices = options.map((option) => ({ ...option, action: WAITING_ACTION, value: `${id} ${option.value}` }));
      this.notify({ chat: scope.chat, kind: "question", text, choices });
    });
  }

  readonly action: Action = (value) => {
    const [id = "", typed] = value.split(" ");
    const [take, answer] = [this.#open.get(id), ANSWERS.find((each) => each === typed)];
    if (!take || !answer) return safetyLines.stale;
    take(answer);
    return answer === "no" ? safetyLines.refused : safetyLines.allowed;
  };
}
