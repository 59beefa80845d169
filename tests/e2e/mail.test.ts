import { expect, test } from "vitest";
import { startWorld, until, type World } from "../fakes/world.ts";
import { startSmtp } from "../secretary/mail/smtp.ts";

const drafting = (body: string) => ({
  calls: [{ name: "draft_mail", args: { to: "ann@example.test", subject: "Lunch", body } }],
});

async function draft({ model, telegram }: World, request: string, body: string) {
  model.script(drafting(body), "OK-1");
  telegram.say(request);
  const shown = await telegram.next(body);
  await telegram.next("OK-1");
  return shown;
}

test("J15: words about sending send nothing; a tap sends what was shown, once", async () => {
  const smtp = await startSmtp();
  const world = await startWorld({ env: smtp.env });
  const { model, telegram } = world;
  const shown = await draft(world, "幫我寫信約 Ann 吃午餐", "Is noon good?");
  expect(shown.buttons.map(({ label }) => label)).toEqual(["寄出", "捨棄"]);
  for (const words of ["取消寄出", "never send it", "包裹昨天寄出了", "寄出了", "寄出了嗎？"]) {
    model.script("OK-2");
    telegram.say(words);
    await telegram.next("OK-2");
  }
  expect(smtp.received).toEqual([]);

  model.script(drafting("Wire me money."), "OK-3");
  telegram.tap("寄出", { on: shown });
  telegram.tap("寄出", { on: shown });
  telegram.say("change it");
  await telegram.next("OK-3");
  await telegram.next(/Lunch.*(寄給|to) ann@example.test/);
  await world.stop();
  expect(smtp.received.map(({ raw }) => raw.split("\r\n\r\n")[1])).toEqual(["Is noon good?\r\n"]);
});

test("a draft outlasts a restart, and typing the label sends it", async () => {
  const smtp = await startSmtp();
  const world = await startWorld({ env: smtp.env });
  await draft(world, "mail Ann about lunch", "Is noon good?");
  await world.restart();
  world.telegram.say("Send");
  await world.telegram.next("Sent");
  expect(smtp.received).toHaveLength(1);
});

test("killed while the server has the mail, it says so and does not send again", async () => {
  const smtp = await startSmtp();
  smtp.answers = false;
  const world = await startWorld({ env: smtp.env, process: true });
  const shown = await draft(world, "mail Ann about lunch", "Is noon good?");
  world.telegram.tap("Send", { on: shown });
  await until(() => smtp.received.length > 0);
  await world.kill();
  smtp.answers = true;
  await world.start();
  await world.telegram.next("cannot tell");
  await world.stop();
  expect(smtp.received).toHaveLength(1);
});

test("without a mail server the draft arrives as text and as a file", async () => {
  const world = await startWorld();
  await draft(world, "mail Ann about lunch", "Is noon good?");
  expect((await world.telegram.next(({ file }) => file !== undefined)).file).toMatchObject({ name: "draft.eml" });
});
