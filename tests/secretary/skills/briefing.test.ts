import fc from "fast-check";
import { expect, test } from "vitest";
import { estimateTokens } from "../../../core/tokens.ts";
import { pageOf, skillBriefing } from "../../../secretary/skills/briefing.ts";
import { skillText, testLibrary } from "../../skills/rig.ts";

const SCOPE = { work: "w", chat: "telegram:1", lang: "en" } as const;
const LONG = Array.from({ length: 300 }, (_, line) => `Step ${line}: 做這件事 🙂`).join("\n");

test("the mode and the limit decide what is loaded", () => {
  const { core, library, write } = testLibrary();
  for (const name of ["a1", "a2", "a3", "a4"])
    write(`${name}/SKILL.md`, skillText(name, "x", "Do it.", "triggers: zebra\n"));
  write("tone/SKILL.md", skillText("tone", "x", "Be brief.", "always: true\n"));
  const loaded = (words: string) =>
    skillBriefing(library, core.settings)(words, SCOPE, 5000).map((note) => note.split(/[ :]/)[1]);
  expect(loaded("hi")).toEqual(["tone"]);
  expect(loaded("zebra")).toEqual(["tone", "a1", "a2", "a3"]);
  core.settings.save({ LEGWORK_SKILL_LIMIT: "1" });
  expect(loaded("zebra")).toEqual(["tone", "a1"]);
  core.settings.save({ LEGWORK_SKILLS: "all" });
  expect(loaded("hi")).toHaveLength(library.current().skills.length);
  core.settings.save({ LEGWORK_SKILLS: "off" });
  expect(loaded("zebra")).toEqual([]);
});

test("a skill's folder is named only when it holds other files", () => {
  const { library, write } = testLibrary();
  write("a1/SKILL.md", skillText("a1", "x"));
  const page = () => pageOf(library.named("a1")!, 0, 500)?.text;
  expect(page()).toBe("Skill a1:\nDo it.");
  write("a1/total.py", "");
  expect(page()).toMatch(/^Skill a1 \(its files are in \/.*\/a1\):/);
});

test("in any room the notes fit, and a long skill's pages add up to all of it", () => {
  const { core, library, write } = testLibrary();
  for (const name of ["a1", "a2", "a3"]) write(`${name}/SKILL.md`, skillText(name, "x", LONG, "triggers: zebra\n"));
  fc.assert(
    fc.property(fc.nat(3000), (room) => {
      expect(estimateTokens(skillBriefing(library, core.settings)("zebra", SCOPE, room).join(""))).toBeLessThanOrEqual(
        room,
      );
      let read = "";
      for (let from: string | undefined = "0"; from; ) {
        const { text } = pageOf(library.named("a1")!, Number(from), room + 150)!;
        read += text.replace(/^.*\n/, "").replace(/\n\[It goes on.*$/, "");
        from = /"from":(\d+)/.exec(text)?.[1];
      }
      expect(read).toBe(LONG);
    }),
    { seed: 7, numRuns: 25 },
  );
});
