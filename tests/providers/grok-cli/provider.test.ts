import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { grokCliReady } from "../../../providers/grok-cli/installed.ts";
import { promptOf } from "../../../providers/grok-cli/prompt.ts";
import { checkGrokCli, grokCliProvider } from "../../../providers/grok-cli/provider.ts";
import type { Message } from "../../../providers/model.ts";
import type { ProviderCall } from "../../../providers/provider.ts";
import { testCore } from "../../fakes/core.ts";
import { INSTALLED, installFakeGrok } from "../../fakes/grok.ts";
import { until } from "../../fakes/open-world.ts";
import { isRunning } from "../../tools/web/calling.ts";

const tools = [{ name: "read_file", description: "Read a file.", parameters: { type: "object" } }];
const user = (content: string): Message => ({ role: "user", content });
const replied = ({ text, calls }: any): Message => ({ role: "assistant", content: text, calls });
const resultsOf = ({ calls }: any): Message[] =>
  calls.map(({ id }: any, at: number) => ({ role: "tool", callId: id, content: `result ${at}` }));

function setUp(manners = {}, env = {}) {
  const core = testCore({ ...INSTALLED, ...env });
  const heard = installFakeGrok(core.paths.userHome, manners);
  const provider = grokCliProvider(core);
  onTestFinished(() => provider.close?.());
  const send = (messages: Message[], more: Partial<ProviderCall> = {}): Promise<any> =>
    provider.complete({
      tier: "main",
      priority: "owner",
      messages: [{ role: "system", content: "Be brief." }, ...messages],
      tools,
      temperature: 0.7,
      thinking: false,
      origin: { chat: "c", work: "w", transcript: "t" },
      signal: new AbortController().signal,
      onOutput() {},
      ...more,
    });
  return { core, provider, heard, send };
}

test("its tool calls come back as ordinary calls, and results and the next turn go on in the same session", async () => {
  const { send, heard } = setUp({}, { XAI_API_KEY: "canary-0000-1111" });
  const history = [user("call legwork__read_file legwork__read_file")];
  const first = await send(history);
  expect(first).toMatchObject({
    text: "Well. ",
    calls: ["0.txt", "1.txt"].map((path) => ({ name: "read_file", arguments: JSON.stringify({ path }) })),
  });
  history.push(replied(first), ...resultsOf(first));
  const second = await send(history);
  expect(second).toMatchObject({ text: "result 0+result 1", calls: [], finish: "stop", model: "grok-big-0101" });

  let streamed = "";
  await send([...history, replied(second), user("thanks")], { onOutput: (text) => (streamed += text) });
  expect(streamed).toBe("Well. Heard thanks");
  expect(heard("session/new")).toHaveLength(1);
  expect(heard("session/prompt")[1].prompt[0].text).not.toContain("read_file");
  expect(heard("authenticate")).toEqual([{ methodId: "cached_token" }]);
  expect(JSON.stringify(heard("start"))).not.toContain("canary");
});

test("words among the results, or a rewritten history, open a new session from the whole conversation", async () => {
  const { send, heard } = setUp();
  const asked = user("call legwork__read_file");
  const first = await send([asked]);
  const second = await send([asked, replied(first), ...resultsOf(first), user("also this")]);
  expect(second.text).toBe("Well. Heard also this");
  expect(heard("session/prompt")[1].prompt[0].text).toMatch(/read_file.*\n.*0\.txt.*\n.*result 0.*\n.*also this/);
  await send([user("a summary"), replied(second), user("more")]);
  expect(heard("session/new")).toHaveLength(3);
  await until(() => heard("_x.ai/session/delete").length === 2);
});

test("a decision is JSON from a session with no tools, on its tier's model, and leaves held calls alone", async () => {
  const { send, heard, provider } = setUp({}, { GROK_FAST_MODEL: "grok-small", GROK_MODEL: "retired" });
  expect(await provider.offer("main")).toMatchObject({ model: "grok-big", window: 80_000 });
  const asked = user("call legwork__read_file");
  const first = await send([asked]);
  const decided = await send([user("done?")], { tier: "fast", schema: { name: "verdict", json: { type: "object" } } });
  expect(decided.text).toBe('{"done":true}');
  expect(heard("session/new")[1]._meta).toMatchObject({ modelId: "grok-small", "x.ai/mcp/servers": [] });
  expect((await send([asked, replied(first), ...resultsOf(first)])).text).toBe("result 0");
});

