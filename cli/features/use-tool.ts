import type { Tool } from "../../runner/tool.ts";
import type { Feature } from "../feature.ts";
import type { Parts } from "../parts.ts";

export function useToolFeature(_parts: Parts, _rareTools: readonly Tool[]): Feature {
  return {};
}
