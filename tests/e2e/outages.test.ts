import { expect, test } from "vitest";
import { DAY_MS } from "../../core/time.ts";
import { startLineWorld } from "../fakes/line-world.ts";
import { gate, pass } from "../fakes/script.ts";
import { startWorld, until } from "../fakes/world.ts";

test("a LINE answer goes out though the clock was set back while it was written", async () => {
  const { line, model, clock } = await startLineWorld();
  const answer = gate("Here it is.");
  model.script(answer.handler);
  await line.say("what is it?");
  await answer.reached;
  clock.jump(-DAY_MS);
  answer.open();
  expect((await line.next("Here it is.")).via).toBe("reply");
});

test("a guest is not shut out by the clock being set back", async () => {
  const { telegram, clock } = await startWorld({ env: { TELEGRAM_GUESTS: "2002" } });
  for (let count = 1; count <= 11; count++) {
    if (count === 11) clock.jump(-DAY_MS);
    telegram.say("hello", { from: 2002 });
    expect((await telegram.next()).text).toBe("ok");
  }
});

test("LINE's server errors are reported once they have gone on, and only once", async () => {
  const { line, clock, printed } = await startLineWorld();
  const mend = line.fail("/message/reply", { status: 502, message: "Bad Gateway" }, Number.POSITIVE_INFINITY);
  const tries = () => line.callsTo("/message/reply").length;
  const reports = () => printed.filter((text) => text.includes("LINE cannot be reached"));
  await line.say("hello");
  // The reply token lasts a minute, so the clock stands still until the answer is on its way.
  await until(() => tries() >= 2);
  await pass(clock, 1000, () => tries() >= 6 && reports().length > 0);
  mend();
  expect(reports()).toHaveLength(1);
});
