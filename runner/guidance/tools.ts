import type { Expected } from "../../providers/model.ts";

export const LOOKING = ["read_file", "shell"];

/** A call of any tool that gets on with a request, as against asking about it or remembering it. */
export const ANY_WORK: Expected = {
  tools: [
    ...LOOKING,
    "write_file",
    "edit_file",
    "search_files",
    "web_fetch",
    "send_file",
    "set_timer",
    "draft_mail",
    "use_tool",
  ],
  optional: ["input", "attach"],
};
