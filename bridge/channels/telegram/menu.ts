import { LANGS, type Lang } from "../../../core/wording/line.ts";
import type { Command } from "../../chat/command.ts";
import { parseMarkdown } from "../markdown/parse.ts";
import type { Client } from "./client.ts";

const DESCRIPTION_CHARS = 256;

/**
 * Telegram picks a menu by the phone's language, and `fallback` serves the languages that have none. Groups get no
 * menu, since commands do not work there. A failure costs only the menu, until the next start.
 */
export async function publishMenus(client: Client, commands: readonly Command[], fallback: Lang, signal: AbortSignal) {
  for (const language_code of [undefined, ...LANGS]) {
    const menu = commands.map(({ name, help }) => ({
      command: name,
      description: parseMarkdown(help[language_code ?? fallback]).text.slice(0, DESCRIPTION_CHARS),
    }));
    const scope = { type: "all_private_chats" } as const;
    const outcome = await client.call("setMyCommands", { commands: menu, scope, language_code }, { signal });
    if (outcome.kind !== "ok") return;
  }
}
