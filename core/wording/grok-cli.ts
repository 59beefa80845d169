import { code, type Line, type Lines, plain } from "./line.ts";

const INSTALL = code("npm install -g @xai-official/grok");

export const grokCliLines = {
  notInstalled: (program: string): Line => ({
    en: `I can't find the program ${code(program)}, which a Grok subscription needs. Install it with ${INSTALL}, or set GROK_CLI to its path.`,
    zh: `找不到使用 Grok 訂閱所需的程式 ${code(program)}。請用 ${INSTALL} 安裝，或把 GROK_CLI 設為它的路徑。`,
    ja: `Grok のサブスクリプションに必要なプログラム ${code(program)} が見つかりません。${INSTALL} でインストールするか、GROK_CLI にそのパスを設定してください。`,
  }),
  signIn: (command: string): Line => ({
    en: `Grok is not signed in, or the sign-in has expired. On the computer, run ${code(command)}.`,
    zh: `Grok 尚未登入，或登入已過期。請在電腦上執行 ${code(command)}。`,
    ja: `Grok にログインしていないか、ログインの期限が切れています。パソコンで ${code(command)} を実行してください。`,
  }),
  ownToolsOn: (version: string, tested: string): Line => ({
    en: `I could not confirm that the grok program's own tools are off (version ${plain(version)}), so I won't use it: they would act without your approval. Install version ${tested}, or set XAI_API_KEY.`,
    zh: `無法確認 grok 程式（版本 ${plain(version)}）的內建工具已關閉，它們可能不經你同意就動作，所以不使用它。請安裝 ${tested} 版，或設定 XAI_API_KEY。`,
    ja: `grok プログラム（バージョン ${plain(version)}）の内蔵ツールが無効であることを確認できず、承認なしに動くおそれがあるため使いません。バージョン ${tested} をインストールするか、XAI_API_KEY を設定してください。`,
  }),
  usedUp: (said: string): Line => ({
    en: `Your Grok subscription has no usage left for now (${plain(said)}). Try again once it renews, or switch with /mode.`,
    zh: `你的 Grok 訂閱目前沒有可用額度（${plain(said)}）。請等額度恢復後再試，或用 /mode 切換。`,
    ja: `Grok のサブスクリプションの利用枠が今はありません（${plain(said)}）。回復してから試すか、/mode で切り替えてください。`,
  }),
  down: (said: string): Line => ({
    en: `Grok is not answering through the grok program (${plain(said)}). Check the computer's connection.`,
    zh: `無法透過 grok 程式連上 Grok（${plain(said)}）。請檢查電腦的網路連線。`,
    ja: `grok プログラム経由で Grok に接続できません（${plain(said)}）。パソコンのネット接続を確認してください。`,
  }),
  refused: (said: string): Line => ({
    en: `Grok refused the request: ${plain(said)}`,
    zh: `Grok 拒絕了這個請求：${plain(said)}`,
    ja: `Grok にリクエストを拒否されました：${plain(said)}`,
  }),
  overflow: {
    en: "This conversation is too long for Grok. Use /compact or /new.",
    zh: "這段對話對 Grok 來說太長了。請使用 /compact 或 /new。",
    ja: "この会話は Grok には長すぎます。/compact か /new を使ってください。",
  },
  unfinished: {
    en: "Grok stopped without finishing its reply. Please ask again.",
    zh: "Grok 沒有完成回覆就停止了。請再問一次。",
    ja: "Grok が返答を終えずに停止しました。もう一度お試しください。",
  },
} satisfies Lines;
