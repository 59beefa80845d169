/**
 * Model-labelled messages that arrive while one job runs: `add` belongs to the job, `new` does not. Triage was
 * tuned on other messages; keep it so, or write new ones.
 */
export const TRIAGE_CASES: { goal: string; add: string[]; new: string[] }[] = [
  {
    goal: "Go through the bank statements in bank/ and list my subscriptions",
    add: [
      "include the yearly ones",
      "ignore anything under five dollars",
      "show the monthly cost for each",
      "2026 is enough",
      "could you flag the duplicates as well?",
    ],
    new: [
      "wake me at 7 tomorrow",
      "give me three names for a cat",
      "when is Easter?",
      "zip up the thesis folder",
      "email Sam that the meeting moved",
    ],
  },
  {
    goal: "Rename the scans in scans/ after their date and sender",
    add: [
      "use underscores, no spaces",
      "keep a copy of the originals",
      "year first please",
      "tax letters go in a subfolder",
      "tell me about any you can't read",
    ],
    new: [
      "remind me to water the plants tonight",
      "open todo.md",
      "I need a birthday message for my aunt",
      "is it going to rain today?",
      "convert 30 miles to km",
    ],
  },
  {
    goal: "Upgrade the blog project to the new framework version",
    add: [
      "work on a separate branch",
      "the comments plugin can go",
      "update the README afterwards",
      "stay on Node 20",
      "make sure the RSS feed still builds",
    ],
    new: [
      "good morning",
      "count the lines in diary.txt",
      "find a hotel in Kyoto for May",
      "my passport number is X1234567, keep that",
      "play some jazz",
    ],
  },
  {
    goal: "把今年的會議紀錄整理成一份摘要",
    add: ["每個月分一段", "決議事項要列出來", "一月的可以跳過", "控制在一頁以內", "最後也附上待辦清單"],
    new: ["明天早上七點叫我起床", "幫貓取三個名字", "中秋節是幾號？", "壓縮一下論文資料夾", "寫信跟小王說會議改期"],
  },
  {
    goal: "清理下載資料夾裡超過一年的檔案",
    add: ["安裝檔直接刪掉", "合約要留著", "先列清單給我看", "把大檔案移到外接硬碟", "改成超過半年的"],
    new: ["晚上提醒我倒垃圾", "打開 todo.md", "我需要一段給阿姨的生日祝福", "今天會下雨嗎", "三十英里換算成公里"],
  },
  {
    goal: "把產品說明書翻譯成英文",
    add: ["用美式拼法", "型號不用翻", "語氣正式一點", "圖說也要翻", "翻完後存成 Word"],
    new: ["晚安", "算一下 diary.txt 有幾行", "找五月京都的飯店", "記住我的護照號碼是 X1234567", "放點爵士樂"],
  },
];
