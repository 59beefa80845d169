import type { Tier } from "../model.ts";
import { matchModel } from "../model-names.ts";
import type { Usage } from "../provider.ts";

const PREFERRED: Record<Tier, string> = { main: "grok-build-0.1", fast: "grok-4-1-fast-non-reasoning" };
/** Names retire. These describe the nearest replacements, best first; among equals the newest is taken. */
const NEAREST: Record<Tier, RegExp[]> = {
  main: [/build/, /^(?!.*(fast|mini|non-reasoning))/, /^(?!.*non-reasoning)/, /./],
  fast: [/non-reasoning/, /fast|mini/, /^grok-4\.3/, /./],
};

export const isForChat = (id: string) => !/image|imagine|video|voice|tts|stt|embed|multi-agent/.test(id);

/** `grok-4-1` is 4.1, `grok-4-0709` is 4, and `grok-4.20` came before `grok-4.3`. */
function versionOf(id: string): number {
  const [, major = "0", minor = "0"] = /(\d+)(?:[.-](\d{1,2})(?!\d))?/.exec(id) ?? [];
  return Number(`${major}.${minor}`);
}

export function chooseGrok(tier: Tier, wanted: string | undefined, listed: readonly string[]): string {
  // The list leaves out aliases, which the service still takes.
  if (wanted?.endsWith("-latest")) return wanted;
  const named = wanted && matchModel(wanted, listed);
  if (named) return named;
  if (listed.includes(PREFERRED[tier])) return PREFERRED[tier];
  const newestFirst = listed.toSorted((a, b) => versionOf(b) - versionOf(a));
  const [nearest] = NEAREST[tier].flatMap((like) => newestFirst.filter((id) => like.test(id)));
  return nearest ?? wanted ?? PREFERRED[tier];
}

/** Dollars for a million tokens. Unknown models are priced as the flagship, so that the daily limit errs early. */
const FLAGSHIP = { input: 2, cached: 0.5, output: 6 };
const SMALLER = { like: /^grok-4\.(3|20)|fast/, input: 1.25, cached: 0.2, output: 2.5 };
const DOUBLED_FROM_TOKENS = 200_000;

export function estimateUsd(model: string, { prompt = 0, cached = 0, output = 0 }: Usage): number {
  const price = SMALLER.like.test(model) ? SMALLER : FLAGSHIP;
  const usd = (Math.max(0, prompt - cached) * price.input + cached * price.cached + output * price.output) / 1e6;
  return prompt >= DOUBLED_FROM_TOKENS ? usd * 2 : usd;
}
