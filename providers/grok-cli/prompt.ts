import type { Message, ToolSpec } from "../model.ts";
import { imagesOf } from "../wire/images.ts";
import { TOOL_PREFIX } from "./launch.ts";

const FORMAT =
  "The conversation reaches you as JSON, one message a line, oldest first. Read escapes such as \\u0040 as the " +
  "characters they stand for. Carry on from the last line as the assistant, and do not reply in that format.";

const UNSEEN_IMAGE = "\n[An image is attached, which you cannot see.]";

export function systemPromptOf(messages: readonly Message[], tools: readonly ToolSpec[]): string {
  const system = messages.flatMap((message) => (message.role === "system" ? message.content : []));
  const offer =
    tools.length === 0
      ? ["Call no tool."]
      : [
          `To call a tool named NAME, call use_tool with tool_name "${TOOL_PREFIX}NAME" and its arguments in ` +
            "tool_input. These are all the tools, with their schemas, so search_tool is never needed:",
          tools.map((tool) => JSON.stringify(tool)).join("\n"),
        ];
  return [...system, FORMAT, ...offer].join("\n\n");
}

export const contentOf = (message: Message) =>
  imagesOf(message).length > 0 ? message.content + UNSEEN_IMAGE : message.content;

/**
 * Messages as a prompt in which the CLI finds no instructions of its own. It would run a leading `/word` as one of its
 * commands, and attach the file at any `@path` or `[Image #1: path]`, behind the gate's back, even from a web page's
 * text. As JSON these can be escaped with nothing lost. The `@` inside a mail address is no mention, and stays.
 */
export function promptOf(messages: readonly Message[]): string {
  return messages
    .filter(({ role }) => role !== "system")
    .map((message) =>
      JSON.stringify({
        role: message.role,
        callId: message.role === "tool" ? message.callId : undefined,
        content: contentOf(message),
        calls: message.role === "assistant" ? message.calls : undefined,
      }),
    )
    .join("\n")
    .replace(/(?<![a-z0-9])@|@(?![a-z0-9])/gi, "\\u0040")
    .replace(/\[(?=Image)/gi, "\\u005b");
}
