export const LOOKING = ["read_file", "shell"];

/** Every tool that gets on with a request, as against asking about it or remembering it. */
export const WORKING = [
  ...LOOKING,
  "write_file",
  "edit_file",
  "search_files",
  "web_fetch",
  "send_file",
  "set_timer",
  "draft_mail",
  "use_tool",
];
