import { code, type Line, type Lines, plain } from "./line.ts";

/** What a step of set-up found, for the terminal and the page. */
export const stepLines = {
  using: (model: string): Line => ({
    en: `Using ${code(model)}.`,
    zh: `使用 ${code(model)}。`,
    ja: `${code(model)} を使います。`,
  }),
  notSaved: (why: string): Line => ({
    en: `Not saved. ${plain(why)}`,
    zh: `未儲存。${plain(why)}`,
    ja: `保存されていません。${plain(why)}`,
  }),
  missing: (names: readonly string[]): Line => ({
    en: `This needs ${names.map(code).join(" or ")}.`,
    zh: `需要填寫 ${names.map(code).join(" 或 ")}。`,
    ja: `${names.map(code).join(" または ")} が必要です。`,
  }),
  noGrokProgram: {
    en: "A subscription is used through xAI's own program. Install it with `npm install -g @xai-official/grok`, then try again.",
    zh: "訂閱需要透過 xAI 的官方程式使用。請先執行 `npm install -g @xai-official/grok`，再試一次。",
    ja: "サブスクリプションは xAI 公式のプログラム経由で使います。`npm install -g @xai-official/grok` の後、もう一度お試しください。",
  },
  notSignedIn: {
    en: "Grok is not signed in. Run `legwork setup` in a terminal to sign in.",
    zh: "尚未登入 Grok。請在終端機執行 `legwork setup` 登入。",
    ja: "Grok にサインインしていません。ターミナルで `legwork setup` を実行してください。",
  },
  proved: (model: string): Line => ({
    en: `${code(model)} made a real tool call.`,
    zh: `${code(model)} 成功呼叫了工具。`,
    ja: `${code(model)} はツールを正しく呼び出しました。`,
  }),
  stopped: { en: "Stopped.", zh: "已停止。", ja: "停止しました。" },
  sandboxWorks: {
    en: "The sandbox works: commands are confined to the workspace.",
    zh: "沙箱運作正常：指令只能在工作資料夾內作業。",
    ja: "サンドボックスは正常です。コマンドは作業フォルダ内に制限されます。",
  },
  zone: (zone: string): Line => ({
    en: `Times are in ${plain(zone)}.`,
    zh: `時區為 ${plain(zone)}。`,
    ja: `タイムゾーンは ${plain(zone)} です。`,
  }),
  searchWorks: (engine: string): Line => ({
    en: `Web search works, through ${engine}.`,
    zh: `已可透過 ${engine} 搜尋網路。`,
    ja: `${engine} でウェブ検索ができます。`,
  }),
  mailWorks: {
    en: "The mail server let Legwork in. Nothing was sent.",
    zh: "已成功登入寄信伺服器，沒有寄出任何郵件。",
    ja: "メールサーバーにログインできました。何も送信していません。",
  },
} satisfies Lines;
