import { decodeXML } from "entities/decode";
import { nearest } from "../core/nearest.ts";
import type { Tool } from "./tool.ts";
import { specOf } from "./tool-spec.ts";

export type ReadArguments = { kind: "read"; input: unknown } | { kind: "wrong"; advice: string };

const squash = (name: string) => name.toLowerCase().replace(/[^a-z0-9]/g, "");

/** The tool that a model meant, by its name, an alias or a slip of either. */
export function findTool(tools: readonly Tool[], name: string): Tool | undefined {
  const named = tools.find((tool) => tool.spec.name === name);
  if (named) return named;
  const byName = new Map(
    tools.flatMap((tool) => [...(tool.spec.aliases ?? []), tool.spec.name].map((known) => [squash(known), tool])),
  );
  const typed = squash(name.replace(/^(?:functions?|tools?)[.:]/, ""));
  // A guess further off than a typo could run the wrong tool: `send_mail` is not `send_file`.
  const near = nearest(typed, byName.keys(), typed.length > 6 ? 1 : 0);
  return near === undefined ? undefined : byName.get(near);
}

/** A call's arguments, as JSON text or a value. Near-miss names and quoted numbers are accepted. */
export function readArguments(tool: Tool, given: unknown): ReadArguments {
  const wrong = (what: string): ReadArguments => ({
    kind: "wrong",
    advice: `${what}. Nothing was run. A right call: ${tool.spec.name} ${JSON.stringify(tool.spec.example)}`,
  });
  const value = unquoted(unquoted(given === "" ? {} : (given ?? {})));
  if (!isRecord(value)) return wrong("The arguments are not a complete JSON object");

  const fields = renamed(tool, value);
  if (typeof fields.command === "string") fields.command = unescaped(fields.command);
  const read = tool.input.safeParse(fields);
  if (read.success) return { kind: "read", input: read.data };

  const retyped = { ...fields };
  for (const issue of read.error.issues) {
    const name = String(issue.path[0]);
    if (issue.code === "invalid_type" && name in fields) retyped[name] = asType(issue.expected, fields[name]);
  }
  const reread = tool.input.safeParse(retyped);
  if (reread.success) return { kind: "read", input: reread.data };
  const faults = reread.error.issues.slice(0, 3).map(({ path, message }) => {
    if (path.length === 0) return message;
    return String(path[0]) in fields ? `"${path.join(".")}": ${message}` : `"${String(path[0])}" is missing`;
  });
  return wrong(faults.join("; "));
}

function renamed(tool: Tool, value: Record<string, unknown>): Record<string, unknown> {
  const aliases = new Map(
    Object.entries(tool.spec.argumentAliases ?? {}).map(([alias, name]) => [squash(alias), name]),
  );
  const names = Object.keys(specOf(tool).parameters.properties ?? {});
  const meantBy = (given: string) =>
    names.find((name) => squash(name) === squash(given)) ??
    aliases.get(squash(given)) ??
    nearest(given, names, given.length > 3 ? 1 : 0);
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, field]) => field !== null)
      .map(([given, field]) => {
        const meant = meantBy(given);
        return [meant === undefined || meant in value ? given : meant, field];
      }),
  );
}

/**
 * Some models escape a command as if for HTML. Outside quotes and here-documents the shell has no use for an entity,
 * so one there gives that away. It is undone before the gate, so that what is shown is what runs.
 */
function unescaped(command: string): string {
  const bare = command.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"|<<.*/gs, " ");
  return /&(?:amp|quot|apos|lt|gt|#39|#x27);/.test(bare) ? decodeXML(command) : command;
}

function asType(expected: string, field: unknown): unknown {
  if (expected === "string") return typeof field === "object" ? field : String(field);
  const parsed = unquoted(field);
  return expected === "array" && !Array.isArray(parsed) ? [field] : parsed;
}

function unquoted(value: unknown): unknown {
  if (typeof value !== "string") return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
