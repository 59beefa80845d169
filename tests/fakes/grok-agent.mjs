// Speaks ACP as `grok agent stdio` does, with no model: the last message of a prompt says what to do.
// Its home holds `fake.json`, which changes its manners, and `heard.jsonl`, where it writes all that it is sent.
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const home = process.env.GROK_HOME;
const manners = JSON.parse(readFileSync(`${home}/fake.json`, "utf8"));
const note = (entry) => appendFileSync(`${home}/heard.jsonl`, `${JSON.stringify(entry)}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const waiting = new Map();
const servers = new Map();
let lastId = 0;

function ask(method, params) {
  send({ id: ++lastId, method, params });
  return new Promise((resolve) => waiting.set(lastId, resolve));
}
const update = (sessionId, update) => send({ method: "session/update", params: { sessionId, update } });
const say = (sessionId, text) =>
  update(sessionId, { sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const showTools = (sessionId, tools) =>
  update(sessionId, { sessionUpdate: "available_commands_update", availableCommands: [], _meta: { tools } });
const mcp = (sessionId, method, params) =>
  ask("_x.ai/mcp/sdk_call", { serverId: servers.get(sessionId), message: { jsonrpc: "2.0", id: 1, method, params } });

async function permitted(sessionId, tool_name) {
  const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));
  const toolCall = { toolCallId: tool_name, rawInput: { tool_name } };
  return (await ask("session/request_permission", { sessionId, toolCall, options })).outcome.optionId === "allow_once";
}

const modelState = {
  currentModelId: "grok-big",
  availableModels: ["grok-big", "grok-small"].map((modelId) => ({ modelId, _meta: { totalContextTokens: 100_000 } })),
};

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    authMethods: [{ id: "grok.com" }, { id: "cached_token" }],
    _meta: { agentVersion: "9.9.9", modelState },
  }),

  "session/new"({ _meta }) {
    const sessionId = `s${servers.size + 1}`;
    servers.set(sessionId, _meta["x.ai/mcp/servers"][0]?.serverId);
    if (manners.tools !== null) showTools(sessionId, manners.tools ?? _meta.agentProfile.tools);
    if (servers.get(sessionId)) void mcp(sessionId, "tools/list");
    return { sessionId };
  },

  async "session/prompt"({ sessionId, prompt, _meta }) {
    if (_meta.outputSchema) return { stopReason: "end_turn", _meta: { structuredOutput: { done: true } } };
    const { role, content } = JSON.parse(prompt[0].text.split("\n").at(-1));
    const [verb, ...words] = role === "user" ? content.split(" ") : [];
    say(sessionId, "Well. ");
    if (verb === "fail") throw JSON.parse(words.join(" "));
    if (verb === "die") process.exit(9);
    if (verb === "sprout") showTools(sessionId, ["use_tool", "run_terminal_cmd"]);
    if (verb === "hang" || verb === "sprout") await new Promise(() => {});
    if (verb === "call") {
      for (const name of words) if (!(await permitted(sessionId, name))) return { stopReason: "cancelled" };
      const calls = words.map((name, at) => ({
        name: name.replace("legwork__", ""),
        arguments: { path: `${at}.txt` },
      }));
      const results = await Promise.all(calls.map((call) => mcp(sessionId, "tools/call", call)));
      say(sessionId, results.map(({ result }) => result?.content[0].text).join("+"));
    } else say(sessionId, `Heard ${content}`);
    return { stopReason: "end_turn", _meta: { modelId: "grok-big-0101" } };
  },
};

note({ method: "start", params: { pid: process.pid, env: process.env } });
createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) return waiting.get(id)(result);
  note({ method, params });
  if (id === undefined) return;
  try {
    send({ id, result: (await methods[method]?.(params)) ?? {} });
  } catch (error) {
    send({ id, error: { message: "Error", ...error } });
  }
});
