import { code, type Line, type Lines, plain } from "./line.ts";

export const mcpLines = {
  servers: (names: readonly string[]): Line => ({
    en: `MCP servers: ${names.map(code).join(", ")}`,
    zh: `MCP 伺服器：${names.map(code).join("、")}`,
    ja: `MCP サーバー：${names.map(code).join("、")}`,
  }),
  broken: (name: string, problem: string): Line => ({
    en: `The MCP server ${code(name)} is not working: ${plain(problem)}`,
    zh: `MCP 伺服器 ${code(name)} 無法使用：${plain(problem)}`,
    ja: `MCP サーバー ${code(name)} は使えません：${plain(problem)}`,
  }),
  unread: (file: string, problem: string): Line => ({
    en: `${code(file)} was not read: ${plain(problem)}`,
    zh: `無法讀取 ${code(file)}：${plain(problem)}`,
    ja: `${code(file)} を読み込めませんでした：${plain(problem)}`,
  }),
} satisfies Lines;
