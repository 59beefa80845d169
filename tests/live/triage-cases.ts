/** Model-labelled messages that arrive while one job runs: `add` belongs to the job, `new` does not. */
export const TRIAGE_CASES: { goal: string; add: string[]; new: string[] }[] = [
  {
    goal: "Total the receipts in receipts/ and write a summary to summary.md",
    add: ["also add a grand total", "skip the ones from March", "put the amounts in euros", "make it a table", "can you sort them by date too?"],
    new: ["remind me to call Mum at six", "write a haiku about rain", "what is the capital of Peru?", "check how much disk space is left", "translate 'good luck' into French"],
  },
  {
    goal: "Sort my Downloads folder into subfolders by file type",
    add: ["leave the PDFs where they are", "don't delete anything", "put screenshots in their own folder", "by year instead", "and list what you moved"],
    new: ["draft a mail to Chen saying I am late", "remember that my bike lock code is 4417", "how long should I boil an egg?", "fix the typo in notes.txt", "tell me a joke"],
  },
  {
    goal: "Fix the failing tests in the shop project",
    add: ["don't change the test files", "run the linter afterwards as well", "the bug is probably in cart.js", "commit it when they pass", "only the checkout tests matter"],
    new: ["set a timer for 20 minutes", "summarise report.pdf", "thanks!", "find me a recipe for pancakes", "resize the photos in holiday/ to 800 pixels"],
  },
  {
    goal: "把 invoices 資料夾裡的發票加總，寫成一份報告",
    add: ["順便算一下平均", "三月的不要算", "金額改用美元", "報告用表格呈現", "可以也按日期排序嗎"],
    new: ["提醒我六點去接小孩", "幫我寫一首關於下雨的詩", "新竹天氣", "看一下硬碟還剩多少空間", "把「生日快樂」翻成日文"],
  },
  {
    goal: "把旅行的照片依日期分資料夾",
    add: ["重複的照片只留一張", "影片不要動", "資料夾名稱加上地點", "改成依月份分", "分完後告訴我每個資料夾有幾張"],
    new: ["幫我寫信給陳經理說我會晚到", "記住我的車位是 B2-17", "水煮蛋要煮多久？", "把 notes.txt 的錯字改掉", "講個笑話"],
  },
  {
    goal: "比較這三家廠商的報價單，整理成比較表",
    add: ["運費也要算進去", "第二家不用比了", "最便宜的用粗體標出來", "存成 CSV", "再加一欄交貨天數"],
    new: ["二十分鐘後叫我", "幫我摘要 meeting.md", "加油", "推薦一本科幻小說", "把桌面的截圖壓縮成 zip"],
  },
];
