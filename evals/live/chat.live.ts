import { expect, test } from "vitest";
import { converse, startLive } from "./live.ts";

const NOTES = { "notes.txt": "The plumber comes on Thursday at 10.\n" };

test("a plain question is one message; a question about a file gets an opening line, then the answer", async () => {
  const world = await startLive({ files: NOTES });
  const { said } = world;
  const chat = converse(world);
  chat.say("What is the capital of France?");
  await chat.until(() => said().length > 0 && world.isIdle());
  expect(said()).toEqual([expect.stringContaining("Paris")]);
  // A guided model first sorts the request.
  expect(world.rows("SELECT 1 FROM model_calls WHERE decision IS NOT 'route'")).toHaveLength(1);

  chat.say("Read notes.txt and tell me when the plumber comes.");
  await chat.until(() => said().length > 1 && world.isIdle());
  expect(said().length).toBeGreaterThanOrEqual(3);
  expect(said().at(-1)).toContain("Thursday");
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
