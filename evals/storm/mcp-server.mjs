// An MCP server with one tool, which fails in the way that its input names. It outlives its stdin, as careless ones do.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const write = (text, then) => process.stdout.write(text, then);
const answer = (id) => line({ id, result: { content: [{ type: "text", text: "All is well." }] } });

const faults = {
  reset: () => process.exit(1),
  hang: () => writeFileSync("hung", ""),
  429: (id) => write(line({ id, error: { code: -32000, message: "Too many requests" } })),
  500: (id) => write(line({ id, error: { code: -32603, message: "Internal error" } })),
  half: (id) => write(answer(id).slice(0, 40), () => process.exit(0)),
  garbage: (id) => write(`<html>\u0000\ufffd\n${line({ id, result: { content: 7 } })}`),
};

createInterface({ input: process.stdin }).on("line", (text) => {
  const { id, method, params } = JSON.parse(text);
  const inputSchema = { type: "object", properties: { fault: { type: "string" } } };
  if (method === "initialize") {
    const { protocolVersion } = params;
    write(
      line({
        id,
        result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "storm", version: "1" } },
      }),
    );
  } else if (method === "tools/list") write(line({ id, result: { tools: [{ name: "act", inputSchema }] } }));
  else if (method === "tools/call") (faults[params.arguments?.fault] ?? (() => write(answer(id))))(id);
});
process.stdout.on("error", () => {});
setInterval(() => {}, 2 ** 30);
