import { expect, test } from "vitest";
import { Transcripts } from "../../runner/transcripts.ts";
import { testCore } from "../fakes/core.ts";

test("an entry that was read and then rolled back is not seen in place of the next one", () => {
  const core = testCore();
  const transcripts = new Transcripts(core);
  const say = (content: string) => transcripts.append("chat:a", [{ message: { role: "user", content } }]);
  const inView = () => transcripts.entries("chat:a").map(({ message }) => message.content);
  say("first");
  const doomed = () => {
    say("lost");
    throw new Error(`The disk is full, after ${inView()}`);
  };
  expect(() => core.db.transaction(doomed)).toThrow("first,lost");
  expect(inView()).toEqual(["first"]);
  say("second");
  expect(inView()).toEqual(["first", "second"]);
});
