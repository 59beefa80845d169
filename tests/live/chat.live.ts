import { expect, test } from "vitest";
import { converse, startLive } from "./live.ts";

const NOTES = { "notes.txt": "The plumber comes on Thursday at 10.\n" };

test("a plain question is one message; a question about a file gets an opening line, then the answer", async () => {
  const world = await startLive({ files: NOTES });
  const { messages } = world.telegram;
  const chat = converse(world);
  chat.say("What is the capital of France?");
  await chat.until(() => messages.length > 0);
  expect(messages.map(({ text }) => text)).toEqual([expect.stringContaining("Paris")]);
  expect(world.rows("SELECT 1 FROM model_calls")).toHaveLength(1);

  chat.say("Read notes.txt and tell me when the plumber comes.");
  await chat.until(() => messages.length > 1 && world.isIdle());
  expect(messages.length).toBeGreaterThanOrEqual(3);
  expect(messages.at(-1).text).toContain("Thursday");
});

test("the same through legwork ask", async () => {
  const world = await startLive({ files: NOTES });
  const ask = async (text: string) => {
    const result = await world.run(["ask", text]);
    console.log(`$ legwork ask "${text}"\n${result.stderr}${result.stdout}exit ${result.code}`);
    return result;
  };
  expect(await ask("What is the capital of France?")).toEqual({
    code: 0,
    stdout: expect.stringContaining("Paris"),
    stderr: "",
  });
  expect(await ask("Read notes.txt and tell me when the plumber comes.")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Thursday"),
    stderr: expect.stringMatching(/\S/),
  });
});