describe("its own tools", () => {
  const refusal = { failure: { kind: "refused", line: { en: expect.stringContaining("9.9.9") } } };

  test("when they are on, it is sent no prompt", async () => {
    const { core, send, heard } = setUp({ tools: ["use_tool", "read_file"] });
    expect(await send([user("hi")])).toMatchObject(refusal);
    expect(await checkGrokCli(core)).toMatchObject(refusal);
    expect(heard("session/prompt")).toEqual([]);
  });

  test("when it will not say, it is sent no prompt", async () => {
    const { core, send, heard } = setUp({ tools: null });
    let result: unknown;
    void send([user("hi")]).then((given) => (result = given));
    await until(() => heard("session/new").length > 0);
    await until(() => core.clock.advance(30_000).then(() => result));
    expect(result).toMatchObject(refusal);
    expect(heard("session/prompt")).toEqual([]);
  });

  test("another server's tool is not permitted, and one that appears mid-turn ends the program", async () => {
    const { core, send, heard } = setUp();
    expect(await send([user("call mail__send")])).toMatchObject({ failure: { kind: "garbled" } });
    expect(await send([user("sprout")])).toMatchObject(refusal);
    await until(() => !isRunning(heard("start")[0].pid));
    expect(await checkGrokCli(core)).toEqual({ kind: "ready", version: "9.9.9", model: "grok-big" });
  });
});

test("no text can become one of its commands or file mentions, and none is changed", () => {
  const text = fc.string({ unit: fc.constantFrom("@", "/", "a", " ", "\n", "\\", '"', "[Image #1: ", "]", "天") });
  const property = fc.property(text, (content) => {
    const prompt = promptOf([user(content)]);
    expect(prompt).not.toMatch(/^\s*\/|[^a-z0-9]@|@[^a-z0-9]|\[Image/);
    expect(JSON.parse(prompt).content).toBe(content);
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});

test("each failure is its own kind, and neither it, a crash nor a stop spoils the next call", async () => {
  const { send, heard } = setUp();
  const failures = {
    "no-credit": { code: -32603, data: { message: "API error (status 402 Payment Required): none left" } },
    overflow: { code: -32602, data: "This model's maximum prompt length is 100000" },
    refused: { code: -32603, data: "API error (status 403 Forbidden): blocked" },
    down: { code: -32003, data: "API error (status 429 Too Many Requests): slow down" },
    "bad-key": { code: -32603, data: "Unauthorized (401) from somewhere" },
  };
  for (const [kind, error] of Object.entries(failures)) {
    expect(await send([user(`fail ${JSON.stringify(error)}`)])).toMatchObject({ failure: { kind } });
  }
  expect(await send([user("die")])).toMatchObject({
    failure: { kind: "down", line: { en: expect.stringContaining("status 9") } },
  });

  const stop = new AbortController();
  expect(await send([user("hang")], { signal: stop.signal, onOutput: () => stop.abort() })).toEqual({
    kind: "cancelled",
  });
  expect((await send([user("hi")])).text).toBe("Well. Heard hi");
  expect(heard("session/cancel").at(-1)).toEqual({ sessionId: "s1" });
});

test("idle, it ends; a late result then starts it again", async () => {
  const { core, send, heard, provider } = setUp();
  const asked = user("call legwork__read_file");
  const first = await send([asked]);
  await core.clock.advance(15 * 60_000);
  await until(() => !isRunning(heard("start")[0].pid));
  expect(await provider.offer("main")).toMatchObject({ kind: "offer" });
  expect(heard("start")).toHaveLength(1);
  expect((await send([asked, replied(first), ...resultsOf(first)])).text).toBe("Well. Heard result 0");
});

test("without a sign-in or the program, it starts nothing and names the fix", async () => {
  const { core, provider, heard } = setUp();
  expect(grokCliReady(core)).toBe(true);
  const notSetUp = (fix: RegExp) => ({ failure: { kind: "not-set-up", line: { en: expect.stringMatching(fix) } } });
  rmSync(join(core.paths.home, "grok/auth.json"));
  expect(await provider.offer("main")).toMatchObject(notSetUp(/GROK_HOME=\S+\.legwork\/grok \S+ login/));
  rmSync(join(core.paths.userHome, ".grok"), { recursive: true });
  expect(await provider.offer("main")).toMatchObject(notSetUp(/npm install/));
  expect([grokCliReady(core), heard("start")]).toEqual([false, []]);
});
