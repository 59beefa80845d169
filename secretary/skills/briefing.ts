import { dirname } from "node:path";
import type { Settings } from "../../core/settings/settings.ts";
import { estimateTokens, headOf } from "../../core/tokens.ts";
import type { Briefing } from "../../runner/runner.ts";
import { namesIn } from "../../safety/exact-path.ts";
import type { SkillLibrary } from "../../skills/library.ts";
import { readSkillText, type Skill } from "../../skills/skill-file.ts";

/** A shorter start of a skill teaches less than its description does. */
const SHORTEST_PAGE_TOKENS = 150;

const readOn = (skill: Skill, from: number) =>
  `use_tool ${JSON.stringify({ name: "read_skill", input: { skill: skill.name, ...(from > 0 && { from }) } })}`;

const mention = (skill: Skill) => `Skill ${skill.name}: ${headOf(skill.description, 50)} Read it: ${readOn(skill, 0)}`;

/** As much of a skill's instructions as fits, from the character `from`, and how to read on. */
export function pageOf(skill: Skill, from: number, room: number): { text: string; whole: boolean } | undefined {
  const file = readSkillText(skill.file);
  if (file.kind === "broken") return undefined;
  const folder = dirname(skill.file);
  const title = `Skill ${skill.name}${namesIn(folder).length > 1 ? ` (its files are in ${folder})` : ""}:\n`;
  const rest = (file.body || skill.description).slice(from);
  if (estimateTokens(title + rest) <= room) return { text: title + (rest || "(no more)"), whole: true };

  const more = (next: number) => `\n[It goes on: ${readOn(skill, next)}]`;
  const head = headOf(rest, room - estimateTokens(title + more(file.body.length)));
  const lineEnd = head.lastIndexOf("\n") + 1;
  const page = lineEnd > head.length / 2 ? head.slice(0, lineEnd) : head;
  return page ? { text: title + page + more(from + page.length), whole: false } : undefined;
}

/** Each skill whole if it fits. The first that does not is begun, and the others are only mentioned. */
function notesFor(skills: readonly Skill[], room: number): string[] {
  const notes: string[] = [];
  let left = room;
  let begun = false;
  for (const [at, skill] of skills.entries()) {
    if (left < 20) break;
    const forOthers = skills.slice(at + 1, at + 3).reduce((sum, next) => sum + estimateTokens(mention(next)), 0);
    const share = Math.max(left - forOthers, left / 2);
    const page = pageOf(skill, 0, share);
    const shown: boolean = page !== undefined && (page.whole || (!begun && share >= SHORTEST_PAGE_TOKENS));
    const note = page && shown ? page.text : mention(skill);
    if (estimateTokens(note) > left) continue;
    begun ||= shown && !page?.whole;
    notes.push(note);
    left -= estimateTokens(note);
  }
  return notes;
}

export function skillBriefing(library: SkillLibrary, settings: Settings): Briefing {
  return (words, _scope, room) => {
    const mode = settings.get("LEGWORK_SKILLS");
    if (mode === "off") return [];
    const { skills, matcher } = library.current();
    const matches = matcher.match(words).filter(({ always }) => !always);
    const wanted = mode === "all" ? [...matches, ...skills] : matches.slice(0, settings.get("LEGWORK_SKILL_LIMIT"));
    return notesFor([...new Set([...skills.filter(({ always }) => always), ...wanted])], room);
  };
}
