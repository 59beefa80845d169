import { webFetchTool } from "../../tools/web/fetch-tool.ts";
import { webSearchTool } from "../../tools/web/search.ts";
import type { Feature } from "../feature.ts";
import type { Parts } from "../parts.ts";

export function webFeature({ core, gate, before, after }: Parts): Feature {
  return { tools: [webFetchTool({ core, gate, changes: { before, after } })], rareTools: [webSearchTool(core)] };
}
