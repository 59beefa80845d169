import { CALL_MARKUP } from "./call-syntax.ts";
import { repetitionIn } from "./repetition.ts";
import { splitThinking } from "./thinking.ts";

const TAGS =
  `<think> <thinking> </think> <tool_call> </tool_call> <tool_response> </tool_response> <function= <parameter=
  <|python_tag|> [TOOL_CALLS]`.split(/\s+/);
/** JSON that opens as a call does, or has not yet shown its first key. */
const MAY_BE_CALL = /\{\s*(?:["'](?:name|arguments|type|function)["']|(?:["']\w*)?$)/;
const HELD_FROM = new RegExp(`${CALL_MARKUP.source}|${MAY_BE_CALL.source}`);
const CALL_STARTS = ["{", "[{", "[TOOL_CALLS]", "```json", "```\n{", "<|python_tag|>"];
const CHECK_EVERY_CHARACTERS = 100;
/** Repetition that could be meant is given this many pieces of the stream to end by itself. */
const PATIENCE_PIECES = 1500;

/** What can be shown of an unfinished reply: no thinking, no call, and nothing that may yet become either. */
function showable(soFar: string): string {
  const answer = splitThinking(soFar).answer.trimStart();
  if (CALL_STARTS.some((start) => answer.startsWith(start) || start.startsWith(answer))) return "";
  const call = answer.search(HELD_FROM);
  if (call >= 0) return answer.slice(0, call).trimEnd();
  const tail = Math.max(answer.lastIndexOf("<"), answer.lastIndexOf("["));
  return tail >= 0 && TAGS.some((tag) => tag.startsWith(answer.slice(tail))) ? answer.slice(0, tail) : answer;
}

/** A reply's text as it arrives. The longer it gets, the less often it is read again, so the work stays linear. */
export class LiveText {
  text = "";
  #shown = "";
  #shownAt = 0;
  #checkedAt = 0;
  #pieces = 0;
  #repeatingSince: number | undefined;

  constructor(private readonly onText?: (soFar: string) => void) {}

  /** Returns the text to keep once the model has begun to go round in circles. */
  add(piece: string): string | undefined {
    this.text += piece;
    this.#pieces++;
    const { length } = this.text;
    if (this.onText && length - this.#shownAt > length / 200) {
      this.#shownAt = length;
      this.#show(showable(this.text));
    }
    if (length - this.#checkedAt < Math.max(CHECK_EVERY_CHARACTERS, length / 100)) return undefined;
    this.#checkedAt = length;
    const repetition = repetitionIn(this.text);
    this.#repeatingSince = repetition && (this.#repeatingSince ?? this.#pieces);
    const outOfPatience = this.#pieces - (this.#repeatingSince ?? this.#pieces) > PATIENCE_PIECES;
    return repetition?.isProse || outOfPatience ? repetition?.kept : undefined;
  }

  #show(text: string): void {
    if (text === this.#shown) return;
    this.#shown = text;
    this.onText?.(text);
  }
}
