import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { startModels } from "../../tests/providers/rig.ts";

const LONGER_THAN_NODES_LIMITS_MS = 310_000;

// Hidden timers in HTTP clients run on real time, so only real waiting shows that there are none. It needs no model.
test("W8: 310 real seconds with no headers, or with headers and then nothing, do not end a call", async () => {
  const { ask, local } = await startModels({ env: { LEGWORK_FIRST_TOKEN_SECONDS: "1200" }, local: { slots: 2 } });
  const late = async function* () {
    yield { content: await setTimeout(LONGER_THAN_NODES_LIMITS_MS, "At last.") };
  };
  local.script(() => setTimeout(LONGER_THAN_NODES_LIMITS_MS, "At last."), { deltas: late() });
  expect(await Promise.all([ask(), ask()])).toMatchObject(Array(2).fill({ message: { content: "At last." } }));
});
