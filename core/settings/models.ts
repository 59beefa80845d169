import { choice, secret, text, url } from "./kinds.ts";

export const models = {
  LEGWORK_MODE: choice(["local", "auto", "grok"], "local", {
    en: "local never uses Grok; auto uses it while the local server is down; grok uses it first.",
    zh: "local 完全不用 Grok；auto 在本機伺服器離線時才用；grok 優先使用。",
  }),
  LOCAL_BASE_URL: url(undefined, { en: "Any OpenAI-compatible server.", zh: "任何相容 OpenAI 的伺服器。" }),
  LOCAL_API_KEY: secret({ en: "The local server's key, if it has one.", zh: "本機伺服器的金鑰（如果有）。" }),
  LOCAL_MODEL: text(undefined, {
    en: "The main model. Empty means the one that the server lists.",
    zh: "主要模型。留空表示使用伺服器列出的模型。",
  }),
  LOCAL_FAST_MODEL: text(undefined, {
    en: "The model for triage and summaries. Empty means the main one.",
    zh: "用於分流與摘要的模型。留空表示使用主要模型。",
  }),
  LOCAL_VISION_MODEL: text(undefined, {
    en: "A model that can see photos, if the main one cannot.",
    zh: "主要模型看不懂圖片時改用的模型。",
  }),
  XAI_API_KEY: secret({ en: "An xAI API key, for Grok.", zh: "使用 Grok 的 xAI API 金鑰。" }),
  XAI_BASE_URL: url("https://api.x.ai/v1", { en: "The address of xAI's API.", zh: "xAI API 的位址。" }),
  GROK_MODEL: text(undefined, { en: "The main Grok model.", zh: "主要的 Grok 模型。" }),
  GROK_FAST_MODEL: text(undefined, {
    en: "The Grok model for triage and summaries.",
    zh: "用於分流與摘要的 Grok 模型。",
  }),
};
