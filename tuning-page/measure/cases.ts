import { randomInt, randomUUID } from "node:crypto";
import * as z from "zod";
import type { AssistantMessage, ToolSpec } from "../../providers/model.ts";
import type { TrialRequest } from "./timed-call.ts";

export interface Case {
  prompt: string;
  request: Pick<TrialRequest, "tools" | "schema">;
  isRight(reply: AssistantMessage): boolean;
}

const TOKENS_PER_NOTE = 14;

/** Text that no server has cached, because it starts with a new id. */
export function freshNotes(tokens: number): string {
  const note = () => `Box ${randomInt(100, 999)} holds ${randomInt(2, 9)} spare lamps for the hall.`;
  return [`Stock list ${randomUUID()}`, ...Array.from({ length: tokens / TOKENS_PER_NOTE }, note)].join("\n");
}

function fits(shape: z.ZodType, json: string): boolean {
  try {
    return shape.safeParse(JSON.parse(json)).success;
  } catch {
    return false;
  }
}

function tool(name: string, description: string, ...required: string[]): ToolSpec {
  const properties = Object.fromEntries(required.map((argument) => [argument, { type: "string" }]));
  return { name, description, parameters: { type: "object", properties, required } };
}

const TOOLS = [
  tool("read_file", "Read a file.", "path"),
  tool("write_file", "Write a file.", "path", "content"),
  tool("shell", "Run a shell command.", "command"),
];

const toolCase = (prompt: string, name: string, shape: z.ZodType): Case => ({
  prompt,
  request: { tools: TOOLS },
  isRight: ({ calls = [] }) => calls.some((call) => call.name === name && fits(shape, call.arguments)),
});

const holding = (text: string) => z.string().includes(text);

export const TOOL_CASES = [
  toolCase("Read the file notes.txt.", "read_file", z.object({ path: holding("notes.txt") })),
  toolCase(
    'Write the word "milk" into list.txt.',
    "write_file",
    z.object({ path: holding("list.txt"), content: holding("milk") }),
  ),
  toolCase("Run the command df -h.", "shell", z.object({ command: holding("df") })),
];

/** `shape` constrains the reply, and `right` says what it must then hold. */
function structureCase(name: string, prompt: string, shape: z.ZodType, right: z.ZodType): Case {
  const { $schema: _, ...json } = z.toJSONSchema(shape);
  return {
    prompt,
    request: { schema: { name, json } },
    isRight: ({ content }) => fits(shape, content) && fits(right, content),
  };
}

export const STRUCTURE_CASES = [
  structureCase(
    "verdict",
    'The task was to create a.txt. Then `ls a.txt` printed "No such file or directory". Is the task done? Reply in JSON with a short "reason" and "done" (true or false).',
    z.object({ reason: z.string(), done: z.boolean() }),
    z.object({ done: z.literal(false) }),
  ),
  structureCase(
    "steps",
    'Plan this in two or three short steps: download a report, then summarise it. Reply in JSON with "steps", a list of objects that each have a "task".',
    z.object({ steps: z.array(z.object({ task: z.string() })) }),
    z.object({ steps: z.array(z.unknown()).min(2).max(3) }),
  ),
];
