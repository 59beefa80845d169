import { stripVTControlCharacters } from "node:util";
import { parseMarkdown } from "../../bridge/markdown/parse.ts";
import { toPlain } from "../../bridge/markdown/rich-text.ts";
import type { Shown } from "../../bridge/terminal/channel.ts";
import { type Environment, pathsFor } from "../../core/paths.ts";
import { Secrets } from "../../core/secrets.ts";
import { Settings } from "../../core/settings/settings.ts";
import type { Lang } from "../../core/wording/line.ts";

/** A model's text must not be able to move the cursor or retitle the window. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}

/** A message with its file and its numbered choices. */
export function displayOf({ text, file, options }: Shown): string {
  return printable(
    [toPlain(parseMarkdown(text)), file, ...options.map((label, index) => `  ${index + 1}. ${label}`)]
      .filter(Boolean)
      .join("\n"),
  );
}

export function terminalLang(env: Environment): Lang {
  return new Settings(env, pathsFor(env).envFile, new Secrets()).get("LEGWORK_LANG");
}
