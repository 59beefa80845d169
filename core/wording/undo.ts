import { code, type Line, type Lines, plain } from "./line.ts";

const largeFiles = (count: number) => (count === 1 ? "1 file" : `${count} files`);

export const undoLines = {
  help: {
    en: "Put back the files that the last task, or a named job, changed",
    zh: "還原上一件事（或指定的工作）改動的檔案",
    ja: "直前の作業（または指定したジョブ）が変更したファイルを元に戻す",
  },
  nothing: {
    en: "There are no file changes to undo.",
    zh: "沒有可以還原的檔案變更。",
    ja: "元に戻せるファイルの変更はありません。",
  },
  nothingFor: (name: string): Line => ({
    en: `Nothing to undo for “${plain(name)}”: it changed no files, was already undone, or is too old.`,
    zh: `「${plain(name)}」沒有可以還原的內容：它沒改動檔案、已經還原過，或時間太久了。`,
    ja: `「${plain(name)}」には元に戻せるものがありません。ファイルを変更していないか、すでに戻したか、古すぎます。`,
  }),
  noSuchJob: (name: string): Line => ({
    en: `No recent job is called “${plain(name)}”. /jobs lists them; /undo alone undoes the last change.`,
    zh: `最近沒有叫做「${plain(name)}」的工作。/jobs 可以列出工作；只輸入 /undo 會還原最後一次變更。`,
    ja: `「${plain(name)}」というジョブは見つかりません。/jobs で一覧を確認できます。/undo だけなら直前の変更を戻します。`,
  }),
  which: { en: "Which job should I undo?", zh: "要還原哪一件工作？", ja: "どのジョブを元に戻しますか？" },
  busy: {
    en: "That work is still running. Use /stop first, or wait for it to end, then /undo.",
    zh: "那件事還在執行。請先 /stop 或等它結束，再 /undo。",
    ja: "その作業はまだ実行中です。/stop で止めるか、終わるのを待ってから /undo してください。",
  },
  undone: (name: string | undefined): Line => ({
    en: name ? `Undid “${plain(name)}”.` : "Undid the last changes.",
    zh: name ? `已還原「${plain(name)}」。` : "已還原最後一次的變更。",
    ja: name ? `「${plain(name)}」を元に戻しました。` : "直前の変更を元に戻しました。",
  }),
  notAllUndone: (name: string | undefined): Line => ({
    en: `Not everything ${name ? `that “${plain(name)}” did ` : ""}could be undone.`,
    zh: `${name ? `「${plain(name)}」` : ""}有些變更無法還原。`,
    ja: `${name ? `「${plain(name)}」の` : ""}変更には、元に戻せなかったものがあります。`,
  }),
  restored: { en: "Put back", zh: "已復原", ja: "復元" },
  "moved-back": { en: "Moved back", zh: "已移回原處", ja: "元の場所に移動" },
  removed: { en: "Removed", zh: "已移除", ja: "削除" },
  "changed-since": {
    en: "Left alone, because it has changed since",
    zh: "之後又被改過，所以沒有動",
    ja: "その後に変更されたため、そのままにしました",
  },
  lost: {
    en: "Cannot be put back, because no copy could be kept",
    zh: "沒能保留副本，無法復原",
    ja: "コピーを保存できなかったため、復元できません",
  },
  spared: {
    en: "Kept, because it may be the only copy of something",
    zh: "可能是僅存的一份，所以保留",
    ja: "唯一のコピーかもしれないため、残しました",
  },
  failed: {
    en: "Could not be written (check the folder's permissions and the free space)",
    zh: "無法寫入（請檢查資料夾權限和剩餘空間）",
    ja: "書き込めませんでした（フォルダの権限と空き容量を確認してください）",
  },
  setAside: (folder: string, days: number): Line => ({
    en: `In case any of it was your own work, what this removed or replaced is kept for up to ${days} days in ${code(folder)}.`,
    zh: `怕其中有你自己改的內容，這次移除或換掉的檔案會在 ${code(folder)} 保留最多 ${days} 天。`,
    ja: `ご自身の編集が含まれていた場合に備え、削除または置き換えたファイルは ${code(folder)} に最長 ${days} 日間保存します。`,
  }),
  andMore: (count: number): Line => ({ en: `and ${count} more`, zh: `還有 ${count} 個`, ja: `ほか ${count} 件` }),
  tryAgain: { en: "Try undo again", zh: "再還原一次", ja: "もう一度戻す" },
  tooMany: (folder: string, most: number): Line => ({
    en: `Before I start: ${code(folder)} holds over ${most} files, so /undo cannot cover what commands do there.`,
    zh: `先說一聲：${code(folder)} 裡超過 ${most} 個檔案，指令在那裡做的變更無法用 /undo 還原。`,
    ja: `始める前に：${code(folder)} のファイルは ${most} 個を超えるため、そこでのコマンドの変更は /undo で戻せません。`,
  }),
  overwriting: (folder: string, files: number): Line => ({
    en: `Before I start: ${code(folder)} is too large to copy whole. For ${largeFiles(files)} there, /undo covers moving and deleting, but may not bring back what a program overwrites.`,
    zh: `先說一聲：${code(folder)} 太大，無法整個備份。其中 ${files} 個檔案被移動或刪除都能 /undo，但被程式覆寫的內容不一定救得回來。`,
    ja: `始める前に：${code(folder)} は大きすぎて全体をコピーできません。${files} 個のファイルは、移動と削除なら /undo で戻せますが、プログラムによる上書きは戻せないことがあります。`,
  }),
  deleting: (folder: string, files: number): Line => ({
    en: `Before I start: I cannot keep a copy of ${largeFiles(files)} in ${code(folder)}. /undo covers moving them, but may not bring them back once deleted or overwritten.`,
    zh: `先說一聲：${code(folder)} 裡有 ${files} 個檔案無法保留副本。移動可以 /undo，但刪除或覆寫後不一定救得回來。`,
    ja: `始める前に：${code(folder)} の ${files} 個のファイルはコピーを保存できません。移動は /undo で戻せますが、削除と上書きは戻せないことがあります。`,
  }),
  noCheckpoint: (cause: string): Line => ({
    en: `I could not take a checkpoint, so /undo will not cover the next change: ${plain(cause)}`,
    zh: `無法建立還原點，接下來的變更不能 /undo：${plain(cause)}`,
    ja: `チェックポイントを作成できなかったため、次の変更は /undo で戻せません：${plain(cause)}`,
  }),
  holdingSpace: (size: string, days: number): Line => ({
    en: `The deleted files still take up ${size}: I keep them for up to ${days} days, so that /undo can bring them back.`,
    zh: `刪除的檔案仍佔用 ${size}：我會保留最多 ${days} 天，好讓 /undo 能救回。`,
    ja: `削除したファイルはまだ ${size} を使っています。/undo で戻せるよう、最長 ${days} 日間保存します。`,
  }),
  freeSpace: { en: "Delete for good", zh: "永久刪除", ja: "完全に削除" },
  freed: {
    en: "They are gone for good, and that work can no longer be undone.",
    zh: "已永久刪除，那件事無法再還原了。",
    ja: "完全に削除しました。その作業はもう元に戻せません。",
  },
} satisfies Lines;
