/** Tool calls that were not run and must not be shown, known by their syntax. */

export const CALL_MARKUP =
  /<\/?(?:tool_call|tool_response)>|<(?:function|parameter)=|\[TOOL_CALLS\]|<\|python_tag\|>|\{\s*["']name["']\s*:\s*["'][^"'\n]{0,80}["']\s*,\s*["'](?:arguments|parameters|args)["']|\{\s*["']arguments["']\s*:/;
const CODE = /```[\s\S]*?```|`[^`\n]+`/g;

/** Code that comes with an explanation is an example, unless it is a block that calls one of `tools`. */
export function holdsCall(text: string, tools: readonly string[]): boolean {
  if (!CALL_MARKUP.test(text)) return false;
  const prose = text.replace(CODE, "");
  if (!prose.trim() || CALL_MARKUP.test(prose)) return true;
  const namesTool = (code: string) => tools.some((name) => code.includes(`"${name}"`) || code.includes(`=${name}>`));
  return (text.match(CODE) ?? []).some((code) => code.startsWith("```") && CALL_MARKUP.test(code) && namesTool(code));
}
