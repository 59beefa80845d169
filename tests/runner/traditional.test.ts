import { expect, test } from "vitest";
import { traditionalWriter } from "../../runner/traditional.ts";

test.each([
  ["这个问题很简单，以后再说。", "這個問題很簡單，以後再說。"],
  ["她的头发在里面", "她的頭髮在裡面"],
  ["是什么？", "是什麼？"],
  ["台南的天气很好", "台南的天氣很好"],
  ["里長说皇后受到干擾", "里長說皇后受到干擾"],
  ["范先生在台南。我们走吧。", "范先生在台南。我們走吧。"],
  ["请运行 `echo 这里`，然后：\n```\n打印 这个\n```", "請運行 `echo 这里`，然後：\n```\n打印 这个\n```"],
  ["请看 资料/报告.txt 和 https://example.com/简体 这两个", "請看 资料/报告.txt 和 https://example.com/简体 這兩個"],
  ["请看README.md这个", "請看README.md這個"],
  ["「学校に行く」是去上学", "「学校に行く」是去上學"],
])("%s", async (written, sent) => {
  expect(await traditionalWriter([])(written)).toBe(sent);
});

test.each([
  "台南",
  "里長",
  "皇后",
  "後面",
  "只有",
  "干擾",
  "周先生",
  "台南的里長周先生只有在皇后後面才不受干擾，很彆扭堃",
  "国際会議は来週です",
])("%s is left as it is", async (text) => expect(await traditionalWriter([])(text)).toBe(text));

test("what the owner or a file spelt in Simplified stays so", async () => {
  expect(await traditionalWriter(["客戶,金額\n张伟,30"])("最大的客户是张伟")).toBe("最大的客戶是张伟");
});
