import type { Feature } from "../feature.ts";
import type { Parts } from "../parts.ts";

export function skillsFeature(_parts: Parts): Feature {
  return {};
}
