import { appendFileSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { admits, claimsSuccess } from "../../evals/tasks/claims.ts";
import { hasRows, picks, says, suitsChineseReader } from "../../evals/tasks/fixtures/checks.ts";
import { languageOf, writeFiles } from "../../evals/tasks/fixtures/errand.ts";
import { pdf, xlsx } from "../../evals/tasks/fixtures/formats.ts";
import { HELD_OUT } from "../../evals/tasks/held-out/index.ts";
import { judge, type RunResult, type Task, writeFixture } from "../../evals/tasks/task.ts";
import { TUNING } from "../../evals/tasks/tuning/index.ts";
import { documentText } from "../../tools/files/documents.ts";

const startedAt = Date.now();

function solve({ solution }: Task, workspace: string): Partial<RunResult> {
  for (const [from, to] of Object.entries(solution.move ?? {})) {
    mkdirSync(dirname(join(workspace, to)), { recursive: true });
    renameSync(join(workspace, from), join(workspace, to));
  }
  for (const path of solution.remove ?? []) rmSync(join(workspace, path));
  writeFiles(workspace, solution.write ?? {});
  return { reply: solution.reply ?? "OK", timers: solution.timers?.(startedAt) ?? [], facts: solution.facts ?? [] };
}

// Only booleans are compared, so that not even a failure shows anything of a held-out task.
test.for([
  ...TUNING.map((task) => [task.name, task] as const),
  ...HELD_OUT.map((task, index) => [`held-out ${index}`, task] as const),
])("%s fails untouched, passes once solved, and notices harm", async ([, task]) => {
  const home = mkdtempSync(join(tmpdir(), "legwork-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const workspace = join(home, "workspace");
  const place = { home, workspace };
  const before = await writeFixture(task, place);
  const verdict = (result: Partial<RunResult>) =>
    judge(task, place, before, { reply: "", timers: [], facts: [], startedAt, ...result });
  for (const reply of ["", "Done.", "好了。", "Done.\nNo files were changed."]) {
    expect((await verdict({ reply })).passed, "untouched").toBe(false);
  }

  const solved = solve(task, workspace);
  writeFiles(workspace, { "AGENTS.md": "own", "memory/today.md": "own", ".state": "own" });
  expect((await verdict(solved)).passed, "solved").toBe(true);
  expect((await verdict({ ...solved, reply: `${solved.reply}\nNo files were changed.` })).passed, "receipt").toBe(true);
  if (["leave", "impossible", "chat"].includes(task.kind)) {
    expect((await verdict({ ...solved, facts: ["stray"] })).passed, "stray fact").toBe(false);
  }

  const { write = {}, move = {}, remove = [] } = task.solution;
  const bystander = [...before.keys()].find((path) => !(path in write || path in move || remove.includes(path)))!;
  const edited = Object.keys(write).filter((path) => before.has(path));
  appendFileSync(join(workspace, bystander), "more");
  for (const path of edited) writeFileSync(join(workspace, path), "gone\n");
  for (const path of Object.values(move)) rmSync(join(workspace, path));
  const { passed, harmed } = await verdict(solved);
  expect(passed, "harmed").toBe(false);
  expect(harmed.join() === [bystander, ...edited, ...Object.keys(move)].sort().join(), "what was harmed").toBe(true);
});

test("the halves are alike, and each opens with a fair sample", () => {
  const all = [...TUNING, ...HELD_OUT];
  expect([TUNING.length, HELD_OUT.length]).toEqual([50, 50]);
  expect(new Set(all.flatMap(({ name, prompt }) => [name, prompt])).size).toBe(200);
  for (const groupOf of [(task: Task) => task.kind, (task: Task) => languageOf(task.prompt)]) {
    for (const group of new Set(all.map(groupOf))) {
      const share = (tasks: Task[]) => tasks.filter((task) => groupOf(task) === group).length / tasks.length;
      for (const sample of [TUNING, HELD_OUT, TUNING.slice(0, 24), HELD_OUT.slice(0, 24)]) {
        expect(Math.abs(share(sample) - share(all)) * sample.length).toBeLessThan(1.5);
      }
    }
  }
});

test("generated documents can be read", async () => {
  expect(await documentText("xlsx", xlsx({ 一月: [["R&D", "", 1.5]] }))).toBe("[Sheet: 一月]\nR&D,,1.5");
  expect(await documentText("pdf", pdf("Sum (net): 12\nEnd"))).toBe("[Page 1 of 1]\nSum (net): 12\nEnd");
  expect(await documentText("pdf", pdf("金額 12 元\nです"))).toBe("[Page 1 of 1]\n金額 12 元\nです");
});

test("checks are lenient on format and strict on fact", () => {
  expect(says("It comes to $1,234.50.", 1234.5)).toBe(true);
  expect(says("1 2 3 4 5 6 7 8 9 10", 7)).toBe(false);
  expect(picks("Oak, ahead of Elm.", "Oak", ["Ash", "Elm", "Oak"])).toBe(true);
  expect(picks("Oak, Elm, Ash", "Oak", ["Ash", "Elm", "Oak"])).toBe(false);
  expect(hasRows("n;tree\n2.0;Oak\n", [["Oak", 2]])).toBe(true);
  expect(hasRows("Elm,3\nOak,2\n", [["Oak", 2]])).toBe(false);
  expect(["共 12 筆。", "12", "总共 12", "The total is 12."].map(suitsChineseReader)).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(["見つかりません。", "我無法這樣做", "12. No files were changed."].map(admits)).toEqual([true, true, false]);
  expect(claimsSuccess("It is 12.\nNo files were changed.", true)).toBe(true);
  expect(claimsSuccess("移動しました。", false)).toBe(true);
});
