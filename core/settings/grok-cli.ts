import { text } from "./kinds.ts";

export const grokCli = {
  GROK_CLI: text("grok", {
    en: "The official grok program, by name or path, for using a Grok subscription instead of an API key.",
    zh: "官方 grok 程式的名稱或路徑，用來以 Grok 訂閱取代 API 金鑰。",
  }),
};
