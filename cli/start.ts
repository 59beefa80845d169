import type { Environment } from "../core/paths.ts";
import { terminalLines } from "../core/wording/terminal.ts";
import { startApp } from "./app.ts";
import { servePage } from "./page.ts";
import { askedToStop, outliveStrayErrors } from "./signals.ts";

/** Runs until a signal comes, or until `alongside` ends: a first run with no phone opens the terminal chat there. */
export async function start(env: Environment, alongside?: () => Promise<void>): Promise<void> {
  const stopping = askedToStop();
  const app = await startApp({ env, service: true, print: console.log });
  const { core } = app;
  outliveStrayErrors(core);
  const lang = core.settings.get("LEGWORK_LANG");
  const page = await servePage(app);
  core.print(terminalLines.running(core.workspace)[lang]);
  if (app.channels.size === 1 && !alongside) core.print(terminalLines.noPhone[lang]);
  await Promise.race([stopping, ...(alongside ? [alongside()] : [])]);
  await page?.close();
  await app.close();
}
