import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Puts a signed-in `grok` in a home folder, where Legwork looks for one. `command` is what it really runs. */
export function installGrok(userHome: string, command: string): void {
  for (const folder of [".grok/bin", ".legwork/grok"]) mkdirSync(join(userHome, folder), { recursive: true });
  writeFileSync(join(userHome, ".grok/bin/grok"), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  writeFileSync(join(userHome, ".legwork/grok/auth.json"), "{}");
}

/** The setting that selects it, whatever else is on the PATH. */
export const INSTALLED = { GROK_CLI: "~/.grok/bin/grok" };

/** `tools` is what its sessions say they have, and null makes it say nothing. Gives what it has been sent, by method. */
export function installFakeGrok(userHome: string, manners: { tools?: string[] | null } = {}) {
  installGrok(userHome, `'${process.execPath}' '${join(import.meta.dirname, "grok-agent.mjs")}'`);
  const home = join(userHome, ".legwork/grok");
  writeFileSync(join(home, "fake.json"), JSON.stringify(manners));
  const log = join(home, "heard.jsonl");
  return (method: string): any[] =>
    (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : [])
      .map((line) => JSON.parse(line))
      .flatMap((entry) => (entry.method === method ? [entry.params] : []));
}
