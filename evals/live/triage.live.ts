import { expect, test } from "vitest";
import { isSmallTalk } from "../../bridge/chat/phrases.ts";
import { sortMessage } from "../../bridge/chat/triage/sort.ts";
import { startWorld } from "../../tests/fakes/world.ts";
import { TRIAGE_CASES } from "./triage-cases.ts";

test("triage keeps most separate requests out of a job", async () => {
  const { LOCAL_BASE_URL, LOCAL_MODEL } = process.env;
  const { app } = await startWorld({ realClock: true, env: { LOCAL_BASE_URL, LOCAL_MODEL } });
  const scope = { work: "triage", chat: "terminal:chat", lang: "en" } as const;
  const table = { add: { add: 0, new: 0, unsure: 0 }, new: { add: 0, new: 0, unsure: 0 } };
  for (const cases of TRIAGE_CASES) {
    for (const label of ["add", "new"] as const) {
      for (const text of cases[label]) {
        const message = { text, scope, signal: new AbortController().signal };
        const route = isSmallTalk(text)
          ? "new"
          : (await sortMessage(app.runner, [{ goal: cases.goal }], message)).route;
        table[label][route]++;
        console.log(`${label} sorted as ${route}: ${text}`);
      }
    }
  }
  console.table(table);
  expect(table.new.add).toBeLessThan(table.new.new + table.new.unsure);
});
