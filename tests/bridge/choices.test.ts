import { expect, test } from "vitest";
import { Choices } from "../../bridge/choices.ts";
import { testCore } from "../fakes/core.ts";

test("a label typed twice does not fall through to an older message, whose button still works", () => {
  const choices = new Choices(testCore());
  const chat = "telegram:1";
  const [[old]] = ["old", "new"].map((value) =>
    choices.offer({ chat, kind: "question", text: "Draft", choices: [{ label: "Send", action: "mail", value }] }),
  );
  expect(choices.typed(chat, "Send")?.value).toBe("new");
  expect(choices.typed(chat, "Send")).toBeUndefined();
  expect(choices.tap(old.id)?.value).toBe("old");
});
