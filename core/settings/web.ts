import { secret, url } from "./kinds.ts";

export const web = {
  SEARXNG_URL: url(undefined, {
    en: "A SearXNG server for web search, with its JSON format switched on.",
    zh: "用於網路搜尋的 SearXNG 伺服器，需開啟 JSON 格式。",
  }),
  BRAVE_API_KEY: secret({
    en: "A Brave Search API key, for web search when there is no SearXNG server.",
    zh: "Brave Search 的 API 金鑰，沒有 SearXNG 伺服器時用於網路搜尋。",
  }),
};
