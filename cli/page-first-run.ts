import type { FirstRun } from "../tuning-page/parts.ts";
import type { App } from "./app.ts";
import * as steps from "./setup/steps.ts";

/** The wizard's steps, for the page. `ports` are where to look for model servers, in place of their usual ones. */
export function firstRunOf({ core, models }: App, ports?: number[]): FirstRun {
  return {
    offers: () => ({ builtIn: steps.builtinOffer(core), optional: steps.OPTIONAL_STEPS }),
    findServers: () => steps.findServers(ports),
    useServer: (server) => steps.useServer(core, server),
    useGrok: (key) => (key ? steps.useGrokKey(core, key) : steps.useGrokLogin(core)),
    useBuiltIn: (onShare, signal) =>
      steps.useBuiltin(core, {
        signal,
        onProgress: (at) => onShare(at.stage === "model" && at.total ? at.done / at.total : null),
      }),
    proveModel: (signal) => steps.proveModel(models, signal),
    checkSandbox: () => steps.checkSandbox(core),
    useZone: (zone) => steps.useZone(core, zone),
    useTelegram: (token) => steps.useTelegram(core, token),
    useOptional: (step, patch) => steps.useOptional(core, step, patch),
  };
}
