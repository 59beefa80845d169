import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { Paths } from "../../core/paths.ts";
import { engineEntry } from "../../providers/builtin/source.ts";

/** Hugging Face on loopback: every repository has the same files, behind a redirect. */
export async function startFakeHub() {
  const bytes = Buffer.concat([Buffer.from("GGUF"), randomBytes(300_000)]);
  const lfs = { oid: createHash("sha256").update(bytes).digest("hex") };
  const paths = ["mmproj-Q4_K_M.gguf", "tiny-UD-Q4_K_M.gguf", "tiny-Q4_K_M.gguf", "big-Q8_0-00001-of-00002.gguf"];
  const hub = {
    url: "",
    bytes,
    /** Each download's file and range. */
    asked: [] as string[],
    status: 200,
    ignoresRanges: false,
    corrupts: false,
    /** How many bytes each of the next downloads gets before its connection is dropped. */
    cuts: [] as number[],
  };
  const server = createServer(({ url = "", headers }, response) => {
    if (hub.status !== 200) return response.writeHead(hub.status).end();
    if (url.includes("/tree/main")) {
      const files = paths.map((path) => ({ type: "file", path, size: bytes.length, lfs }));
      return response.end(JSON.stringify([{ type: "directory", path: "BF16", size: 0 }, ...files]));
    }
    const name = url.split("/").at(-1);
    if (url.includes("/resolve/main/")) return response.writeHead(302, { location: `/cdn/${name}` }).end();
    hub.asked.push(`${name} ${headers.range}`);
    const from = hub.ignoresRanges ? 0 : Number(/\d+/.exec(headers.range ?? "0"));
    const body = hub.corrupts ? Buffer.alloc(bytes.length - from) : bytes.subarray(from);
    response.writeHead(hub.ignoresRanges ? 200 : 206, { "content-length": body.length });
    const cut = hub.cuts.shift();
    if (cut === undefined) return response.end(body);
    return response.write(body.subarray(0, cut), () => response.socket?.end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(hub, { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
}

export function installFakeEngine(paths: Paths): void {
  const entry = engineEntry({ paths });
  mkdirSync(dirname(entry), { recursive: true });
  writeFileSync(entry, `export * from ${JSON.stringify(new URL("llama-library.mjs", import.meta.url))};`);
}

/** A program that notes its arguments in `<folder>/<name>.calls`, then runs `script`. */
export function fakeProgram(folder: string, name: string, script = ""): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `#!/bin/sh\necho "$@" >> "$0.calls"\n${script}\n`, { mode: 0o755 });
}
