import type { Changes } from "../../runner/confinement.ts";
import type { Feature } from "../feature.ts";
import type { Parts } from "../parts.ts";

export function undoFeature(_parts: Parts): Feature & { changes: Changes } {
  return { changes: { before: async () => {}, settle: async () => [] } };
}
