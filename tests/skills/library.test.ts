import { rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { readSkill, readSkillText, skillFileText } from "../../skills/skill-file.ts";
import { skillText, testLibrary, writeUnder } from "./rig.ts";

const PROSE = "Tidy notes. Use when: asked about #12";
const CLEAN = skillText("demo", PROSE, "Do it.", "triggers: [sort notes, 整理筆記]\nalways: true\n");

test.each([
  ["a colon and a hash in the description", CLEAN],
  ["a BOM and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["blank lines and trailing spaces", `\n\n${CLEAN.replaceAll("\n", "  \n\n")}`],
  ["a folded description", CLEAN.replace(PROSE, ">\n  Tidy notes.\n  Use when: asked about #12")],
  ["a wrapped description", CLEAN.replace(" Use when", "\n  Use when")],
  ["a description on the next line", CLEAN.replace(PROSE, `\n  ${PROSE}`)],
  ["quotes", CLEAN.replace(PROSE, `'${PROSE}'`).replace("demo", '"demo"')],
  ["comments", CLEAN.replace("demo", "demo # mine").replace("#12", "#12  # see below")],
  ["capitals and yes", CLEAN.replace("name:", "Name:").replace("description:", "Description:").replace("true", "Yes")],
  ["triggers without brackets", CLEAN.replace("[sort notes, 整理筆記]", "sort notes，整理筆記")],
  ["its extras under metadata", CLEAN.replace("triggers", "metadata:\n  triggers").replace("always", "  always")],
  ["no-break spaces", CLEAN.replaceAll(" ", "\u00a0")],
  ["another program's fields", CLEAN.replace("always", "argument-hint: [file] [to]\ntools:\n- Bash(a: b)\n\nalways")],
  ["a description in paragraphs", CLEAN.replace(" Use when", "\n\n  Use when")],
  ["no name", CLEAN.replace("name: demo\n", "")],
])("I4: a skill with %s loads the same", (_, text) => {
  const file = testLibrary().write("demo/SKILL.md", text);
  expect(readSkill(file)).toEqual({
    kind: "skill",
    file,
    name: "demo",
    description: PROSE,
    triggers: ["sort notes", "整理筆記"],
    always: true,
  });
});

test.each([
  ["no front matter", "# Demo", /must start with/],
  ["no description", "---\nname: demo\n---\n", /description must be/],
  ["bad YAML", skillText("demo", "x", "", "triggers: [a\n"), /not valid YAML.*line [45]/],
  ["an unclear always", skillText("demo", "x", "", "always: sometimes\n"), /always must be true or false/],
  ["bad triggers", skillText("demo", "x", "", "triggers:\n  - a: b\n"), /triggers must be a list/],
  ["UTF-16", Buffer.from(CLEAN, "utf16le"), /UTF-8/],
  ["too much text", CLEAN + "x".repeat(300_000), /over 256 KB/],
])("I4: a skill with %s is listed with the reason, and costs only itself", (_, text, reason) => {
  const { library, write } = testLibrary();
  const file = write("demo/SKILL.md", text);
  write("other/skill.md", skillText("other", "Fine"));
  expect(library.current().broken).toMatchObject([{ file, problem: { en: expect.stringMatching(reason) } }]);
  expect(library.named("other")).toBeDefined();
});

test("a saved skill reads back as it was given", () => {
  const { write } = testLibrary();
  const prose = fc.array(fc.constantFrom("a", ":", "#", '"', "'", "-", "---", "[", "\\", "|", "好", " "), {
    minLength: 1,
  });
  fc.assert(
    fc.property(prose, (pieces) => {
      const description = pieces.join("").replace(/ +/g, " ").trim() || "x";
      const file = write("demo/SKILL.md", skillFileText({ name: "demo", description }, "---\nbody"));
      expect(readSkill(file)).toMatchObject({ description });
    }),
    { seed: 7 },
  );
});

test("any front matter gives a skill with its instructions whole, or a reason", () => {
  const { write } = testLibrary();
  const piece = fc.constantFrom(
    ..."description:|name:|metadata:|triggers:|x:|\n|\r\n|\t| |- |[|{|&a |*a|!!|>|'|#|好".split("|"),
  );
  const isRead = fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
    const file = write("demo/SKILL.md", `---\n${pieces.join("")}\n---\nDo it.\n---\nThen stop.`);
    const skill = readSkill(file);
    if (skill.kind === "broken") expect(skill.problem.en).not.toContain("undefined");
    expect(readSkillText(file)).toMatchObject({ body: "Do it.\n---\nThen stop." });
  });
  fc.assert(isRead, { seed: 7, numRuns: 150 });
});

test("adding, editing and removing a skill apply without a restart, also through a link", async () => {
  const { core, library, write } = testLibrary();
  const described = (name: string, description?: string) =>
    vi.waitFor(() => expect(library.named(name)?.description).toBe(description), 20_000);
  await described("demo", undefined);
  const file = write("work/demo/SKILL.md", skillText("demo", "One"));
  await described("demo", "One");
  write("work/demo/SKILL.md", skillText("demo", "Two"));
  await described("demo", "Two");
  rmSync(file);
  await described("demo", undefined);

  const real = writeUnder(core.paths.userHome, "dotfiles/demo.md", skillText("demo", "Three"));
  symlinkSync(real, file);
  await described("demo", "Three");
  writeUnder(dirname(real), "demo.md", skillText("demo", "Four"));
  await described("demo", "Four");
});

test("the data folder wins over a listed folder and the bundle, and what is not used says why", () => {
  const { core, library, write } = testLibrary();
  write("mine/SKILL.md", skillText("tidy-up", "Mine"));
  write("empty/notes.txt", "");
  const shadowed = writeUnder(core.paths.userHome, "more/x/SKILL.md", skillText("Tidy Up", "Theirs"));
  expect(library.current().broken).toHaveLength(1);
  core.settings.save({ LEGWORK_SKILL_FOLDERS: "~/more, ~/typo" });
  expect(library.named("tidy-up")?.description).toBe("Mine");
  expect(library.current().broken.map(({ file }) => file)).toEqual([
    join(core.paths.skills, "empty"),
    join(core.paths.userHome, "typo"),
    shadowed,
  ]);
});
