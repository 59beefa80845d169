import * as z from "zod";
import type { ToolSpec } from "../providers/model.ts";
import type { Tool } from "./tool.ts";

/** Each call's arguments are read against its tool's spec, which is slow to make. */
const specs = new WeakMap<Tool, ToolSpec>();

/** A tool as the model sees it. Bounds and defaults are left out: they cost tokens, and errors teach them. */
export function specOf(tool: Tool): ToolSpec {
  const known = specs.get(tool);
  if (known) return known;
  const { $schema: _, ...parameters } = z.toJSONSchema(tool.input, {
    io: "input",
    unrepresentable: "any",
    override: ({ jsonSchema }) => {
      for (const key of Object.keys(jsonSchema)) if (!SHOWN.has(key)) delete jsonSchema[key];
    },
  });
  const spec = { name: tool.spec.name, description: tool.spec.description, parameters };
  specs.set(tool, spec);
  return spec;
}

const SHOWN = new Set(["type", "properties", "required", "items", "enum", "anyOf", "description"]);
