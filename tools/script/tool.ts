import * as z from "zod";
import { paragraphs } from "../../core/text.ts";
import { ANSWER_WORDS } from "../../core/wording/safety.ts";
import { scriptLines } from "../../core/wording/scripts.ts";
import {
  defineTool,
  failed,
  type Gate,
  type Question,
  succeeded,
  type Tool,
  type ToolContext,
  type ToolResult,
} from "../../runner/tool.ts";
import { changesOf } from "./changes.ts";
import { type Committer, commit, effectsOf } from "./commit.ts";
import { describeChanges } from "./describe.ts";
import type { ItemQuestion } from "./protocol.ts";
import type { Rehearser } from "./rehearse.ts";
import type { StoredScript } from "./store.ts";

export const SCRIPT = "script";

/** Given with each error, since every word of the description is sent with every request. */
const MORE_HELPERS =
  "Also: readTable(path, {sheet, dates: 'dmy'|'mdy'}), readLines, exists, append, copy, rename, sumOf(list, key), " +
  "sumBy(list, key, amount), countBy, sortBy(list, key, 'desc'), uniqueBy, isTrue(question, item). No await is needed.";

interface Parts extends Committer {
  gate: Gate;
  rehearser: Rehearser;
  answer(question: ItemQuestion, context: ToolContext): Promise<string | undefined>;
}

/** What a question about a script is bound to. `approval` is the gate's own question, when it is the gate that asks. */
const subjectSchema = z.object({ code: z.string(), approval: z.custom<Question>().optional() });

/** The changes that were really made, which may be only the first of them. */
export const madeBy = ({ rehearsal, made }: StoredScript) =>
  changesOf({ ...rehearsal, steps: rehearsal.steps.slice(0, made) });

/**
 * A script never touches the real files. It is rehearsed, and its changes are made afterwards, past the gate. One that
 * the work has already rehearsed is not run again.
 */
export function scriptTool(parts: Parts): Tool {
  const { core, store, gate, rehearser } = parts;

  async function finish(script: StoredScript, code: string, context: ToolContext): Promise<ToolResult> {
    const { steps, printed, notes } = script.rehearsal;
    const { lang } = context.scope;
    if (steps.length > 0) {
      const preview = () => describeChanges(changesOf(script.rehearsal), "preview", core.workspace, lang);
      if (script.unsure) {
        const options = [
          { label: scriptLines.apply[lang], value: "once", words: ANSWER_WORDS.once },
          { label: scriptLines.leave[lang], value: "no", words: ANSWER_WORDS.no },
        ];
        const text = core.secrets.mask(paragraphs(scriptLines.preview[lang], preview()));
        return { kind: "ask", question: { text, options, open: false, subject: { code } } };
      }
      const ruling = await gate.check(SCRIPT, effectsOf(steps), context);
      if (ruling.kind === "ask") {
        const approval = ruling.question;
        const text = core.secrets.mask(paragraphs(approval.text, preview()));
        return { kind: "ask", question: { ...approval, text, subject: { code, approval } } };
      }
      if (ruling.kind === "deny") {
        store.update(script, { state: "declined", error: ruling.reason });
        return failed(`Nothing was changed. ${ruling.reason}`);
      }
      if (context.signal.aborted) return failed("Nothing was changed.");
      await commit(parts, script);
    } else store.update(script, { state: "applied" });

    const changes = madeBy(script);
    const receipt = describeChanges(changes, "receipt", core.workspace, "en");
    const paths = [...changes.map(({ path }) => path), ...script.rehearsal.seen];
    if (script.state === "applied")
      return succeeded(paragraphs(printed.join("\n"), receipt, notes.join("\n")), { paths });
    const why = script.state === "stale" ? `${script.error} changed meanwhile.` : `Stopped at ${script.error}`;
    return failed(paragraphs(why, receipt || "Nothing was changed."));
  }

  return defineTool({
    spec: {
      name: SCRIPT,
      description:
        "Run JavaScript for any counting, sums, dates or bulk file changes. Sync helpers: readTable(csv|xlsx)→typed rows, " +
        "listFiles(dir)→{path,name,size,date}[], readText(any document), save(path,text|rows), move, remove, " +
        "ask(question,text), print.",
      example: { code: 'print(sumOf(readTable("costs.csv"), "amount"))' },
      aliases: ["run_script", "javascript", "js", "run_code", "code"],
      argumentAliases: { script: "code", source: "code", javascript: "code", program: "code" },
    },
    input: z.object({ code: z.string().min(1) }),
    effects: () => [],

    async run({ code }, context) {
      const { scope, signal } = context;
      const rehearsed = store.find(scope.work, code);
      if (rehearsed?.state === "ready") return finish(rehearsed, code, context);
      const result = await rehearser.rehearse(code, { scope, signal }, (question) => parts.answer(question, context));
      if (result.kind === "rehearsed") return finish(store.add(scope, code, result.rehearsal, false), code, context);
      return failed(`Nothing was changed. ${result.error}${result.kind === "failed" ? `\n${MORE_HELPERS}` : ""}`);
    },

    async answered(answer, question, context) {
      const { code, approval } = subjectSchema.parse(question.subject);
      const script = store.find(context.scope.work, code);
      if (script?.state !== "ready") return failed("Nothing was changed: the rehearsal is too old. Run it again.");
      if (approval) gate.settle(approval, answer, context.scope);
      if (answer !== "no") {
        store.update(script, { unsure: false });
        return finish(script, code, context);
      }
      store.update(script, { state: "declined" });
      return failed("The owner said no, and nothing was changed. Do not try another way.");
    },
  });
}
