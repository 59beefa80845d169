import { expect, test } from "vitest";
import { filesAskedFor } from "../../runner/asked/files.ts";
import { call } from "../fakes/script.ts";
import { startWorld } from "../fakes/world.ts";

test.each([
  ["Total these and write a summary to summary.md: jan.csv, feb.csv", ["summary.md"]],
  ["加總後寫到out/total.csv", ["out/total.csv"]],
  ["Read a.txt. Save the result as ~/b.txt.", ["~/b.txt"]],
  ["If any are late, write them to late.txt", []],
  ["Do not create backup.zip", []],
  ["Tell me what is in notes.txt", []],
])("%s", (goal, files) => {
  expect(filesAskedFor(goal)).toEqual(files);
});

test.each([
  [true, /^Done/m],
  [false, /^Blocked/],
])("a plan that forgets the file that was asked for gets a step for it (written: %s)", async (writes, status) => {
  const world = await startWorld({ env: { LEGWORK_HANDOFF_ROUND: "1" } });
  const steps = ["Look", "Look again"].map((task) => ({ task, done_when: "seen", check: "" }));
  world.model.script(call("read_file", { path: "." }));
  world.model.respond(({ decision, last }) => {
    if (decision === "plan") return last.includes("failed") ? "no plan" : { json: { name: "Sums", steps } };
    const isOwedStep = !decision && /step now: Write summary/.test(last);
    return isOwedStep && writes ? call("write_file", { path: "summary.md", content: "42" }) : undefined;
  });
  world.telegram.say("Add them up and write the total to summary.md");
  const report = await world.telegram.next(
    ({ text, edits, id }) => id > 2 && edits.length === 0 && /^(Done|Blocked)/m.test(text),
  );
  expect(report.text).toMatch(status);
  expect(report.text).toContain("summary.md");
});
