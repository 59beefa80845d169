import * as z from "zod";
import { defineTool, succeeded } from "../runner/tool.ts";

const MOST_OPTIONS = 6;
const ASKS_FOR_SECRET =
  /pass(?:word|code|phrase)|\b(?:pin|otp|token|secret|api key)\b|verification code|密碼|密码|驗證碼|金鑰|パスワード|暗証/i;
/** An answer that is taken for a secret is masked from then on, and "keep" must not be. */
const ASKS_TO_DECIDE = /(?:^|[.!?] )(?:should|shall|do you want|would you like|which|where)\b|要不要|是否|哪[一個裡]/i;

export const askOwner = defineTool({
  spec: {
    name: "ask_owner",
    description: "Ask the user, only for a password, permission or decision.",
    example: { question: "Which account?", options: ["work", "home"] },
    aliases: ["ask", "ask_user", "question"],
    argumentAliases: { text: "question", message: "question", prompt: "question", choices: "options" },
  },
  input: z.object({ question: z.string().trim().min(1), options: z.array(z.string()).optional() }),
  effects: () => [],
  run: async ({ question, options = [] }) => ({
    kind: "ask",
    question: {
      text: question,
      options: [...new Set(options.map((option) => option.trim()).filter(Boolean))]
        .slice(0, MOST_OPTIONS)
        .map((option) => ({ label: option, value: option })),
      open: true,
      secret: options.length === 0 && ASKS_FOR_SECRET.test(question) && !ASKS_TO_DECIDE.test(question),
    },
  }),
  answered: async (answer) => succeeded(`The user answered: ${answer}`),
});
