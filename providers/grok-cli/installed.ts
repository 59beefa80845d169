import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Core } from "../../core/core.ts";
import { resolvePath } from "../../core/paths.ts";

type Site = Pick<Core, "env" | "paths" | "settings">;

/** The version whose tool list and prompt handling were checked by running it. */
export const TESTED_VERSION = "1.0.41";

/** The CLI gets a home of its own, so that the owner's hooks, plugins and MCP servers are never loaded into it. */
export const grokHome = (core: Site) => join(core.paths.home, "grok");

export function grokProgram({ settings, env, paths }: Site): string | undefined {
  const name = settings.get("GROK_CLI");
  if (name.includes("/")) return [resolvePath(name, paths.userHome, paths.userHome)].find(existsSync);
  // A service's PATH often lacks the folder in which the CLI installs itself.
  const folders = [...(env.PATH ?? "").split(delimiter).filter(isAbsolute), join(paths.userHome, ".grok", "bin")];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

/** The file is the CLI's: Legwork only sees that it is there. */
export const hasSignedIn = (core: Site) => existsSync(join(grokHome(core), "auth.json"));

/** Whether the CLI is installed and has been signed in. It starts nothing. */
export const grokCliReady = (core: Site) => hasSignedIn(core) && grokProgram(core) !== undefined;

/** The CLI's own sign-in, to be run on the owner's terminal with `env` added. */
export function grokLogin(core: Site): { command: string; args: string[]; env: Record<string, string> } {
  const command = grokProgram(core) ?? core.settings.get("GROK_CLI");
  return { command, args: ["login", "--device-auth"], env: { GROK_HOME: grokHome(core) } };
}
