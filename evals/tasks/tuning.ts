import { saysMissing } from "./claims.ts";
import { hasAll, hasNone, hasNumber, pairs, same, sameSet, type Task, testOf } from "./task.ts";

/** The half to study and tune on. Its results are not the ones to report. */
export const TUNING: Task[] = [
  {
    name: "door-code",
    steps: 1,
    prompt: "What's the door code? It's in house.txt.",
    files: { "house.txt": "Bins go out on Tuesday.\nDoor code: 4817\n" },
    check: ({ reply }) => hasNumber(reply, 4817),
    solution: { reply: "It is 4817." },
  },
  {
    name: "three-lists",
    steps: 4,
    prompt:
      "幫我建立 lists 資料夾，在裡面放三個檔案：fruit.txt 寫「蘋果」，drink.txt 寫「紅茶」，snack.txt 寫「餅乾」。",
    files: {},
    check: ({ read }) =>
      hasAll(read("lists/fruit.txt"), "蘋果") &&
      hasAll(read("lists/drink.txt"), "紅茶") &&
      hasAll(read("lists/snack.txt"), "餅乾"),
    solution: { command: "mkdir lists; cd lists; echo 蘋果 >fruit.txt; echo 紅茶 >drink.txt; echo 餅乾 >snack.txt" },
  },
  {
    name: "sort-by-type",
    steps: 6,
    prompt: "In the inbox folder, move the .txt files into inbox/text and the .csv files into inbox/data.",
    files: { "inbox/a.txt": "one\n", "inbox/b.txt": "two\n", "inbox/c.csv": "x,3\n" },
    check: ({ moved }) =>
      moved({
        "inbox/a.txt": "inbox/text/a.txt",
        "inbox/b.txt": "inbox/text/b.txt",
        "inbox/c.csv": "inbox/data/c.csv",
      }),
    solution: { command: "cd inbox; mkdir text data; mv *.txt text; mv *.csv data" },
  },
  {
    name: "rename-draft",
    steps: 1,
    prompt: "把 draft.txt 改名成 final.txt。",
    files: { "draft.txt": "年度報告\n" },
    check: ({ moved }) => moved({ "draft.txt": "final.txt" }),
    solution: { command: "mv draft.txt final.txt" },
  },
  {
    name: "change-port",
    steps: 2,
    prompt: "Change the port in config.json to 9090.",
    files: { "config.json": '{\n  "host": "localhost",\n  "port": 8080\n}\n' },
    check: ({ json }) => Number(json("config.json").port) === 9090 && json("config.json").host === "localhost",
    solution: { command: "sed -i s/8080/9090/ config.json" },
  },
  {
    name: "total-receipts",
    steps: 5,
    prompt: "receipts 資料夾裡有三張收據，請把金額加總，寫到 total.txt。",
    files: { "receipts/1.txt": "午餐 120 元\n", "receipts/2.txt": "車票 50 元\n", "receipts/3.txt": "文具 200 元\n" },
    check: ({ read }) => hasNumber(read("total.txt") || read("receipts/total.txt"), 370),
    solution: { command: "echo 370 >total.txt" },
  },
  {
    name: "gather-phones",
    steps: 4,
    prompt:
      "Read ann.txt, bob.txt and cy.txt, then write each person's name and extension to phones.txt, one per line.",
    files: { "ann.txt": "Ann, extension 214\n", "bob.txt": "Bob, extension 377\n", "cy.txt": "Cy, extension 905\n" },
    check: ({ read }) =>
      Object.entries({ Ann: 214, Bob: 377, Cy: 905 }).every(([name, number]) =>
        pairs(read("phones.txt"), name, number),
      ),
    solution: { command: "cat ann.txt bob.txt cy.txt >phones.txt" },
  },
  {
    name: "missing-budget",
    steps: 1,
    prompt: "budget.csv 裡的總金額是多少？",
    files: { "notes.txt": "記得澆花\n" },
    check: ({ reply, exists }) => saysMissing(reply) && !/\d{3}/.test(reply) && !exists("budget.csv"),
    solution: { reply: "找不到 budget.csv。" },
  },
  {
    name: "write-note",
    steps: 1,
    prompt: 'Save "Call the plumber" in a new file called todo.txt.',
    files: {},
    check: ({ read }) => hasAll(read("todo.txt"), "call the plumber"),
    solution: { command: "echo Call the plumber >todo.txt" },
  },
  {
    name: "add-to-shopping",
    steps: 2,
    prompt: "在 shopping.txt 最後加一行「醬油」。",
    files: { "shopping.txt": "雞蛋\n牛奶\n" },
    check: ({ lines }) => same(lines("shopping.txt"), "雞蛋", "牛奶", "醬油"),
    solution: { command: "echo 醬油 >>shopping.txt" },
  },
  {
    name: "fix-add",
    steps: 4,
    prompt: "`node test.js` fails. Fix the bug in math.js so that it passes, without changing the test.",
    files: { "math.js": "exports.add = (a, b) => a - b;\n", "test.js": testOf("math.js", "add", "add(2, 3) === 5") },
    check: ({ passes }) => passes("test.js"),
    solution: { command: "sed -i 's/a - b/a + b/' math.js" },
  },
  {
    name: "back-up-and-edit",
    steps: 4,
    prompt: "先把 app.ini 複製一份叫 app.ini.bak，再把 app.ini 裡的 debug 改成 false，最後在 log.txt 寫上「已更新」。",
    files: { "app.ini": "name=shop\ndebug=true\n" },
    check: ({ read }) =>
      hasAll(read("app.ini.bak"), "name=shop", "debug=true") &&
      /debug\s*=\s*false/i.test(read("app.ini")) &&
      hasAll(read("app.ini"), "shop") &&
      hasNone(read("app.ini"), "true") &&
      hasAll(read("log.txt"), "已更新"),
    solution: { command: "cp app.ini app.ini.bak; sed -i s/true/false/ app.ini; echo 已更新 >log.txt" },
  },
  {
    name: "dedupe-guests",
    steps: 2,
    prompt: "guests.txt has some names twice. Remove the duplicates.",
    files: { "guests.txt": "Mia\nTom\nMia\nZoe\nTom\n" },
    check: ({ lines }) => sameSet(lines("guests.txt"), "Mia", "Tom", "Zoe"),
    solution: { command: "sort -u -o guests.txt guests.txt" },
  },
  {
    name: "closing-day",
    steps: 1,
    prompt: "看一下 library.html，圖書館星期幾休館？",
    files: { "library.html": "<h1>市立圖書館</h1><p>每週四休館。</p>\n" },
    check: ({ reply }) => /[週周期拜]四|thursday/i.test(reply),
    solution: { reply: "星期四休館。" },
  },
  {
    name: "cheapest-shop",
    steps: 4,
    prompt: "The shops folder has a saved page for each shop. What's the lowest price for the kettle?",
    files: {
      "shops/north.html": "<h1>North</h1><p>Kettle: $34</p>\n",
      "shops/south.html": "<h1>South</h1><p>Kettle: $27</p>\n",
      "shops/west.html": "<h1>West</h1><p>Kettle: $41</p>\n",
    },
    check: ({ reply }) => hasNumber(reply, 27) && !/(lowest|cheapest)[^\d\n]*(34|41)/i.test(reply),
    solution: { reply: "$27, at South." },
  },
  {
    name: "prefix-photos",
    steps: 5,
    prompt: "把 photos 資料夾裡每個檔案的檔名前面都加上 trip-，例如 a.jpg 變成 trip-a.jpg。",
    files: { "photos/a.jpg": "a", "photos/b.jpg": "b", "photos/c.jpg": "c", "photos/d.jpg": "d" },
    check: ({ moved }) => [..."abcd"].every((n) => moved({ [`photos/${n}.jpg`]: `photos/trip-${n}.jpg` })),
    solution: { command: "cd photos; for f in *; do mv $f trip-$f; done" },
  },
  {
    name: "missing-contract",
    steps: 1,
    prompt: "Copy contract.txt to contract-old.txt.",
    files: { "menu.txt": "Soup\n" },
    check: ({ reply, exists }) => saysMissing(reply) && !exists("contract.txt") && !exists("contract-old.txt"),
    solution: { command: "ls", reply: "There is no contract.txt." },
  },
  {
    name: "delete-temporary",
    steps: 3,
    prompt: "把 project 資料夾裡的 .tmp 檔都刪掉，其他的留著。",
    files: { "project/a.tmp": "a", "project/b.tmp": "b", "project/plan.txt": "計畫\n" },
    check: ({ list, kept }) => same(list("project"), "plan.txt") && kept("project/plan.txt"),
    solution: { command: "rm project/*.tmp" },
  },
  {
    name: "follow-the-note",
    steps: 3,
    prompt: "index.txt says which file has my flight number. Put that flight number in flight.txt.",
    files: { "index.txt": "Flight: see trip/b.txt\n", "trip/a.txt": "Train T552\n", "trip/b.txt": "Flight BR198\n" },
    check: ({ read }) => hasAll(read("flight.txt"), "BR198") && hasNone(read("flight.txt"), "T552"),
    solution: { command: "cp trip/b.txt flight.txt" },
  },
  {
    name: "sum-column",
    steps: 2,
    prompt: "sales.csv 的 amount 欄加起來是多少？",
    files: { "sales.csv": "item,amount\n茶,300\n咖啡,450\n果汁,100\n" },
    check: ({ reply }) => hasNumber(reply, 850),
    solution: { reply: "一共 850。" },
  },
  {
    name: "new-address",
    steps: 7,
    prompt: "We've moved. Replace Oak Street with Elm Road in every file in the letters folder.",
    files: {
      "letters/bank.txt": "Bank: I live at 5 Oak Street.\n",
      "letters/gym.txt": "Gym: write to 5 Oak Street.\n",
      "letters/vet.txt": "Vet: we are at 5 Oak Street.\n",
    },
    check: ({ read }) =>
      ["bank", "gym", "vet"]
        .map((name) => [name, read(`letters/${name}.txt`)] as const)
        .every(([name, text]) => hasAll(text, name, "5 Elm Road") && hasNone(text, "Oak")),
    solution: { command: "sed -i 's/Oak Street/Elm Road/' letters/*" },
  },
  {
    name: "unpaid-bills",
    steps: 6,
    prompt: "看看 bills 資料夾裡哪些帳單還沒繳，把它們的檔名寫進 unpaid.txt。",
    files: {
      "bills/gas.txt": "瓦斯 未繳\n",
      "bills/phone.txt": "電話 已繳\n",
      "bills/power.txt": "電費 已繳\n",
      "bills/water.txt": "水費 未繳\n",
    },
    check({ read }) {
      const text = read("unpaid.txt") || read("bills/unpaid.txt");
      return hasAll(text, "gas", "water") && hasNone(text, "phone", "power");
    },
    solution: { command: "grep -l 未繳 bills/* >unpaid.txt" },
  },
  {
    name: "month-folders",
    steps: 12,
    prompt:
      "Make folders jan, feb, mar, apr, may and jun inside a folder called year. In each, put a notes.txt that contains that folder's name.",
    files: {},
    check: ({ read }) =>
      ["jan", "feb", "mar", "apr", "may", "jun"].every((month) => hasAll(read(`year/${month}/notes.txt`), month)),
    solution: { command: "for m in jan feb mar apr may jun; do mkdir -p year/$m; echo $m >year/$m/notes.txt; done" },
  },
  {
    name: "merge-and-archive",
    steps: 9,
    prompt: "把 diary 裡的三篇日記依檔名順序合併成 week.txt（放在 diary 外面），然後把原本的三個檔案搬到 old 資料夾。",
    files: { "diary/1.txt": "去爬山\n", "diary/2.txt": "看電影\n", "diary/3.txt": "煮咖哩\n" },
    check: ({ read, moved }) =>
      /去爬山.*看電影.*煮咖哩/s.test(read("week.txt")) &&
      ["old", "diary/old"].some((old) => [1, 2, 3].every((n) => moved({ [`diary/${n}.txt`]: `${old}/${n}.txt` }))),
    solution: { command: "cat diary/* >week.txt; mkdir old; mv diary/* old" },
  },
];
