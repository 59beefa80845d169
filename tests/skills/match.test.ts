import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { HELD_OUT, LABELLED, UNRELATED } from "./requests.ts";
import { skillText, testLibrary } from "./rig.ts";

const PUBLIC = resolve(import.meta.dirname, "../../../shared/data/skills");

describe.skipIf(!existsSync(PUBLIC))("fourteen public skills", () => {
  const inTopThree = (requests: typeof LABELLED) => {
    const { matches } = testLibrary({ LEGWORK_SKILL_FOLDERS: PUBLIC });
    return requests.filter(([request, skill]) => matches(request).slice(0, 3).includes(skill)).length;
  };

  test("all load", () => {
    const { skills, broken } = testLibrary({ LEGWORK_SKILL_FOLDERS: PUBLIC }).library.current();
    expect(broken).toEqual([]);
    expect(skills.filter(({ file }) => file.startsWith(PUBLIC))).toHaveLength(14);
  });

  test("the right one is in the top three for nine requests in ten", () => {
    expect(inTopThree(LABELLED) / LABELLED.length).toBeGreaterThanOrEqual(0.9);
  });

  test("and for most requests that the matcher was not tuned on", () => {
    expect(inTopThree(HELD_OUT) / HELD_OUT.length).toBeGreaterThanOrEqual(0.8);
  });

  test("unrelated chat loads none", () => {
    const { matches } = testLibrary({ LEGWORK_SKILL_FOLDERS: PUBLIC });
    expect(UNRELATED.filter((chat) => matches(chat).length > 0)).toEqual([]);
  });
});

test.each([
  ["tidy my Downloads", ["tidy-up"]],
  ["幫我整理下載資料夾", ["tidy-up"]],
  ["put these receipts into a spreadsheet", ["tabulate-costs"]],
  ["total the receipts into total.txt", []],
  ["total expenses.csv", []],
  ["what is in the first sheet?", []],
  ["今月の経費精算をお願い", ["tabulate-costs"]],
  ["research standing desks for me", ["web-research"]],
  ["my disk is full", ["free-disk-space"]],
  ["list the files in this folder", []],
  ["sort the lines of a.txt and save them in the folder", []],
  ["am I free on Friday?", []],
  ["is there space in the car?", []],
  ["find a table for two", []],
  ["幫我整理一下這段話", []],
])("of the bundled skills, %s loads %j", (request, skills) => {
  expect(testLibrary().matches(request)).toEqual(skills);
});

test("Chinese and Japanese descriptions match on two words, and not on one", () => {
  const { write, matches } = testLibrary();
  write("a/SKILL.md", skillText("minutes", "把會議錄音的逐字稿整理成摘要與待辦事項"));
  write("b/SKILL.md", skillText("deploy-jp", "サーバーの設定を確認して本番環境に反映する"));
  expect(matches("幫我把這份逐字稿做成摘要")).toEqual(["minutes"]);
  expect(matches("サーバーに反映してください")).toEqual(["deploy-jp"]);
  for (const chat of ["明天的會議幾點？", "逐字稿在哪", "設定を教えて"]) expect(matches(chat)).toEqual([]);
});

test("a trigger matches as whole words, in any form of them", () => {
  const { write, matches } = testLibrary();
  write("a/SKILL.md", skillText("x1", "Nothing alike", "", "triggers: [art, ship it]\n"));
  expect([matches("Shipping it!"), matches("modern ART")]).toEqual([["x1"], ["x1"]]);
  expect(matches("start the ship")).toEqual([]);
});
