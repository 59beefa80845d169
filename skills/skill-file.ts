import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname } from "node:path";
import * as z from "zod";
import { codeOf } from "../core/errors.ts";
import type { Line } from "../core/wording/line.ts";
import { skillProblems } from "../core/wording/skills.ts";

const LARGEST_SKILL_KB = 256;
const LONGEST_HEADER = 16_000;

export interface Skill {
  kind: "skill";
  /** The absolute path of its SKILL.md. */
  file: string;
  name: string;
  description: string;
  /** Phrases that load it whatever else the message says. */
  triggers: string[];
  always: boolean;
}

export interface BrokenSkill {
  kind: "broken";
  file: string;
  problem: Line;
}

/** A SKILL.md as text with plain line ends, and that text cut into its front matter and its instructions. */
export interface SkillText {
  kind: "text";
  whole: string;
  header: string;
  body: string;
}

export const broken = (file: string, problem: Line): BrokenSkill => ({ kind: "broken", file, problem });

export function readSkillText(file: string): SkillText | BrokenSkill {
  let bytes: Buffer;
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return broken(file, skillProblems.noFile);
    if (stats.size > LARGEST_SKILL_KB * 1024) return broken(file, skillProblems.tooLarge(LARGEST_SKILL_KB));
    bytes = readFileSync(file);
  } catch (error) {
    return broken(file, skillProblems.unreadable(codeOf(error) ?? "?"));
  }
  if (!isUtf8(bytes) || bytes.includes(0)) return broken(file, skillProblems.notUtf8);
  const whole = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  const parts = /^(\s*---[ \t]*\n.*?)(?<=\n)---[ \t]*(?:\n|$)/s.exec(whole);
  if (!parts?.[1]) return broken(file, skillProblems.noHeader);
  // Text copied from a web page has no-break spaces, which YAML does not take for spaces.
  const header = parts[1].replaceAll("\u00a0", " ");
  return { kind: "text", whole, header, body: whole.slice(parts[0].length).trim() };
}

const oneLine = z.string().transform((text) => text.replace(/\s+/g, " ").trim());
const lowerKeys = (fields: unknown) =>
  fields && typeof fields === "object"
    ? Object.fromEntries(
        Object.entries(fields).flatMap(([key, value]) => (value === "" ? [] : [[key.toLowerCase(), value]])),
      )
    : {};
const extras = {
  triggers: z.union([z.array(oneLine), z.string().transform((text) => text.split(/[,，、\n]/))]).optional(),
  always: z.stringbool().optional(),
};
const fields = z.preprocess(
  lowerKeys,
  z.object({
    name: oneLine.pipe(z.string().min(1).max(64)).optional(),
    description: oneLine.pipe(z.string().min(1)),
    ...extras,
    // The Agent Skills format keeps a client's own fields here.
    metadata: z.preprocess(lowerKeys, z.object(extras)).optional(),
  }),
);

/** The fields that are read. Another program's, such as `argument-hint: [a] [b]`, need not even be valid YAML. */
const OWN_FIELD = /^(?:name|description|triggers|always|metadata)[ \t]*:/i;

/** Blanks the other fields, which keeps the line numbers of errors. */
const ownFieldsOf = (header: string) =>
  header.replace(/^[\w-]+[ \t]*:.*(?:\n(?:[ \t].*|- .*)?$)*/gm, (field) =>
    OWN_FIELD.test(field) ? field : field.replace(/.+/g, ""),
  );

/** People write a description as prose, where YAML would refuse `Use when: asked` and cut `issue #12` short. */
function quoteDescription(header: string): string {
  return header.replace(
    /^(description[ \t]*:[ \t]*(?:\n[ \t]+)?)([^\s"'>|#].*(?:\n+[ \t]+\S.*)*)/im,
    (_, key: string, prose: string) =>
      `${key} ${JSON.stringify(prose.replace(/\s#(?: .*)?$/gm, ""))}${prose.replace(/[^\n]/g, "")}`,
  );
}

/** Loaded on first use: a start whose skills have not changed never needs it. */
const yaml = () => createRequire(import.meta.url)("yaml") as typeof import("yaml");

export function readSkill(file: string): Skill | BrokenSkill {
  const text = readSkillText(file);
  if (text.kind === "broken") return text;
  if (text.header.length > LONGEST_HEADER) return broken(file, skillProblems.headerTooLong(LONGEST_HEADER));
  let header: unknown;
  try {
    // The failsafe schema reads every value as text, so `name: 2048` and `triggers: [no]` mean what they say.
    header = yaml().parse(quoteDescription(ownFieldsOf(text.header)), { schema: "failsafe", logLevel: "error" });
  } catch (error) {
    return broken(file, skillProblems.badYaml(String(error).replace(/^\w+: |:?\n.*/gs, "")));
  }
  const read = fields.safeParse(header);
  if (!read.success) return broken(file, skillProblems.badField(String(read.error.issues[0]?.path.at(-1))));
  const { name = basename(dirname(file)), description, metadata } = read.data;
  const triggers = (read.data.triggers ?? metadata?.triggers ?? []).flatMap((trigger) => trigger.trim() || []);
  return { kind: "skill", file, name, description, triggers, always: read.data.always ?? metadata?.always ?? false };
}

export function skillFileText(header: { name: string; description: string; triggers?: string[] }, body: string) {
  return `---\n${yaml().stringify(header, { lineWidth: 0 })}---\n\n${body.trim()}\n`;
}

/** A skill's name as one safe folder name; empty when it has no letter or digit. */
export function folderNameOf(name: string): string {
  return (name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-");
}
