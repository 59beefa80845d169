import type { Core } from "../../../core/core.ts";
import type { Action, Asker, Notify } from "../../../core/notice.ts";
import { shortPath } from "../../../core/paths.ts";
import { code, type Lang } from "../../../core/wording/line.ts";
import { undoLines } from "../../../core/wording/undo.ts";
import type { Jobs } from "../../../orchestrator/jobs.ts";
import { type Checkpoints, FREE_SPACE_ACTION } from "../../../safety/undo/checkpoints.ts";
import { KEPT_DAYS, type Undoing } from "../../../safety/undo/history.ts";
import { type Fate, isDone } from "../../../safety/undo/restore.ts";
import type { Command } from "../command.ts";
import { named } from "../phrases.ts";

const UNDO_ACTION = "undo";
const JOBS_SEARCHED = 50;
const MOST_OFFERED = 6;
const MOST_LISTED = 15;
/** What went wrong comes first. */
const FATES: readonly Fate[] = ["failed", "lost", "changed-since", "spared", "restored", "moved-back", "removed"];

interface Needs {
  core: Core;
  checkpoints: Checkpoints;
  notify: Notify;
  jobs(): Jobs;
}

export function undoCommand(needs: Needs): { command: Command; actions: Record<string, Action> } {
  const { core, checkpoints, notify, jobs } = needs;

  /** Returns a refusal. An undo that happened is told by a notice, so that the chat's next turn knows of it. */
  async function undo(work: string, { chat, lang }: Asker) {
    const job = jobs()
      .recent(JOBS_SEARCHED)
      .find(({ scope }) => scope.work === work);
    if (job?.status === "started" || job?.status === "running") return undoLines.busy;
    const outcome = await checkpoints.undo(work);
    if (outcome.kind === "busy") return undoLines.busy;
    if (outcome.kind !== "undone") return job ? undoLines.nothingFor(job.name) : undoLines.nothing;
    const choices = outcome.files.failed && [{ label: undoLines.tryAgain[lang], action: UNDO_ACTION, value: work }];
    notify({
      chat,
      kind: "answer",
      text: account(outcome, job?.name, core.workspace, lang),
      choices,
      joinsHistory: true,
      ends: isWhole(outcome) ? "done" : "not-done",
    });
    return undefined;
  }

  async function run(name: string, asker: Asker) {
    const { lang } = asker;
    const called = name ? named(jobs().recent(JOBS_SEARCHED), name) : [];
    if (name && called.length === 0) return { text: undoLines.noSuchJob(name)[lang] };
    const undoable = called.filter((job) => checkpoints.list().some(({ work }) => work === job.scope.work));
    if (new Set(undoable.map((job) => job.name)).size > 1) {
      const choices = undoable.slice(0, MOST_OFFERED).map((job) => ({
        label: job.name,
        action: UNDO_ACTION,
        value: job.scope.work,
      }));
      return { text: undoLines.which[lang], choices };
    }
    const work = (undoable[0] ?? called[0])?.scope.work ?? (await checkpoints.newest());
    const refusal = work === undefined ? undoLines.nothing : await undo(work, asker);
    return refusal && { text: refusal[lang] };
  }

  return {
    command: { name: "undo", help: undoLines.help, run },
    actions: {
      [UNDO_ACTION]: undo,
      [FREE_SPACE_ACTION]: async (work) => ((await checkpoints.discard(work)) ? undoLines.freed : undoLines.nothing),
    },
  };
}

const isWhole = ({ files }: Undoing) => FATES.every((fate) => isDone(fate) || !files[fate]);

function account(undoing: Undoing, name: string | undefined, workspace: string, lang: Lang): string {
  const { files, setAsideIn } = undoing;
  const lists = FATES.flatMap((fate) => {
    const paths = files[fate];
    if (!paths) return [];
    const items = paths.slice(0, MOST_LISTED).map((path) => code(shortPath(path, workspace)));
    if (paths.length > MOST_LISTED) items.push(undoLines.andMore(paths.length - MOST_LISTED)[lang]);
    return [`**${undoLines[fate][lang]}**\n${items.map((item) => `- ${item}`).join("\n")}`];
  });
  if (setAsideIn) lists.push(undoLines.setAside(setAsideIn, KEPT_DAYS)[lang]);
  return [(isWhole(undoing) ? undoLines.undone : undoLines.notAllUndone)(name)[lang], ...lists].join("\n\n");
}
