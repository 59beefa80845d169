import type { Core } from "../../core/core.ts";
import { shortPath } from "../../core/paths.ts";
import { paragraphs } from "../../core/text.ts";
import { scriptLines } from "../../core/wording/scripts.ts";
import { ungroundedFigures } from "../../runner/grounding/figures.ts";
import type { GuidedRequest, Move } from "../../runner/guide.ts";
import type { Rehearser } from "../script/rehearse.ts";
import { type Look, passagesSchema } from "./look.ts";
import { complete, messagesFor } from "./prompts.ts";

const PASSAGES_TOKENS = 700;

/** A question about what some file says: a search, then an answer from the passages. */
export async function lookUp(
  { core, rehearser }: { core: Core; rehearser: Rehearser },
  request: GuidedRequest,
  look: Look,
): Promise<Move> {
  const { scope, signal, words } = request;
  const { lang } = scope;
  const named = look.things.map(({ path }) => path);
  const names = named.map((path) => shortPath(path, core.workspace));
  const paths = look.loose ? [...named, core.workspace] : named;
  const query = look.loose ? words : names.reduce((rest, name) => rest.replace(name, " "), words);
  const found = await rehearser.run({ kind: "search", words: query, paths, tokens: PASSAGES_TOKENS }, passagesSchema, {
    scope,
    signal,
  });
  if (found.kind !== "ran") return { kind: "tools" };

  const passages = found.value.map(({ name, text }, at) =>
    name === found.value[at - 1]?.name ? text : `[${name}]\n${text}`,
  );
  const text = core.secrets.mask(passages.join(""));
  const reply =
    text &&
    (await complete(request, messagesFor("passages", `${text}\nQuestion: ${words}`, lang), {
      maxTokens: 250,
      temperature: 0,
    }));
  if (!reply || reply.startsWith("NONE"))
    return { kind: "answer", text: scriptLines.notInFiles(look.loose ? [] : names)[lang], done: false };
  const isGrounded = ungroundedFigures(reply, [text, words]).length === 0;
  return { kind: "answer", text: isGrounded ? reply : paragraphs(scriptLines.unsure[lang], reply), done: isGrounded };
}
