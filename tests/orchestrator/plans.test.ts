import fc from "fast-check";
import { expect, test } from "vitest";
import { nameFrom, stepsFrom, usableCheck } from "../../orchestrator/plans.ts";
import { afterFailure } from "../../orchestrator/policy.ts";
import type { Setback, Step } from "../../orchestrator/step.ts";
import { step } from "./rig.ts";

test.each([
  ["test -s out.txt", "test -s out.txt"],
  ["`test -s out.txt`", "test -s out.txt"],
  ["```sh\ntest -s out.txt\n```", "test -s out.txt"],
  ["test -f a && echo yes || echo no", "test -f a && echo yes"],
  ["grep -q x a || true", "grep -q x a"],
  ["echo 6 | grep -qf - total.txt", "echo 6 | grep -qf - total.txt"],
  ["echo 'The file is done'", ""],
  ["test -f a; echo $?", "test -f a"],
  ["if [ -s a ]; then echo yes; else echo no; fi", "[ -s a ]"],
  ["if [ -s a ]; then exit 0; else exit 1; fi", "if [ -s a ]; then exit 0; else exit 1; fi"],
  ["grep x a | wc -l", ""],
  ["test $(grep x a | wc -l) -eq 3", "test $(grep x a | wc -l) -eq 3"],
  ["grep -q 'a|cat' b", "grep -q 'a|cat' b"],
  ["test -s a && cat a | head -3", "test -s a && cat a | head -3"],
  ["ls -l", ""],
  ["ls -l a", "ls -l a"],
  ["find . -name a.txt", ""],
  ["find . -name a.txt | grep -q .", "find . -name a.txt | grep -q ."],
  ["test -f /path/to/output.csv", ""],
  ["true", ""],
  ["N/A", ""],
])("the check %j is run as %j", (written, run) => expect(usableCheck(written)).toBe(run));

test("an over-long plan is regrouped in order, with no task or check lost and no step needing a later one", () => {
  const needs = fc.array(fc.array(fc.integer({ min: -2, max: 40 }), { maxLength: 3 }), { minLength: 1, maxLength: 30 });
  fc.assert(
    fc.property(needs, fc.integer({ min: 1, max: 9 }), (lists, most) => {
      const written = lists.map((needs, at) => step(`t${at}`, { needs, check: `c${at}` }));
      const steps = stepsFrom({ name: "", steps: written }, most);
      expect(steps).toHaveLength(Math.min(most, written.length));
      expect(steps.flatMap(({ task }) => task.split("\n"))).toEqual(written.map(({ task }) => task));
      expect(steps.flatMap(({ check }) => check.match(/c\d+/g))).toEqual(written.map(({ check }) => check));
      for (const [at, { needs }] of steps.entries()) expect(needs.filter((need) => need >= at)).toEqual([]);
    }),
    { seed: 1 },
  );
});

test("a stutter is one step, but a task may come back later", () => {
  const written = ["test", "Test ", "", "fix", "test"].map((task) => step(task, { needs: [2] }));
  expect(stepsFrom({ name: "", steps: written }, 7).map(({ task, needs }) => [task, needs])).toEqual([
    ["test", []],
    ["fix", [0]],
    ["test", [0]],
  ]);
});

test("a plan that goes round in circles is run once", () => {
  const written = [..."abcabcab"].map((task) => step(task));
  expect(stepsFrom({ name: "", steps: written }, 7).map(({ task }) => task)).toEqual([..."abc"]);
});

test("a for_each that is copied to every step makes one loop", () => {
  const written = ["read", "total", "write"].map((task) => step(task, { for_each: "r/*.pdf" }));
  const loops = stepsFrom({ name: "", steps: written }, 7).map(({ forEach }) => forEach);
  expect(loops).toEqual(["r/*.pdf", undefined, undefined]);
});

test.each([
  ["  Tidy\nthe desk ", "Tidy the desk"],
  ["total each of these three CSV files and write a summary for the whole quarter", /^total each of these .*\w…$/],
  ["把這三個檔案各自加總，然後寫一份摘要給我看", "把這三個檔案各自加總，然…"],
])("a name is made from %j", (goal, name) => expect(nameFrom(goal)).toMatch(name));

test.each([
  ["rejected", { tries: 1 }, false, "retry"],
  ["rejected", { tries: 2 }, false, "split"],
  ["looping", { tries: 1 }, false, "split"],
  ["rejected", { tries: 1, depth: 3 }, true, "retry"],
  ["too-big", { tries: 1, depth: 3 }, false, "skip"],
  ["too-big", { tries: 1, depth: 3 }, true, "escalate"],
  ["rejected", { tries: 1, escalated: true }, true, "skip"],
])("%s with %j, escalation %j: %s", (kind, state, canEscalate, remedy) => {
  const failed = { depth: 0, escalated: false, ...state } as Step;
  expect(afterFailure(failed, { kind } as Setback, { splitDepth: 3, canEscalate })).toBe(remedy);
});
