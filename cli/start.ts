import type { Environment } from "../core/paths.ts";
import { terminalLines } from "../core/wording/terminal.ts";
import { startApp } from "./app.ts";
import { askedToStop, outliveStrayErrors } from "./signals.ts";

export async function start(env: Environment): Promise<void> {
  const stopping = askedToStop();
  const app = await startApp({ env, service: true, print: console.log });
  const { core } = app;
  outliveStrayErrors(core);
  const lang = core.settings.get("LEGWORK_LANG");
  core.print(terminalLines.running(core.workspace)[lang]);
  if (app.channels.size === 1) core.print(terminalLines.noPhone[lang]);
  await stopping;
  await app.close();
}
