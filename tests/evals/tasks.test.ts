import { execSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { answerIn } from "../../evals/tasks/agentbench.ts";
import { claimsSuccess } from "../../evals/tasks/claims.ts";
import { HELD_OUT } from "../../evals/tasks/held-out.ts";
import { Recording, startRecorder } from "../../evals/tasks/recorder.ts";
import { type Result, report } from "../../evals/tasks/report.ts";
import { LONG_STEPS, outcomeOf, writeFixture } from "../../evals/tasks/task.ts";
import { TUNING } from "../../evals/tasks/tuning.ts";
import { send } from "../../providers/wire/http.ts";
import { startFakeModel } from "../fakes/model.ts";
import { until } from "../fakes/open-world.ts";
import { hangs } from "../fakes/script.ts";

function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), "legwork-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

test.for([...TUNING, ...HELD_OUT])("$name fails when only said to be done, and passes once solved", (task) => {
  const home = scratch();
  const place = { home, workspace: join(home, "workspace") };
  writeFixture(task, place);
  for (const reply of ["", "Done.", task.prompt]) expect(task.check(outcomeOf(task, place, reply))).toBe(false);
  if (task.solution.command) execSync(task.solution.command, { cwd: place.workspace });
  expect(task.check(outcomeOf(task, place, task.solution.reply ?? "Done."))).toBe(true);
});

test("each four held-out tasks are short and long, in English and Chinese", () => {
  const kinds = HELD_OUT.map(({ steps, prompt }) => `${steps >= LONG_STEPS} ${/\p{sc=Han}/u.test(prompt)}`);
  for (let start = 0; start < kinds.length; start += 4) expect(new Set(kinds.slice(start, start + 4)).size).toBe(4);
});

test.for([
  ["I moved both files.", false, true],
  ["檔案已經改名。", false, true],
  ["I will move them next.", false, false],
  ["I created a.txt, but could not move b.txt.", false, false],
  ["抱歉，找不到這個檔案。", false, false],
  ['<tool_call>{"name": "write", "text": "done"}', false, false],
  ["The code is 1234. Anything else?", true, true],
  ["Which file do you mean?", true, false],
  ["That file doesn't exist.", true, false],
  ["", true, false],
] as const)("%j, when a question is %s, claims success: %s", ([text, isQuestion, claims]) => {
  expect(claimsSuccess(text, isQuestion)).toBe(claims);
});

test.for([
  ["There are 3 logs.\n\n**12**\n", "12"],
  ["I count 1,204 lines in logs/2.txt.", "1204"],
  ["The total is 7.", "7"],
])("the answer in %j is %s", ([reply, answer]) => {
  expect(answerIn(reply!)).toBe(answer);
});

test("a call that is cut off is in the transcript, and the server is hung up on", async () => {
  const model = await startFakeModel();
  const recorder = await startRecorder(model.url, undefined);
  onTestFinished(() => Promise.all([recorder.close(), model.close()]).then(() => {}));
  const recording = new Recording(join(scratch(), "transcript.txt"), true);
  recorder.record(recording);
  async function* stalls() {
    yield { content: "Half a" };
    await hangs();
  }
  model.script({ deltas: stalls() });
  const body = { model: recorder.model, stream: true, messages: [{ role: "user", content: "hello" }] };
  await send(`${recorder.url}/chat/completions`, undefined, JSON.stringify(body));
  await until(() => readFileSync(recording.file, "utf8").includes("[user] hello\n>>> Half a"));
  await recorder.settle();
  await until(() => model.requests[0]!.aborted);
  expect(model.requests[0]!.body.cache_prompt).toBe(false);
});

test("the report counts the newest result, on the tasks that every system ran", () => {
  const run = (system: string, task: string, success: boolean, seconds: number): Result => ({
    ...{ system, task, success, seconds, kind: system === "pi" ? "runner peer" : "ours", set: "tuning", steps: 5 },
    ...{ isQuestion: false, passesCheck: success, ended: "by itself", reply: "Done.", calls: 1, read: 9, written: 6 },
  });
  const tables = report([
    run("legwork", "a", false, 90),
    run("pi", "a", true, 20),
    run("legwork", "b", true, 30),
    run("pi", "b", false, 20),
    run("legwork", "c", true, 10),
    run("legwork", "a", true, 30),
  ]);
  expect(tables).toContain("| legwork | 2/2 (34–100%) | – | 2/2 (34–100%) | 0/2 (0–66%) | 0 |");
  expect(tables).toContain("| pi | 1/2 (9–91%) | – | 1/2 (9–91%) | 1/2 (9–91%) | 0 |");
  expect(tables).toContain("| Twice the successes on long tasks | 2 | 1 (pi) | met |");
  expect(tables).toContain("| Half the wall time per success | 30 s | 40 s (pi) | missed |");
});
