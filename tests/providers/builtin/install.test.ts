import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { type InstallProgress, install } from "../../../providers/builtin/install.ts";
import { engineEntry, isInstalled, sourceOf } from "../../../providers/builtin/source.ts";
import { testCore } from "../../fakes/core.ts";
import { fakeProgram, startFakeHub } from "../../fakes/hub.ts";

async function rig(npm = "") {
  const hub = await startFakeHub();
  const made = testCore({ HF_ENDPOINT: hub.url });
  const bin = join(made.paths.userHome, "bin");
  fakeProgram(bin, "npm", npm);
  const core = { ...made, env: { ...made.env, PATH: bin } };
  const progress: InstallProgress[] = [];
  const fetch = async (name = "acme/Tiny-GGUF") => {
    const watch = { signal: new AbortController().signal, onProgress: (step: InstallProgress) => progress.push(step) };
    return (await install(core, sourceOf(core, name), watch))?.en;
  };
  return { hub, core, progress, fetch, source: sourceOf(core, "acme/Tiny-GGUF"), npmCalls: join(bin, "npm.calls") };
}

test.each([
  ["acme/Tiny-GGUF", "Tiny-Q4_K_M", "Q4_K_M"],
  ["hf:acme/Tiny-GGUF:q8_0", "Tiny-Q8_0", "Q8_0"],
  ["hf.co/acme/Tiny-GGUF/a/tiny.gguf", "tiny", "a/tiny.gguf"],
  ["https://huggingface.co/acme/Tiny-GGUF/resolve/main/tiny.gguf?download=true", "tiny", "tiny.gguf"],
  ["~/models/tiny.gguf", "tiny", undefined],
  ["models/tiny.gguf", "tiny", undefined],
  ["/srv/my models/tiny.GGUF", "tiny", undefined],
])("BUILTIN_MODEL=%s", (name, id, wanted) => {
  const source = sourceOf(testCore(), name);
  expect([source.id, source.hub?.wanted]).toEqual([id, wanted]);
});

test("the model and then the engine are fetched, once", async () => {
  const { hub, core, progress, fetch, source, npmCalls } = await rig();
  expect([await fetch(), await fetch()]).toEqual([undefined, undefined]);
  expect(hub.asked).toEqual(["tiny-Q4_K_M.gguf bytes=0-"]);
  expect(readFileSync(source.file).equals(hub.bytes)).toBe(true);
  const total = hub.bytes.length;
  expect(progress.slice(-2)).toEqual([{ stage: "model", done: total, total }, { stage: "engine" }]);
  expect(readFileSync(npmCalls, "utf8")).toMatch(/^install --prefix=\S+builtin\/engine .*--ignore-scripts.*\n$/);
  expect(isInstalled(core, source)).toBe(true);
});

test.each([false, true])("a stopped download goes on in the next try (mirror ignores ranges: %s)", async (ignores) => {
  const { hub, fetch, source } = await rig();
  hub.cuts = [200_000, 0];
  expect(await fetch()).toContain("What has arrived is kept");
  expect(existsSync(source.file)).toBe(false);
  hub.ignoresRanges = ignores;
  expect(await fetch()).toBeUndefined();
  expect(hub.asked.at(-1)).toMatch(/bytes=[1-9]\d+-$/);
  expect(readFileSync(source.file).equals(hub.bytes)).toBe(true);
});

test("a download that fails its checksum is deleted", async () => {
  const { hub, fetch, source } = await rig();
  hub.corrupts = true;
  expect(await fetch()).toContain("checksum");
  expect(readdirSync(dirname(source.file))).toEqual([]);
});

test("a wrong model is named, and the engine is not installed for it", async () => {
  const { hub, core, fetch, npmCalls } = await rig();
  expect(await fetch("acme/Tiny-GGUF:Q8_0")).toContain("`tiny-Q4_K_M.gguf`");
  hub.status = 403;
  expect(await fetch()).toMatch(/HTTP 403.*HF_TOKEN/);
  expect(await fetch("~/none.gguf")).toContain("There is no model file");
  writeFileSync(join(core.paths.userHome, "page.gguf"), "<html>");
  expect(await fetch("~/page.gguf")).toContain("not a GGUF");
  expect(existsSync(npmCalls)).toBe(false);
});

test("an engine that npm could not install does not count as installed", async () => {
  const { core, fetch } = await rig('echo "npm error code ENOTFOUND" >&2; exit 1');
  expect(await fetch()).toContain("ENOTFOUND");
  expect(existsSync(engineEntry(core))).toBe(false);
});

test("half of an older revision is cleared away", async () => {
  const { fetch, source } = await rig();
  mkdirSync(dirname(source.file), { recursive: true });
  writeFileSync(`${source.file}.0123456789ab.part`, "GGUF");
  await fetch();
  expect(readdirSync(dirname(source.file))).toEqual(["Tiny-Q4_K_M.gguf"]);
});
