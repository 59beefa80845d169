/** What Legwork keeps for the owner: grants, skills, memory, timers and strangers' ids. */
import { mkdirSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { describeNeed } from "../../safety/gate/questions.ts";
import { LONGEST_BRIEF, LONGEST_FACT, MOST_FACTS } from "../../secretary/memory/facts.ts";
import { scheduleOf } from "../../secretary/timers/describe.ts";
import { readSkillText, type Skill } from "../../skills/skill-file.ts";
import type { PageParts } from "../parts.ts";
import type { GrantRow, MemoryView, SkillsView, StrangerRow, TimerRow } from "../shapes.ts";
import { phraseOf } from "./phrase.ts";
import { type Call, found, idIn, Refused, type Routes, refuseAny } from "./route.ts";

const Listing = z.object({
  words: z.string().trim().max(200).default(""),
  limit: z.coerce.number().int().min(1).max(5000).default(50),
});
const Named = z.object({ name: z.string() });
const Who = z.object({ channel: z.string(), id: z.string() });

export const keptRoutes = (parts: PageParts): Routes => ({
  ...grantRoutes(parts),
  ...skillRoutes(parts),
  ...memoryRoutes(parts),
  ...timerRoutes(parts),
  ...strangerRoutes(parts),
});

const grantRoutes = ({ core, grants }: PageParts): Routes => ({
  "get /grants": (): GrantRow[] =>
    grants.list().map((grant) => ({
      id: grant.id,
      line: phraseOf(core, { en: describeNeed(grant, "en"), zh: describeNeed(grant, "zh") }),
      always: grant.answer === "always",
      grantedAt: grant.grantedAt,
    })),
  "delete /grants/:id": (call) => void found(grants.revoke(idIn(call)), "grant"),
});

function skillRoutes({ core, skills }: PageParts): Routes {
  const named = ({ input }: Call) => found(skills.named(Named.parse(input).name), "skill");
  /** Bundled skills, and those in the owner's other folders, are not the page's to move. */
  const isRemovable = ({ file }: Skill) => dirname(dirname(file)) === core.paths.skills;
  return {
    "get /skills"(): SkillsView {
      const shelf = skills.current();
      return {
        skills: shelf.skills.map((skill) => ({ ...skill, removable: isRemovable(skill) })),
        broken: shelf.broken.map(({ file, problem }) => ({ file, line: phraseOf(core, problem) })),
      };
    },
    "get /skills/:name"(call): string {
      const read = readSkillText(named(call).file);
      if (read.kind === "broken") throw new Refused(409, [read.problem.en]);
      return read.whole;
    },
    "delete /skills/:name"(call) {
      const skill = named(call);
      if (!isRemovable(skill)) throw new Refused(409, [`${skill.file} is not one of the data folder's own skills.`]);
      const [folder, bin] = [dirname(skill.file), join(core.paths.home, "removed-skills")];
      mkdirSync(bin, { recursive: true, mode: 0o700 });
      renameSync(folder, join(bin, `${basename(folder)}-${core.clock.now()}`));
      skills.rescan();
    },
  };
}

const memoryRoutes = ({ facts }: PageParts): Routes => ({
  "get /memory"({ input }): MemoryView {
    const { words, limit } = Listing.parse(input);
    return {
      brief: facts.brief(),
      longest: { brief: LONGEST_BRIEF, fact: LONGEST_FACT },
      count: facts.count(),
      facts: words ? facts.search(words, limit) : facts.newest(limit),
    };
  },
  "post /memory"({ input }) {
    const { text } = z.object({ text: z.string().trim().min(1).max(LONGEST_FACT) }).parse(input);
    if (facts.count() >= MOST_FACTS) throw new Refused(409, [`Memory is full at ${MOST_FACTS} facts. Forget some.`]);
    facts.add(text);
  },
  "post /memory/brief": ({ input }) =>
    void facts.setBrief(z.object({ text: z.string().max(LONGEST_BRIEF) }).parse(input).text),
  "delete /memory/:id": (call) => void found(facts.forget(idIn(call)), "fact"),
});

const timerRoutes = ({ core, timers }: PageParts): Routes => ({
  "get /timers": ({ input }): TimerRow[] =>
    timers.pending(Listing.parse(input).limit).map((timer) => {
      const { id, kind, text, command } = timer;
      return { id, kind, text, command, schedule: phraseOf(core, scheduleOf(timer, core)) };
    }),
  "delete /timers/:id": (call) => void found(timers.cancel(idIn(call)), "timer"),
});

function strangerRoutes({ people: { strangers } }: PageParts): Routes {
  function meant({ input }: Call) {
    const { channel, id } = Who.parse(input);
    const stranger = strangers.list().find((listed) => listed.channel === channel && listed.id === id);
    return found(stranger, "stranger");
  }
  return {
    "get /strangers": (): StrangerRow[] => strangers.list(),
    "post /strangers/:channel/:id/allow": (call) => refuseAny(strangers.allow(meant(call))),
    "delete /strangers/:channel/:id": (call) => strangers.forget(meant(call)),
  };
}
