import { expect, test } from "vitest";
import { DAY_MS } from "../../core/time.ts";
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

test("a step's transcript goes, and a chat's is kept for good", async () => {
  const core = testCore();
  const transcripts = new Transcripts(core);
  const ids = ["step:1", "chat:a"];
  for (const id of ids) transcripts.append(id, []);
  const leftAfter = async (days: number) => {
    await core.clock.advance(days * DAY_MS);
    transcripts.forgetStepsBefore(core.clock.now() - 90 * DAY_MS);
    return ids.filter((id) => transcripts.exists(id));
  };
  expect([await leftAfter(89), await leftAfter(300), await leftAfter(4000)]).toEqual([ids, ["chat:a"], ["chat:a"]]);
});
