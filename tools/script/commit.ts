import { setImmediate } from "node:timers/promises";
import type { Core } from "../../core/core.ts";
import { messageOf } from "../../core/errors.ts";
import { shortPath } from "../../core/paths.ts";
import type { Changes } from "../../runner/confinement.ts";
import type { Effect } from "../../runner/tool.ts";
import { make, pathsOf, stampAt, wasMade } from "./apply.ts";
import type { Step } from "./protocol.ts";
import type { ScriptStore, StoredScript } from "./store.ts";

/** The chat gets a turn after this many steps. */
const STEPS_AT_A_TIME = 20;

export interface Committer extends Pick<Changes, "before" | "after"> {
  core: Core;
  store: ScriptStore;
}

/** A file that is moved or copied is read too: otherwise a move would bring a closed file into the open. */
export function effectsOf(steps: readonly Step[]): Effect[] {
  const read = steps.flatMap((step) => ("from" in step ? step.from : []));
  const written = steps.flatMap((step) => (step.kind === "copy" ? step.path : pathsOf(step)));
  return [
    ...Array.from(new Set(read), (path) => ({ kind: "read" as const, path })),
    ...Array.from(new Set(written), (path) => ({ kind: "write" as const, path })),
  ];
}

/**
 * Gives the real files a rehearsal's changes, unless a file that it depends on has changed since. Each step is counted
 * as it is made, so after a kill the same call goes on from the next.
 */
export async function commit({ core, store, before, after }: Committer, script: StoredScript): Promise<void> {
  const { steps, stamps } = script.rehearsal;
  const underWay = script.state === "applying" ? steps[script.made] : undefined;
  const first = script.made + (underWay && wasMade(underWay) ? 1 : 0);
  const effects = effectsOf(steps.slice(first));
  await before(effects, script.scope);
  try {
    const ours = new Set(steps.slice(0, first).flatMap(pathsOf));
    const ofFiles = steps.flatMap((step) => (step.kind.endsWith("folder") ? [] : pathsOf(step)));
    const stale = [...new Set([...Object.keys(stamps), ...ofFiles])].find(
      (path) => !ours.has(path) && stampAt(path) !== (stamps[path] ?? ""),
    );
    if (stale) return store.update(script, { state: "stale", made: first, error: shortPath(stale, core.workspace) });

    core.db.durably(() => store.update(script, { state: "applying", made: first }));
    for (const step of steps.slice(first)) {
      await make(step);
      store.update(script, { made: script.made + 1 });
      if (script.made % STEPS_AT_A_TIME === 0) await setImmediate();
    }
    store.update(script, { state: "applied" });
  } catch (error) {
    const path = shortPath(steps[script.made]?.path ?? "", core.workspace);
    store.update(script, { state: "broken", error: `${path}: ${messageOf(error).replace(/, \w+ '.*/s, "")}` });
  } finally {
    after(effects, script.scope);
  }
}
