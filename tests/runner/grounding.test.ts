import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Evidence } from "../../runner/grounding/evidence.ts";
import { Grounding, marked } from "../../runner/grounding/ground.ts";
import { Journal } from "../../runner/journal.ts";
import { repeatsIn } from "../../runner/loops.ts";
import { failed, succeeded } from "../../runner/tool.ts";
import { testCore } from "../fakes/core.ts";

const scope = { work: "w", chat: "c", lang: "en" } as const;

function ground(receipt?: "timer") {
  const core = testCore();
  for (const file of [
    "a.csv",
    "My Files/Big Report.pdf",
    "報告.md",
    "photos/cat.jpg",
    "photos/dog.jpg",
    "old/lease.pdf",
  ]) {
    mkdirSync(dirname(join(core.workspace, file)), { recursive: true });
    writeFileSync(join(core.workspace, file), "");
  }
  const evidence = new Evidence(core);
  evidence.noteResult(
    succeeded("/srv/proj/src/main.py\nsee https://example.test/a\ncat: lost.txt: No such file"),
    [],
    scope,
  );
  evidence.noteResult(failed("could not write out/b.csv"), [], scope);
  evidence.noteResult(succeeded("No match for wanted.csv"), [], scope);
  evidence.noteResult(succeeded(""), [{ kind: "command", command: "touch photos/dog.jpg", needs: [] }], scope);
  evidence.noteResult(succeeded("old/lease.pdf\nold/gone.pdf"), [], { ...scope, work: "an earlier turn" });
  if (receipt) evidence.noteResult(succeeded("Set.", { receipt }), [], scope);
  const grounding = new Grounding(core, evidence, new Journal(core));
  return (text: string) => grounding.misses(text, scope, true);
}

test.each([
  ["The total is in `a.csv`, or ~/legwork/a.csv, or ./a.csv.", []],
  ["See src/main.py and main.py in /srv/proj/src/main.py.", []],
  ["I made My Files/Big Report.pdf today.", []],
  ["It is at `~/legwork/My Files/Big Report.pdf`.", []],
  ["已經寫入報告.md裡面了。", []],
  ["In ~/legwork/photos there is cat.jpg.", []],
  ["lost.txt does not exist, and I couldn't find out/b.csv.", []],
  ["Shall I save it as new.csv?", []],
  ["Use /jobs with Node.js and/or 24/7 on 2027/01/02 at example.com, 5 km/h.", []],
  ["```python\nopen('x.csv')\n```", []],
  ["From [the page](https://example.test/a).", []],
  ["I wrote lost.txt and out/b.csv.", ["lost.txt", "out/b.csv"]],
  ["There were no errors, and the result is in /tmp/none.pdf.", ["/tmp/none.pdf"]],
  ["It is in /srv/proj/src/main.python.txt.", ["/srv/proj/src/main.python.txt"]],
  ["已寫入summary.md。", ["已寫入summary.md"]],
  ["More at https://example.test/ab.", ["https://example.test/ab"]],
  ["Done. I've sent the email to Chen.", ["I've sent the email to Chen."]],
  ["已經幫你設定好提醒。", ["已經幫你設定好提醒。"]],
  ["Chen sent an email yesterday. Let me know if you want more.", []],
  ["I deleted old.txt, older.txt and oldest.txt.", []],
  ["Removed these:\n- old.txt\n- `older.txt`", []],
  ["I renamed old.csv to a.csv.", []],
  ["I renamed old.csv to new.csv.", ["new.csv"]],
  ["I removed the duplicates in new.csv.", ["new.csv"]],
  ["old.txt has been deleted.", []],
  ["已刪除 old.txt、older.txt。已將 old.csv 改名為 a.csv。", []],
  ["I couldn't find x.txt, y.txt or z.txt.", []],
  ["x.txt and y.txt do not exist.", []],
  ["I saved the missing rows in rows.csv.", ["rows.csv"]],
  ["Saved to rows.csv, shall I open it?", ["rows.csv"]],
  ["已存到 rows.csv，要我打開嗎？", ["rows.csv"]],
  ["I wrote a.csv but could not make b.csv.", []],
  ["I created no file named b.csv.", []],
  ["已將a.csv和報告.md合併。", []],
  ["我把3筆資料存到a.csv了。", []],
  ["資料夾裡共有3個.txt檔，所有的.csv檔都沒問題。", []],
  ["已將a.csv和fake.csv合併。", ["和fake.csv"]],
  ["請看https://example.test/a這個網頁。", []],
  ["I made dog.jpg in the photos folder.", []],
  ["It is in wanted.csv.", ["wanted.csv"]],
  ["The lease is lease.pdf, and gone.pdf is there too.", ["gone.pdf"]],
  ["Tell me the time and I'll remind you.", []],
  ["請告訴我時間，我會提醒你。", []],
  ["I'll remind you at three, let me know if that suits.", ["I'll remind you at three, let me know if that suits."]],
  ["目前已經設定的提醒有三個。", []],
  ['In English that is "I have sent the email".', []],
  ["> I've sent the email to your office.", []],
  ["這句話的意思是「我已經寄出信件」。", []],
  ["Sure, I'll use metric units from now on.", []],
  ["x.csv is absent, and there is nothing like y.csv.", []],
  ["檔案 x.csv 並未找到。沒找到 y.csv。我沒看到z.csv。", []],
  ["沒問題，報告在 x.md。", ["x.md"]],
  ["I can also make chart.png. 我可以幫你存成 total.csv。", []],
  ["They are named like IMG_1.jpg.", []],
  ["_a.csv_ is ready.", []],
  ["Let's look at the numbers: January is 120.", []],
  ["Deleted the temp files and the result is out.csv.", ["out.csv"]],
  ["Sure, I'll check the folder.", ["Sure, I'll check the folder."]],
])("%s", (text, misses) => {
  expect(ground()(text).map((miss) => miss.text)).toEqual(misses);
});

test("a timer's receipt backs a promise to do something later", () => {
  expect(ground("timer")("Done. I'll check the price every morning.")).toEqual([]);
});

test("flagging paths and links never loses any of the text", () => {
  const misses = ground();
  const pieces = fc.constantFrom(
    "x/y.csv",
    "a.csv",
    "https://h.test/p",
    " ",
    "\n",
    ". ",
    "`",
    "(",
    ")",
    "/",
    "中",
    "word",
    "```",
  );
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 30 }), (parts) => {
      const text = parts.join("");
      expect(marked(text, misses(text), scope).replace(/ \(unconfirmed: [^)]*\)/g, "")).toBe(text);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["abc", 1],
  ["baa", 2],
  ["aaa", 3],
  ["ababab", 3],
  ["abcabcabc", 3],
  ["axayaz", 1],
])("the rounds %s repeat %i times", (trail, repeats) => {
  expect(repeatsIn([...trail])).toBe(repeats);
});
