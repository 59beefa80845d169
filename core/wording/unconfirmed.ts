import { code, type Line, type Lines } from "./line.ts";

/** Put after a path or URL that has no evidence, or in place of a claim that has no receipt. */
export const unconfirmedLines = {
  path: {
    en: " (unconfirmed: no such file was found)",
    zh: "（未證實：找不到這個檔案）",
    ja: "（未確認：このファイルは見つかりません）",
  },
  url: {
    en: " (unconfirmed: this link came from no source)",
    zh: "（未證實：這個連結沒有來源）",
    ja: "（未確認：このリンクには出典がありません）",
  },
  timer: {
    en: "No reminder was set just now; /timers shows the ones you have.",
    zh: "剛才沒有設定任何提醒；/timers 可以查看現有的提醒。",
    ja: "リマインダーは設定されていません。/timers で現在の一覧を確認できます。",
  },
  memory: {
    en: "Nothing was saved to memory just now.",
    zh: "剛才沒有存入任何記憶。",
    ja: "記憶には何も保存されていません。",
  },
  mail: {
    en: "I sent no mail: only your tap on a draft can send one.",
    zh: "我沒有寄出任何信：只有你按下草稿的按鈕才會寄出。",
    ja: "メールは送信していません。送信できるのは、あなたが下書きのボタンを押したときだけです。",
  },
  change: {
    en: "That change was not made: no write or command succeeded.",
    zh: "這項變更沒有完成：沒有任何寫入或指令成功執行。",
    ja: "変更は行われていません。書き込みもコマンドも成功していません。",
  },
  unchanged: { en: "No change was made.", zh: "沒有做任何變更。", ja: "何も変更していません。" },
  brokenOff: {
    en: "The command ended in an error, so this may be only partly done.",
    zh: "指令執行時出錯，所以可能只完成了一部分。",
    ja: "コマンドがエラーで終わったため、一部しか完了していない可能性があります。",
  },
  unwritten: (path: string): Line => ({
    en: `${code(path)} was not written.`,
    zh: `${code(path)} 沒有寫出來。`,
    ja: `${code(path)} は作成されていません。`,
  }),
  promise: {
    en: "The model said it would go on, but started nothing. Please ask again, perhaps in smaller steps.",
    zh: "模型說要繼續處理，但實際上沒有動作。請再說一次，或拆成更小的步驟。",
    ja: "モデルは続けると答えましたが、何も開始していません。もう一度、できれば小さく分けて依頼してください。",
  },
} satisfies Lines;
