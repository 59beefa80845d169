const OPEN = /^\s*<(think|thinking)>/;
const CLOSE = "</think>";

/** Some templates open the tag themselves, so only its end is in the reply. One that is being talked about stays. */
function endsUnopenedThought(before: string): boolean {
  const isInCode = before.split("`").length % 2 === 0;
  return !isInCode && !/ $|<think>|^\s*\{|<tool_call>/.test(before);
}

/** Only a reply that starts with thinking has any: a tag further in is part of the answer. */
export function splitThinking(text: string): { thought: string; answer: string } {
  const opened = OPEN.exec(text);
  const close = opened ? `</${opened[1]}>` : CLOSE;
  const start = opened?.[0].length ?? 0;
  const end = text.indexOf(close, start);
  if (end < 0) return opened ? { thought: text.slice(start), answer: "" } : { thought: "", answer: text };
  const thought = text.slice(start, end);
  if (!opened && !endsUnopenedThought(thought)) return { thought: "", answer: text };
  return { thought, answer: text.slice(end + close.length).trimStart() };
}
