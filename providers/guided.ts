import type { Core } from "../core/core.ts";

const GUIDED_UNDER_PARAMETERS = 4e9;

/** Whether code steers a model on this computer. One of unknown size is left to itself. */
export function isGuided({ settings }: Pick<Core, "settings">, parameters = Number.POSITIVE_INFINITY): boolean {
  const wanted = settings.get("LOCAL_GUIDED");
  return wanted === "auto" ? parameters < GUIDED_UNDER_PARAMETERS : wanted === "on";
}
