// The shapes and wordings here are those in the source or docs of llama.cpp, Ollama, LM Studio and xAI's `grok`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { discover } from "../../providers/local/inspect.ts";
import { INSTALLED, installFakeGrok } from "../fakes/grok.ts";
import { call } from "../fakes/script.ts";
import { type Page, startSite, typed } from "../fakes/site.ts";
import { startModels, system, user } from "./rig.ts";

const json = (body: object) => typed("application/json", JSON.stringify(body));

async function servedBy(pages: Record<string, Page>) {
  const site = await startSite(pages);
  return { site, ...(await startModels({ env: { LOCAL_BASE_URL: site.url } })) };
}

const SIZED: Record<string, (billions: number) => Record<string, Page>> = {
  "llama.cpp": (billions) => ({
    "/v1/models": json({ data: [{ id: "m", meta: { n_params: billions * 1e9 } }] }),
    "/props": json({ default_generation_settings: { n_ctx: 8192 } }),
  }),
  Ollama: (billions) => ({
    "/api/ps": json({ models: [] }),
    "/api/show": json({ model_info: { "general.parameter_count": billions * 1e9 } }),
  }),
  "LM Studio": (billions) => ({
    "/api/v1/models": json({ models: [{ key: "m", params_string: `${billions}B`, loaded_instances: [] }] }),
  }),
};

test.each(Object.keys(SIZED))("only a model that %s reports under 4 billion weights is guided", async (name) => {
  const { site, serving, core } = await servedBy({ "/v1/models": json({ data: [{ id: "m" }] }) });
  const guided = [(await serving()).guided];
  for (const billions of [3.5, 4]) {
    Object.assign(site.pages, SIZED[name]!(billions));
    await core.clock.advance(60_000);
    guided.push((await serving()).guided);
  }
  expect(guided).toEqual([false, true, false]);
});

describe("a llama.cpp router", () => {
  /** Only a loaded model has props, and every model is listed with its trained window. */
  const router = (statuses: Record<string, string>) =>
    servedBy({
      "/v1/models": json({
        data: Object.entries(statuses).map(([id, value]) => ({ id, status: { value }, context_length: 262_144 })),
      }),
      "/props"(request, response) {
        const model = new URL(request.url!, "http://fake").searchParams.get("model");
        if (model && statuses[model] !== "loaded") return void response.writeHead(400).end("model is not loaded");
        const props = model ? { total_slots: 2 } : { role: "router" };
        response.end(JSON.stringify({ ...props, default_generation_settings: { n_ctx: model ? 6000 : 0 } }));
      },
    });

  test.each<[string, Record<string, string>, number]>([
    ["its one model's own window", { b: "loaded" }, 6000],
    ["the loaded model before the first", { a: "unloaded", b: "loaded" }, 6000],
    ["an unloaded model as small, not as large as it was trained", { b: "unloaded" }, 8192],
  ])("serves %s, and is not made to load one", async (_, statuses, window) => {
    const { site, serving } = await router(statuses);
    expect(await serving()).toMatchObject({ model: "b", window });
    expect(site.hits.at(-1)).toBe("/props?autoload=false&model=b");
  });
});

test("an Ollama cloud model under a plain name is neither the default nor offered by set-up", async () => {
  const { site, serving } = await servedBy({
    "/v1/models": json({ data: [{ id: "mine:latest" }, { id: "qwen3:8b" }] }),
    "/api/ps": json({ models: [] }),
    "/api/tags": json({ models: [{ name: "mine:latest", remote_host: "https://ollama.test" }, { name: "qwen3:8b" }] }),
  });
  expect((await serving()).model).toBe("qwen3:8b");
  expect(await discover([site.port])).toMatchObject([{ models: ["qwen3:8b"] }]);
});

describe("the xAI API", () => {
  test("reasoning goes back without its status", async () => {
    const { ask, grok } = await startModels({ env: { LEGWORK_MODE: "grok" } });
    grok.script(call("read_file", { path: "a" }));
    const { message } = await ask();
    await ask({ messages: [system, user("hi"), message, { role: "tool", callId: message.calls[0].id, content: "1" }] });
    expect(Object.keys(grok.requests[1]!.body.input[2]).sort()).toEqual(["encrypted_content", "id", "summary", "type"]);
  });

  test("no GIF is sent, and a rejected image costs only that request its images", async () => {
    const { ask, grok, core } = await startModels({ env: { LEGWORK_MODE: "grok" }, grok: { vision: true } });
    const paths = ["GIF89a", "xPNG"].map((start) => {
      writeFileSync(join(core.paths.userHome, start), start);
      return join(core.paths.userHome, start);
    });
    grok.script({ status: 400, body: { code: "invalid_image", error: "Too small." } });
    for (const _ of [1, 2]) expect((await ask({ messages: [user("Look", paths)] })).model).toBe("grok-4.7");
    const sent = grok.requests.map(({ body }) => JSON.stringify(body.input).match(/image\/\w+|cannot see/g));
    const withPng = ["image/png", "cannot see"];
    expect(sent).toEqual([withPng, ["cannot see", "cannot see"], withPng]);
  });
});

describe("the grok program", () => {
  async function start() {
    const rig = await startModels({ env: { ...INSTALLED, LEGWORK_MODE: "grok", XAI_API_KEY: "", LOCAL_BASE_URL: "" } });
    onTestFinished(() => rig.feature.close?.());
    return { ...rig, heard: installFakeGrok(rig.core.paths.userHome) };
  }

  test("a reply that was cut or went round in circles is asked for again, and an overflow is named", async () => {
    const { ask } = await start();
    for (const [data, kind] of [
      [{ message: "response truncated by max_tokens", error_kind: "max_tokens_truncation" }, "reply"],
      ["doom loop detected: repetition", "reply"],
      ["API error (status 400 Bad Request): The prompt is too long for this model", "overflow"],
      ["stream error (invalid): context_length_exceeded", "overflow"],
    ]) {
      const result = await ask(`fail ${JSON.stringify({ code: -32603, data })}`);
      expect(result.failure?.kind ?? result.kind).toBe(kind);
    }
  });

  test("a result that comes after the program has given up on its call goes to a new session", async () => {
    const { ask, core, heard } = await start();
    const asked = [system, user("call legwork__read_file")];
    const { message } = await ask({ messages: asked });
    // Another chat keeps the program running.
    for (let minutes = 0; minutes < 100; minutes += 10) {
      await core.clock.advance(600_000);
      await ask({ origin: { chat: "telegram:2", work: "turn:2", transcript: "chat:2" } });
    }
    await ask({ messages: [...asked, message, { role: "tool", callId: message.calls[0].id, content: "at last" }] });
    expect(heard("start")).toHaveLength(1);
    expect(heard("session/prompt").at(-1).prompt[0].text).toContain("at last");
  });
});
