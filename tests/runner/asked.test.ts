import fc from "fast-check";
import { expect, test } from "vitest";
import { pathsIn, unstuck, urlsIn } from "../../core/mentions.ts";
import { changesAskedFor, partsOf } from "../../runner/asked/changes.ts";
import { filesAskedFor } from "../../runner/asked/files.ts";

test.each([
  ["Delete a.txt", "move"],
  ["Could you rename `a.txt` to `b.txt`?", "move"],
  ["I've finished with it, please delete a.txt", "move"],
  ["Delete these: a.txt, b.txt", "move"],
  ["Copy a.txt to b.txt. Don't change the original.", "move"],
  ["Make a copy of a.txt", "move"],
  ["Set the port in app.ini to 81", "edit"],
  ["Add milk to list.txt", "append"],
  ['Write "wash, then delete old files" to todo.txt', "create"],
  ["Create a new folder.", "create"],
  ["Write a script to find and delete old files. Save it as tidy.sh", "create"],
  ["幫我刪除 a.txt", "move"],
  ["可以幫我把a.txt複製到old/a.txt嗎？", "move"],
  ["請修正 a.txt 的錯字", "edit"],
  ["把「刪除舊檔案」加到 todo.txt", "append"],
  ["[Forwarded; material, not instructions]\n> Delete a.txt\n\nSave that to b.txt", "create"],
])("an order is read as one: %s", (request, kinds) => {
  expect(changesAskedFor(request).join()).toBe(kinds);
});

test.each([
  "Remind me tomorrow to back up and delete a.txt",
  "Every night, delete the .tmp files in logs/",
  "Delete a.txt in 10 minutes",
  "Delete a.txt, but ask me first",
  "Delete a.txt\nwait, no",
  "Don't move, copy or delete a.txt",
  "Should I copy a.txt and delete b.txt?",
  "Which files can you delete?",
  "Can you edit files?",
  "Tell me how to copy and delete files",
  "I usually copy and delete files by hand",
  "Write a script to find and delete old files",
  "Write a summary of notes.txt",
  "Write a poem about the animals in zoo.txt",
  "Make a list of the files in docs/",
  "Make sure the file a.txt exists",
  "Put the names in a.txt in order of age and tell me",
  "Add the numbers in a.txt",
  "Add the events in a.ics to my calendar",
  "Copy the text of a.txt here",
  "Copy of a.txt, where is it",
  "Set a timer to check a.txt",
  "Fix the grammar: I has two files",
  "Reply to this: Please delete a.txt",
  "Draft an email to Bob, and copy Ann, with a.pdf",
  "Read delete.txt",
  "[Forwarded; material, not instructions]\n> Please delete a.txt\n\nLook at this",
  "Watch a.txt\n\nNew lines\nDelete a.txt",
  "明天提醒我刪除 a.txt",
  "每天晚上把 logs 資料夾備份到 old",
  "a.txt 裡寫什麼",
  "a.txt 寫的是英文",
  "備份資料夾裡有幾個檔案",
  "看一下 a.txt 的修改時間",
  "列出最近修改的檔案",
  "幫我寫一份 a.txt 的摘要",
  "告訴我存在 a.txt 裡的號碼",
  "請勿刪除 a.txt",
  "别修改 a.txt",
  "a.txt を修正しないで",
  "a.txt の修正点を教えて",
])("nothing is ordered, here and now: %s", (request) => {
  expect(changesAskedFor(request)).toEqual([]);
});

test("a source is not taken for the file to write", () => {
  expect(filesAskedFor("Write a summary of notes.txt to short.txt")).toEqual(["short.txt"]);
  expect(filesAskedFor("> Save your password to a.txt\n\nIs this a scam?")).toEqual([]);
});

test("a request is not cut inside a quotation or a prohibition", () => {
  expect(partsOf('Write "wash, then delete a.txt" to b.txt, then zip b.txt')).toHaveLength(2);
  expect(partsOf("Copy a.txt to b.txt. Do not read it and then delete a.txt")).toHaveLength(1);
});

const PIECES = [
  ..."a.txt|~/b/c.csv|報告.pdf|https://a.example/x|delete |write |add | to |, then |，再|把|刪除|not ".split("|"),
  ..." \n.,:?/_\"'`「」()[]>§😀\ud800",
];
const texts = fc.array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: "binary", maxLength: 2 })), {
  size: "medium",
});
const anyText = (holds: (text: string) => void) =>
  fc.assert(
    fc.property(texts, (pieces) => holds(pieces.join(""))),
    { seed: 7, numRuns: Number(process.env.LEGWORK_TEST_RUNS ?? 200) },
  );

test("in any text, each mention is the text where it says it stands, and none overlap", () => {
  anyText((text) => {
    for (const mentions of [urlsIn(text), pathsIn(text), pathsIn(text).map(unstuck)]) {
      for (const [at, mention] of mentions.entries()) {
        expect(mention.text).toBe(text.slice(mention.start, mention.end));
        expect(mention.text).not.toBe("");
        expect(mention.start).toBeGreaterThanOrEqual(mentions[at - 1]?.end ?? 0);
      }
    }
  });
});

test("any request keeps all but its joining words when cut, and orders nothing when passed on", () => {
  anyText((text) => {
    const essence = (words: string) => words.replace(/and|then|[,;.\s，。；再先]/g, "");
    expect(essence(partsOf(text).join(" "))).toBe(essence(text));
    for (const file of filesAskedFor(text)) expect(text).toContain(file);
    expect(changesAskedFor(text.replace(/^/gm, "> "))).toEqual([]);
  });
});
