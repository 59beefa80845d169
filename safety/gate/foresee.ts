import { join } from "node:path";
import type { Core } from "../../core/core.ts";
import { resolvePath } from "../../core/paths.ts";
import { findProgram } from "../sandbox/environment.ts";
import { signingPartOf } from "../sandbox/git.ts";
import { type Demand, invocationDemands, pathDemands, programDemands } from "./demands.ts";
import type { Need } from "./grants.ts";
import { isFolder } from "./places.ts";
import type { Policy } from "./policy.ts";
import { invocationsOf } from "./shell-words.ts";

const CHANGES_FILES =
  /\b(?:tidy|organi[sz]e|clean|rename|move|delete|remove|dedupe|deduplicate|sort\b.{0,80}\binto)\b|整理|清理|分類|改名|重新命名|移動|移到|搬|刪除|片付|削除/i;
const FORBIDS = /\b(?:not|never|without)\b|n't\b|不要|別|勿|ないで/i;
const PATH = /(?<![\w:/.])~?\/[^\s"'`,;()，。、：）」]+/g;
const FOLDERS_BY_NAME = {
  Downloads: /\b(?:my downloads|downloads? folder)\b|下載(?:資料夾|項目)|ダウンロードフォルダ/i,
  Desktop: /\bmy desktop\b|桌面|デスクトップ/i,
};

function foldersChangedBy(core: Core, sentence: string): string[] {
  if (!CHANGES_FILES.test(sentence) || FORBIDS.test(sentence)) return [];
  const { userHome } = core.paths;
  const written = (sentence.match(PATH) ?? []).map((path) =>
    [path, path.replace(/\P{ASCII}+$/u, "")]
      .map((form) => resolvePath(form.replace(/[.!?:]+$|\/\*.*/, ""), core.workspace, userHome))
      .find(isFolder),
  );
  const named = Object.entries(FOLDERS_BY_NAME).map(([name, words]) =>
    words.test(sentence) ? join(userHome, name) : undefined,
  );
  return (written.length > 0 ? written : named).flatMap((path) => (path && isFolder(path) ? path : []));
}

/**
 * What a goal and its plan will clearly need: a folder that they say to change, and a quoted command of a program
 * with a profile. A miss costs one question later, and a wrong guess a needless one, so this guesses little.
 */
export function needsForeseen(core: Core, policy: Policy, texts: readonly string[]): Need[] {
  const sentences = texts.flatMap((text) => text.split(/[\n。！？]|[.!?]\s/));
  const folders = sentences.flatMap((sentence) => foldersChangedBy(core, sentence));
  const programs = texts
    .flatMap((text) => text.match(/`[^`\n]+`/g) ?? [])
    .flatMap((quoted) => invocationsOf(quoted.slice(1, -1), core.workspace, core.paths.userHome))
    .filter((invocation) => invocation.args.length > 0 && findProgram(core, invocation.program))
    .filter((invocation) => invocationDemands(policy, invocation).length === 0);
  const demands: Demand[] = [
    ...folders.flatMap((folder) => pathDemands(core, policy, "write", folder)),
    ...programs.flatMap((invocation) => programDemands(core, policy, signingPartOf(invocation))),
  ];
  return demands.flatMap((demand) => (demand.kind === "folder" || demand.kind === "program" ? demand : []));
}
