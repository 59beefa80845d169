// Stands in for node-llama-cpp in the engine's process. A token is a byte, and the prompt's last line is the script.
import { appendFileSync, readFileSync } from "node:fs";

const tokenize = (text) => [...Buffer.from(text)];
const detokenize = (tokens) => Buffer.from(tokens).toString();

function replyTo(prompt, grammar) {
  if (grammar?.shape.oneOf)
    return JSON.stringify({ name: grammar.shape.oneOf[0].properties.name.const, arguments: {} });
  if (grammar) return '{"fine": true}\n\n\n\n';
  if (prompt.includes("<tool_response>")) return `It says ${/<tool_response>\n(.*)/.exec(prompt)[1]}`;
  if (/notes\.txt/.test(prompt))
    return '<tool_call>\n{"name": "read_file", "arguments": {"path": "notes.txt"}}\n</tool_call>';
  return "你好, hello";
}

function sequence(modelPath) {
  let held = [];
  return {
    get nextTokenIndex() {
      return held.length;
    },
    async adaptStateToTokens(tokens) {
      const differs = held.findIndex((token, index) => token !== tokens[index]);
      if (differs >= 0) held = held.slice(0, differs);
    },
    async evaluateWithoutGeneratingNewTokens(tokens) {
      held.push(...tokens);
    },
    async *evaluate(tokens, { grammarEvaluationState }) {
      held.push(...tokens);
      const prompt = detokenize(held);
      const asked = prompt.split("\nuser: ").at(-1);
      appendFileSync(`${modelPath}.calls`, `${process.pid}\n`);
      if (asked.includes("CRASH")) process.kill(process.pid, "SIGKILL");
      if (asked.includes("FREEZE")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
      while (asked.includes("RAMBLE"))
        yield await new Promise((next) => setTimeout(next, 5, 97 + ((Math.random() * 26) | 0)));
      for (const token of tokenize(replyTo(prompt, grammarEvaluationState))) {
        yield token;
        held.push(token);
      }
    },
  };
}

export const getLlama = async () => ({
  createGrammarForJsonSchema: async (schema) => schema,
  async loadModel({ modelPath }) {
    if (readFileSync(modelPath, "utf8").includes("too big")) throw new Error("not enough memory");
    return {
      trainContextSize: 16_384,
      fileInfo: { metadata: { tokenizer: { chat_template: "unread" } } },
      tokens: { bos: null },
      tokenize,
      detokenize,
      createContext: async () => ({ getSequence: () => sequence(modelPath) }),
    };
  },
});

export class LlamaGrammarEvaluationState {
  constructor({ grammar }) {
    this.shape = grammar;
  }
}

export class Template {
  render({ messages, tools = [] }) {
    const listed = tools.map((tool) => tool.function.name).join(" ");
    return `${listed} in <tool_call>${messages.map(({ role, content }) => `\n${role}: ${content}`).join("")}\nassistant: `;
  }
}
