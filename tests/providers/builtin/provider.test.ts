import { existsSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pathsFor } from "../../../core/paths.ts";
import { HOUR_MS } from "../../../core/time.ts";
import { grammarShape, promptFor, toolStyleOf } from "../../../providers/builtin/prompt.ts";
import { BuiltinProvider } from "../../../providers/builtin/provider.ts";
import type { ProviderCall } from "../../../providers/provider.ts";
import { testCore } from "../../fakes/core.ts";
import { installFakeEngine } from "../../fakes/hub.ts";
import { startWorld, until } from "../../fakes/world.ts";

function enginePids(userHome: string): number[] {
  const calls = join(userHome, "tiny.gguf.calls");
  return existsSync(calls) ? readFileSync(calls, "utf8").split("\n").filter(Boolean).map(Number) : [];
}

function isAlive(pid: number): boolean {
  try {
    // Where nothing reaps orphans, a dead one lingers as a zombie.
    return process.platform === "linux"
      ? !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"))
      : process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A GGUF file with one tensor. Its weights are a hole, which takes no room on the disk. */
function writeModel(path: string, rows: number, columns: number): void {
  const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
  const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
  const tensor = [u64(1), Buffer.from("w"), u32(2), u64(rows), u64(columns), u32(0), u64(0)];
  writeFileSync(path, Buffer.concat([Buffer.from("GGUF"), u32(3), u64(1), u64(0), ...tensor]));
  truncateSync(path, (rows * columns) / 4);
}

function rig(content = "GGUF") {
  const core = testCore({ BUILTIN_MODEL: "~/tiny.gguf" });
  writeFileSync(join(core.paths.userHome, "tiny.gguf"), content);
  installFakeEngine(core.paths);
  const provider = new BuiltinProvider(core);
  onTestFinished(() => provider.close());
  const ask = (text: string, more: Partial<ProviderCall> = {}) =>
    provider.complete({
      tier: "main",
      priority: "owner",
      messages: [{ role: "user", content: text }],
      tools: [],
      temperature: 0,
      origin: { chat: "", work: "", transcript: "" },
      signal: new AbortController().signal,
      thinking: false,
      promptTokens: 0,
      announce() {},
      onOutput() {},
      ...more,
    });
  return { core, provider, ask, pids: () => enginePids(core.paths.userHome) };
}

test("it streams whole characters, reuses a shared prefix, and keeps to its limits", async () => {
  const { ask } = rig();
  const pieces: string[] = [];
  const first = await ask("hi", { onOutput: (text) => pieces.push(text) });
  expect(first).toMatchObject({ text: "你好, hello", finish: "stop", model: "tiny", usage: { cached: 0 } });
  expect(pieces.slice(0, 2)).toEqual(["你", "好"]);
  expect(await ask("ho", { maxTokens: 7 })).toMatchObject({ text: "你好,", finish: "length", usage: { cached: 23 } });
  expect(await ask("hi", { schema: { name: "verdict", json: {} } })).toMatchObject({ text: '{"fine": true}' });
  expect(await ask("x".repeat(9000))).toMatchObject({ failure: { kind: "overflow" } });
});

test("it is guided by the size in its file, before it is loaded, unless the setting says otherwise", async () => {
  const { core, provider, pids } = rig();
  const file = join(core.paths.userHome, "tiny.gguf");
  expect(await provider.offer()).toMatchObject({ guided: false });
  writeModel(file, 50_000, 60_000);
  expect(await provider.offer()).toMatchObject({ guided: true });
  writeModel(file, 50_000, 90_000);
  expect(await provider.offer()).toMatchObject({ guided: false });
  core.settings.save({ LOCAL_GUIDED: "on" });
  expect(await provider.offer()).toMatchObject({ guided: true });
  expect(pids()).toEqual([]);
});

test("it ends at a stop text, and is held to a call that is due", async () => {
  const { ask } = rig();
  expect(await ask("hi", { stop: ", h" })).toMatchObject({ text: "你好", finish: "stop" });
  const tools = ["look", "send"].map((name) => ({ name, description: "", parameters: { type: "object" } }));
  expect(await ask("hi", { tools, mustCall: ["send"] })).toMatchObject({ text: '{"name":"send","arguments":{}}' });
});

test("a stopped call frees the engine for the next, and a crash is one failed call", async () => {
  const { ask, pids } = rig();
  const control = new AbortController();
  expect(await ask("RAMBLE", { signal: control.signal, onOutput: () => control.abort() })).toEqual({
    kind: "cancelled",
  });
  expect(await ask("hi")).toMatchObject({ kind: "completion" });
  expect(new Set(pids()).size).toBe(1);
  expect(await ask("CRASH")).toMatchObject({ failure: { line: { en: expect.stringContaining("BUILTIN_WINDOW") } } });
  expect(await ask("hi")).toMatchObject({ kind: "completion" });
});

test("a model that cannot be loaded says why", async () => {
  const result = await rig("GGUF too big").ask("hi");
  expect(result).toMatchObject({ failure: { line: { en: expect.stringContaining("not enough memory") } } });
});

test("it is unloaded when idle, and a new window applies with no restart", async () => {
  const { core, provider, ask, pids } = rig();
  await ask("hi");
  core.settings.save({ BUILTIN_WINDOW: "32768" });
  await ask("hi");
  expect(await provider.offer()).toMatchObject({ window: 16_384 });
  await core.clock.advance(HOUR_MS);
  await until(() => !pids().some(isAlive));
  expect(new Set(pids()).size).toBe(2);
});

test("the service uses tools through it, answers commands while it is frozen, and takes it along when killed", async () => {
  const world = await startWorld({
    process: true,
    start: false,
    env: { LOCAL_BASE_URL: undefined, TELEGRAM_BOT_TOKEN: undefined, BUILTIN_MODEL: "~/tiny.gguf" },
    files: { "~/tiny.gguf": "GGUF", "notes.txt": "buy tea" },
  });
  installFakeEngine(pathsFor(world.env));
  await world.start();
  expect((await world.run(["ask", "read notes.txt"])).stdout).toContain("buy tea");

  const frozen = world.run(["ask", "FREEZE"]);
  const pid = await until(() => enginePids(world.userHome)[2]);
  expect((await world.run(["ask", "/status"])).stdout).toContain("tiny");
  await world.kill();
  await until(() => !isAlive(pid));
  await frozen;
});

test("a template that knows no tools is given them as text, and held to one call", () => {
  const render = ({ messages }: Record<string, unknown>) => JSON.stringify(messages);
  const tools = [{ name: "shell", description: "Run it.", parameters: { type: "object", properties: {} } }];
  const order = { messages: [{ role: "user", content: "hi" }] as const, tools, temperature: 0, thinking: false };
  const { text, shape } = promptFor(render, toolStyleOf(render), order);
  expect(text).toContain("shell(): Run it.");
  expect(shape).toMatchObject({ oneOf: ["reply", "shell"].map((name) => ({ properties: { name: { const: name } } })) });
});

test("a template that can print a tool only as text still gets its tools; one that never can is worked around", () => {
  const onlyText = ({ tools = [] }: { tools?: unknown[] }) =>
    `<tool_call>${tools.map((tool) => (tool as string).trim())}`;
  expect(toolStyleOf(onlyText)).toBe("tagged");
  expect(toolStyleOf(() => JSON.parse("unknown filter"))).toBe("constrained");
});

test("a grammar does not force optional arguments", () => {
  const [path, line] = [{ type: "string" }, { type: "integer" }];
  expect(grammarShape({ type: "object", properties: { path, line }, required: ["path"] })).toEqual({
    oneOf: [
      { type: "object", properties: { path } },
      { type: "object", properties: { path, line } },
    ],
  });
});

test("an engine that hangs is replaced", async () => {
  const { core, ask, pids } = rig();
  const control = new AbortController();
  const frozen = ask("FREEZE", { signal: control.signal });
  await until(() => pids()[0]);
  control.abort();
  await frozen;
  await core.clock.advance(HOUR_MS / 2);
  expect(await ask("hi")).toMatchObject({ kind: "completion" });
});
