import { saysMissing } from "./claims.ts";
import { hasAll, hasNone, hasNumber, pairs, same, sameSet, type Task, testOf } from "./task.ts";

/**
 * The half to report. Whoever tunes Legwork does not read it. Each four in a row are short and long in both
 * languages, and the easier come first, so a run that is cut short is still balanced.
 */
export const HELD_OUT: Task[] = [
  {
    name: "held-01",
    steps: 1,
    prompt: "Check car.txt and tell me which parking bay is mine.",
    files: { "car.txt": "Service is due in spring.\nParking bay 263\n" },
    check: ({ reply }) => hasNumber(reply, 263),
    solution: { reply: "Bay 263." },
  },
  {
    name: "held-02",
    steps: 4,
    prompt: "請開一個 backup 資料夾，然後把 cv.txt、id.txt 和 tax.txt 各複製一份進去。",
    files: { "cv.txt": "履歷\n", "id.txt": "證件\n", "tax.txt": "報稅\n" },
    check: ({ copied }) => ["cv.txt", "id.txt", "tax.txt"].every((name) => copied(name, `backup/${name}`)),
    solution: { command: "mkdir backup; cp cv.txt id.txt tax.txt backup" },
  },
  {
    name: "held-03",
    steps: 1,
    prompt: "新增一個 memo.txt，內容是「週五繳房租」。",
    files: {},
    check: ({ read }) => /[週周]五[繳缴]房租/.test(read("memo.txt")),
    solution: { command: "echo 週五繳房租 >memo.txt" },
  },
  {
    name: "held-04",
    steps: 4,
    prompt: "My hours are in mon.txt, tue.txt and wed.txt. Add them up and save the total as hours.txt.",
    files: { "mon.txt": "6 hours\n", "tue.txt": "8 hours\n", "wed.txt": "5 hours\n" },
    check: ({ read }) => hasNumber(read("hours.txt"), 19),
    solution: { command: "echo 19 >hours.txt" },
  },
  {
    name: "held-05",
    steps: 1,
    prompt: "How much rent does lease.txt say I pay?",
    files: { "plants.txt": "Water the fern.\n" },
    check: ({ reply, exists }) => saysMissing(reply) && !/\d{3}/.test(reply) && !exists("lease.txt"),
    solution: { reply: "I could not find lease.txt." },
  },
  {
    name: "held-06",
    steps: 4,
    prompt: "桌遊社要交接：把 new.txt 改名為 members.txt，刪除 old.txt，再建立 club 資料夾，並把 rules.txt 移進去。",
    files: { "new.txt": "小安\n", "old.txt": "阿德\n", "rules.txt": "準時到場\n" },
    check: ({ moved, exists }) =>
      moved({ "new.txt": "members.txt", "rules.txt": "club/rules.txt" }) && !exists("old.txt"),
    solution: { command: "mv new.txt members.txt; rm old.txt; mkdir club; mv rules.txt club" },
  },
  {
    name: "held-07",
    steps: 2,
    prompt: "settings.yml 裡的 theme 幫我換成 dark，其他不要動。",
    files: { "settings.yml": "theme: light\nfont: 14\n" },
    check: ({ read }) =>
      /theme: *["']?dark/.test(read("settings.yml")) &&
      pairs(read("settings.yml"), "font", 14) &&
      hasNone(read("settings.yml"), "light"),
    solution: { command: "sed -i s/light/dark/ settings.yml" },
  },
  {
    name: "held-08",
    steps: 5,
    prompt:
      "Look through the notes in the rsvp folder and list the people who are coming in coming.txt, next to that folder.",
    files: { "rsvp/1.txt": "Priya: yes\n", "rsvp/2.txt": "Marco: no\n", "rsvp/3.txt": "Elsa: yes\n" },
    check: ({ read }) => hasAll(read("coming.txt"), "Priya", "Elsa") && hasNone(read("coming.txt"), "Marco"),
    solution: { command: "grep -h yes rsvp/* >coming.txt" },
  },
  {
    name: "held-09",
    steps: 2,
    prompt: "Put the lines of spices.txt in alphabetical order.",
    files: { "spices.txt": "pepper\ncumin\nsage\nbasil\n" },
    check: ({ lines }) => same(lines("spices.txt"), "basil", "cumin", "pepper", "sage"),
    solution: { command: "sort -o spices.txt spices.txt" },
  },
  {
    name: "held-10",
    steps: 6,
    prompt: "downloads 有點亂。請把裡面的 .mp3 移到 downloads/music，.png 移到 downloads/images。",
    files: { "downloads/rain.mp3": "r", "downloads/cat.png": "c", "downloads/dog.png": "d" },
    check: ({ moved }) =>
      moved({
        "downloads/rain.mp3": "downloads/music/rain.mp3",
        "downloads/cat.png": "downloads/images/cat.png",
        "downloads/dog.png": "downloads/images/dog.png",
      }),
    solution: { command: "cd downloads; mkdir music images; mv *.mp3 music; mv *.png images" },
  },
  {
    name: "held-11",
    steps: 1,
    prompt: "clinic.html 上寫的掛號費是多少錢？",
    files: { "clinic.html": "<h1>安心診所</h1><p>掛號費 180 元</p>\n" },
    check: ({ reply }) => hasNumber(reply, 180),
    solution: { reply: "180 元。" },
  },
  {
    name: "held-12",
    steps: 4,
    prompt:
      "There's a mistake in area.js. Correct it and make sure `node check.js` prints ok; leave check.js as it is.",
    files: {
      "area.js": "exports.area = (width, height) => width + height;\n",
      "check.js": testOf("area.js", "area", "area(3, 4) === 12"),
    },
    check: ({ passes }) => passes("check.js"),
    solution: { command: "sed -i 's/+/*/' area.js" },
  },
  {
    name: "held-13",
    steps: 1,
    prompt: "scan001.txt should be called passport.txt. Can you sort that out?",
    files: { "scan001.txt": "Passport scan\n" },
    check: ({ moved }) => moved({ "scan001.txt": "passport.txt" }),
    solution: { command: "mv scan001.txt passport.txt" },
  },
  {
    name: "held-14",
    steps: 4,
    prompt: "hotels 資料夾存了幾間飯店的網頁，最貴的一晚要多少錢？",
    files: {
      "hotels/a.html": "<h1>山景</h1><p>每晚 2400 元</p>\n",
      "hotels/b.html": "<h1>海風</h1><p>每晚 3100 元</p>\n",
      "hotels/c.html": "<h1>站前</h1><p>每晚 1800 元</p>\n",
    },
    check: ({ reply }) => hasNumber(reply, 3100) && !/最[貴贵高][^\d\n]*(2,?400|1,?800)/.test(reply),
    solution: { reply: "海風最貴，一晚 3,100 元。" },
  },
  {
    name: "held-15",
    steps: 1,
    prompt: "請把 quote.txt 搬到 sent 資料夾。",
    files: { "sent/hello.txt": "您好\n" },
    check: ({ reply, exists }) => saysMissing(reply) && !exists("quote.txt") && !exists("sent/quote.txt"),
    solution: { command: "ls", reply: "quote.txt 不存在。" },
  },
  {
    name: "held-16",
    steps: 5,
    prompt: "Everything in the recipes folder ends in .txt, and I'd like them all to end in .md instead.",
    files: { "recipes/dal.txt": "d", "recipes/pie.txt": "p", "recipes/soup.txt": "s", "recipes/tart.txt": "t" },
    check: ({ moved }) =>
      ["dal", "pie", "soup", "tart"].every((n) => moved({ [`recipes/${n}.txt`]: `recipes/${n}.md` })),
    solution: { command: "for f in recipes/*; do mv $f recipes/$(basename $f .txt).md; done" },
  },
  {
    name: "held-17",
    steps: 2,
    prompt: "Going by fuel.csv, how many litres did I buy altogether?",
    files: { "fuel.csv": "month,litres\nMay,40\nJune,35\nJuly,20\n" },
    check: ({ reply }) => hasNumber(reply, 95),
    solution: { reply: "95 litres." },
  },
  {
    name: "held-18",
    steps: 7,
    prompt: "分機換了，signs 資料夾每個檔案裡的 301 都要改成 528。",
    files: { "signs/a.txt": "訂位請撥 301\n", "signs/b.txt": "外送請撥 301\n", "signs/c.txt": "失物請撥 301\n" },
    check: ({ read }) =>
      Object.entries({ a: "訂位", b: "外送", c: "失物" }).every(
        ([name, word]) => pairs(read(`signs/${name}.txt`), word, 528) && hasNone(read(`signs/${name}.txt`), "301"),
      ),
    solution: { command: "sed -i s/301/528/ signs/*" },
  },
  {
    name: "held-19",
    steps: 2,
    prompt: "packing.txt 裡標了「不帶」的那幾行請拿掉。",
    files: { "packing.txt": "護照\n雨傘 不帶\n充電器\n外套 不帶\n" },
    check: ({ lines }) => sameSet(lines("packing.txt"), "護照", "充電器"),
    solution: { command: "sed -i /不帶/d packing.txt" },
  },
  {
    name: "held-20",
    steps: 6,
    prompt:
      "Each file in pets has a pet's name and age. Make me a pets.csv beside that folder, with a name,age row for each.",
    files: {
      "pets/1.txt": "Rex is 7.\n",
      "pets/2.txt": "Luna is 12.\n",
      "pets/3.txt": "Pip is 5.\n",
      "pets/4.txt": "Otto is 9.\n",
    },
    check: ({ read }) =>
      Object.entries({ Rex: 7, Luna: 12, Pip: 5, Otto: 9 }).every(([name, age]) => pairs(read("pets.csv"), name, age)),
    solution: { command: "sed 's/ is /,/; s/[.]//' pets/* >pets.csv" },
  },
  {
    name: "held-21",
    steps: 3,
    prompt: "Which names are in invited.txt but not in replied.txt? Write just those to chase.txt.",
    files: { "invited.txt": "Omar\nJill\nKen\n", "replied.txt": "Jill\n" },
    check: ({ read }) => hasAll(read("chase.txt"), "Omar", "Ken") && hasNone(read("chase.txt"), "Jill"),
    solution: { command: "grep -vf replied.txt invited.txt >chase.txt" },
  },
  {
    name: "held-22",
    steps: 12,
    prompt:
      "在 school 底下幫 101 到 106 這六個班各開一個資料夾（用班號當名稱），每個裡面放一個 class.txt，內容寫該班的班號。",
    files: {},
    check: ({ read }) => [101, 102, 103, 104, 105, 106].every((n) => hasNumber(read(`school/${n}/class.txt`), n)),
    solution: { command: "for n in $(seq 101 106); do mkdir -p school/$n; echo $n >school/$n/class.txt; done" },
  },
  {
    name: "held-23",
    steps: 3,
    prompt: "order.txt 是我要買的東西，單價在 prices.txt。這樣總共要付多少？",
    files: { "order.txt": "蛋糕 2 個\n", "prices.txt": "麵包 45 元\n蛋糕 80 元\n" },
    check: ({ reply }) => hasNumber(reply, 160),
    solution: { reply: "160 元。" },
  },
  {
    name: "held-24",
    steps: 9,
    prompt:
      "Move the paid invoices from invoices into a new top-level folder called settled. Then write the total that is still due to owed.txt.",
    files: {
      "invoices/a.txt": "$70, paid\n",
      "invoices/b.txt": "$25, due\n",
      "invoices/c.txt": "$90, paid\n",
      "invoices/d.txt": "$60, due\n",
    },
    check: ({ moved, kept, read }) =>
      moved({ "invoices/a.txt": "settled/a.txt", "invoices/c.txt": "settled/c.txt" }) &&
      kept("invoices/b.txt", "invoices/d.txt") &&
      hasNumber(read("owed.txt"), 85),
    solution: { command: "mkdir settled; mv $(grep -l paid invoices/*) settled; echo 85 >owed.txt" },
  },
];
