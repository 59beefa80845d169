import type { Line, Lines } from "./line.ts";

/** These go straight to a terminal, so they are plain text. The page's own words are beside its views. */
export const pageLines = {
  link: (link: string): Line => ({ en: `Tuning page: ${link}`, zh: `調校頁面：${link}`, ja: `調整ページ：${link}` }),
  otherPort: (port: number, why: string): Line => ({
    en: `Port ${port} is not free (${why}), so the tuning page took another. LEGWORK_PAGE_PORT chooses one.`,
    zh: `連接埠 ${port} 無法使用（${why}），調校頁面已改用其他連接埠。可用 LEGWORK_PAGE_PORT 指定。`,
    ja: `ポート ${port} が使えないため（${why}）、調整ページは別のポートを使います。LEGWORK_PAGE_PORT で指定できます。`,
  }),
  notServed: (why: string): Line => ({
    en: `The tuning page could not start (${why}). Everything else is running.`,
    zh: `調校頁面無法啟動（${why}），其他功能照常運作。`,
    ja: `調整ページを起動できませんでした（${why}）。ほかの機能は動いています。`,
  }),
} satisfies Lines;
