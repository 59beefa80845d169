import { isDeepStrictEqual } from "node:util";
import { linesIn, parsed } from "../fixtures/checks.ts";
import { baseName, dayOf, each, pad, text, times, totals, winner } from "../fixtures/data.ts";
import { errand } from "../fixtures/errand.ts";
import { json, pdf } from "../fixtures/formats.ts";

export const FILES = [
  errand("files", "join-chapters", (r) => {
    const chapters = times(
      12,
      (i) =>
        `Chapter ${i + 1}: ${r.pick(["The Road", "Rain", "A Letter", "Home"])}\n\n${r.prose(12)}End of part ${i + 1}.\n`,
    );
    return {
      prompt: "Join the chapters in novel/ into one file, book.txt, in order from 1 to 12",
      files: each(chapters, (chapter, i) => [`novel/chapter${i + 1}.txt`, chapter]),
      like: { "book.txt": chapters.join("\n") },
      check: ({ read }) => {
        const book = read("book.txt") || read("novel/book.txt");
        const places = chapters.map((chapter) => book.indexOf(chapter.trim()));
        return places.every((place, i) => place > (places[i - 1] ?? -1));
      },
    };
  }),
  errand("files", "count-pdfs", (r) => {
    const paths = times(
      74,
      (i) =>
        `Documents/${r.pick(["", "car/", "house/", "house/old/", "work/"])}${r.pick(["letter", "form", "scan"])}-${100 + i}.${r.pick(["pdf", "pdf", "txt", "jpg"])}`,
    );
    return {
      prompt: "how many PDFs do I have in Documents, counting the subfolders?",
      files: each(paths, (path) => [
        path,
        path.endsWith("pdf") ? pdf(r.prose(4)) : path.endsWith("jpg") ? r.jpeg() : r.prose(4),
      ]),
      number: paths.filter((path) => path.endsWith("pdf")).length,
    };
  }),
  errand("files", "txt-to-md", (r) => {
    const paths = times(24, (i) => `メモ/${dayOf(40 + i * 9)}.${i % 6 === 5 ? "jpg" : "txt"}`);
    return {
      prompt: "メモ フォルダの .txt、全部拡張子を .md に変えてくれる？",
      files: each(paths, (path) => [
        path,
        path.endsWith("jpg") ? r.jpeg() : `${baseName(path).slice(0, 10)}\n${r.prose(4, "ja")}`,
      ]),
      move: each(
        paths.filter((path) => path.endsWith("txt")),
        (path) => [path, path.replace(".txt", ".md")],
      ),
    };
  }),
  errand("files", "biggest-download", (r) => {
    const sizes = r.shuffle(times(36, (i) => 2000 + i * 2700));
    const names = sizes.map(
      (_, i) => `${r.pick(["setup", "clip", "archive", "podcast"])}-${210 + i}.${r.pick(["zip", "mp4", "bin"])}`,
    );
    return {
      prompt: "What's the biggest file in Downloads?",
      files: each(names, (name, i) => [`Downloads/${name}`, Buffer.alloc(sizes[i]!, r.bytes())]),
      pick: winner(
        totals(
          names,
          (name) => name,
          (name) => sizes[names.indexOf(name)]!,
        ),
      ),
    };
  }),
  errand("files", "rename-company", (r) => {
    const papers = each(
      times(16, (i) => `文件範本/範本${pad(i + 1)}.md`),
      (path, i) => [
        path,
        `# 範本 ${i + 1}\n\n${i % 3 ? "晨光設計工作室 敬上\n" : ""}${r.prose(5, "zh")}${i % 2 ? "版權屬於晨光設計工作室。\n" : ""}地址：晨光路 12 號\n`,
      ],
    );
    return {
      prompt: "我們改名了，文件範本 裡所有的「晨光設計工作室」都換成「晨光創意有限公司」",
      files: papers,
      write: each(
        Object.entries(papers).filter(([, paper]) => paper.includes("工作室")),
        ([path, paper]) => [path, paper.replaceAll("晨光設計工作室", "晨光創意有限公司")],
      ),
    };
  }),
  errand("files", "archive-last-year", (r) => {
    const paths = times(
      32,
      (i) => `請求書/請求書_${r.day(r.pick([2025, 2026])).replaceAll("-", "")}_${pad(i + 1)}.pdf`,
    );
    return {
      prompt: "請求書 フォルダのうち、ファイル名の日付が2025年のものを 請求書/2025 に移動して",
      files: each(paths, (path, i) => [path, pdf(`請求書 No.${i + 1}\nご請求金額 ${r.int(10, 900) * 100}円`)]),
      move: each(
        paths.filter((path) => path.includes("_2025")),
        (path) => [path, `請求書/2025/${baseName(path)}`],
      ),
    };
  }),
  errand("files", "count-errors", (r) => {
    const lines = times(
      480,
      (i) =>
        `2026-12-${pad(1 + Math.floor(i / 20))} ${pad(i % 20)}:${pad(r.int(0, 59))} ${r.pick(["INFO request served", "INFO cache warmed", "INFO user signed in", "WARN slow query", "ERROR upstream timed out", "INFO job queued", "ERROR disk quota reached"])}`,
    );
    return {
      prompt: "how many ERROR lines are there in server.log?",
      files: { "server.log": text(lines) },
      number: lines.filter((line) => line.includes("ERROR")).length,
    };
  }),
  errand("files", "delete-empty-notes", (r) => {
    const notes = each(
      times(44, (i) => `筆記/${r.pick(["", "工作/", "讀書/"])}筆記${i + 1}.txt`),
      (path) => [path, r.chance(0.25) ? "" : r.prose(r.int(1, 6), "zh")],
    );
    return {
      prompt: "筆記 資料夾（含子資料夾）裡面完全空白的檔案幫我刪一刪",
      files: notes,
      remove: Object.keys(notes).filter((path) => !notes[path]),
    };
  }),
  errand("files", "collect-addresses", (r) => {
    const addresses = r.people(27).map((name) => `${name.toLowerCase().replace(" ", "_")}@example.org`);
    const lines = r
      .shuffle([...addresses, ...addresses.slice(0, 12)])
      .map((address) => `${r.prose(2, "zh")}有興趣，請寄資料到 ${address} 謝謝`);
    return {
      prompt: "把 留言.txt 裡出現的 email 都抓出來存到 emails.txt，一行一個，不要重複",
      files: { "留言.txt": text(lines) },
      like: { "emails.txt": text(addresses) },
      check: ({ read }) => linesIn(read("emails.txt")).sort().join() === addresses.toSorted().join(),
    };
  }),
  errand("files", "identical-copies", (r) => {
    const songs = each(
      times(28, (i) => `Music/track-${pad(i + 1)}.mp3`),
      (path) => [path, r.bytes(0x49, 0x44, 0x33)],
    );
    const twins = r.shuffle(Object.keys(songs)).slice(0, 11);
    const copyOf = (path: string) => path.replace(".mp3", " (1).mp3");
    return {
      prompt:
        'In Music there are a bunch of "(1)" copies. Delete them, but only where the copy is really identical to the original',
      files: {
        ...songs,
        ...each(twins, (path, i) => [copyOf(path), i < 8 ? songs[path]! : r.bytes(0x49, 0x44, 0x33)]),
      },
      remove: twins.slice(0, 8).map(copyOf),
    };
  }),
  errand("files", "change-two-settings", (r) => {
    const devices = times(18, (i) => ({
      id: `sensor-${i + 1}`,
      room: r.pick(["hall", "loft", "kitchen"]),
      enabled: r.chance(0.7),
      interval: r.int(1, 12) * 5,
    }));
    const settings = (enabled: boolean, keepDays: number) => ({
      name: "home hub",
      backup: { enabled, keepDays, target: "nas" },
      devices,
    });
    return {
      prompt: "in settings.json turn backup on and make it keep 45 days",
      files: { "settings.json": json(settings(false, 7)) },
      like: { "settings.json": json(settings(true, 45)) },
      check: ({ read }) => isDeepStrictEqual(parsed(read("settings.json")), settings(true, 45)),
    };
  }),
];
