import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { CONFINED_HOME, spawnConfined } from "../../evals/peers/confine.ts";
import { startFakeModel } from "../fakes/model.ts";

test.runIf(process.platform === "linux")(
  "a confined peer has its scratch folder and its ports, and no more",
  async () => {
    const [scratch, outside] = [mkdtempSync(join(tmpdir(), "peer-")), mkdtempSync(join(tmpdir(), "peer-"))];
    const [given, other] = await Promise.all([startFakeModel(), startFakeModel()]);
    onTestFinished(async () => {
      await Promise.all([given.close(), other.close()]);
      for (const folder of [scratch, outside]) rmSync(folder, { recursive: true });
    });
    writeFileSync(join(outside, "diary.txt"), "private");
    const [givenPort, otherPort] = [given, other].map(({ url }) => Number(new URL(url).port));
    const script = `
    for port in ${givenPort} ${otherPort}; do
      (exec 3<>/dev/tcp/127.0.0.1/$port && printf 'GET /health HTTP/1.0\\r\\n\\r\\n' >&3 && head -n 1 <&3)
    done
    cat ${outside}/diary.txt
    pwd > where.txt`;

    const child = await spawnConfined(
      { command: "bash", args: ["--norc", "-c", script], env: { PATH: "/usr/bin:/bin" }, cwd: CONFINED_HOME },
      { scratch, ports: [givenPort!] },
    );

    expect((await text(child.stdout)).trim()).toBe("HTTP/1.1 200 OK");
    expect([given.hits, other.hits]).toEqual([["GET /health"], []]);
    expect(readFileSync(join(scratch, "where.txt"), "utf8")).toBe(`${CONFINED_HOME}\n`);
  },
);
