import { expect, test } from "vitest";
import { Chats } from "../../bridge/chats.ts";
import { Choices } from "../../bridge/choices.ts";
import { DAY_MS } from "../../core/time.ts";
import { testCore } from "../fakes/core.ts";

test("a label typed twice does not fall through to an older message, whose button still works", () => {
  const choices = new Choices(testCore());
  const chat = "telegram:1";
  const [[old]] = ["old", "new"].map((value) =>
    choices.offer({ chat, kind: "question", text: "Draft", choices: [{ label: "Send", action: "mail", value }] }),
  );
  expect(choices.tap(choices.typed(chat, "Send"))?.value).toBe("new");
  expect(choices.typed(chat, "Send")).toBeUndefined();
  expect(choices.tap(old.id)?.value).toBe("old");
});

test("what is kept for chats that no one comes back to does not pile up", () => {
  const core = testCore();
  const [choices, chats] = [new Choices(core), new Chats(core)];
  chats.hear("telegram:1", "早安");
  for (let day = 0; day < 200; day++) {
    const chat = `terminal:ask-${day}`;
    choices.offer({ chat, kind: "result", text: "Stopped", choices: [{ label: "Resume", action: "a", value: "1" }] });
    chats.note(chat, "Stopped");
    core.clock.jump(DAY_MS);
  }
  const count = (table: string) => core.db.all(`SELECT 1 FROM ${table}`).length;
  expect([count("choices"), count("chats"), chats.langOf("telegram:1")]).toEqual([91, 9, "zh"]);
});
