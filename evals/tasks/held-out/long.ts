import { isDeepStrictEqual } from "node:util";
import { lists, parsed } from "../fixtures/checks.ts";
import { baseName, each, pad, sum, text, times, totals } from "../fixtures/data.ts";
import { errand } from "../fixtures/errand.ts";
import { csv, json, xlsx } from "../fixtures/formats.ts";

export const LONG = [
  errand("long", "quarter-close", (r) => {
    const months = [10, 11, 12].map((month) =>
      times(
        55,
        (i) => [`S${month}${pad(i)}`, r.pick(["渋谷店", "横浜店", "大宮店", "千葉店"]), r.int(10, 600) * 100] as const,
      ),
    );
    const rows = months.flat();
    const header = "伝票,店舗,金額";
    const paths = [10, 11, 12].map((month) => `売上/${month}月.csv`);
    return {
      prompt:
        "売上 フォルダの3か月分のCSVを1つにまとめて 四半期.csv を作って、店舗ごとの合計を 店舗別.csv に出して。元の3ファイルは 売上/処理済み に移動して、最後に総額を教えて",
      files: each(paths, (path, i) => [path, csv(header, months[i]!)]),
      tables: {
        "四半期.csv": { header, rows },
        "店舗別.csv": {
          header: "店舗,金額",
          rows: totals(
            rows,
            (row) => row[1],
            (row) => row[2],
          ),
        },
      },
      move: each(paths, (path) => [path, `売上/処理済み/${baseName(path)}`]),
      number: sum(rows, (row) => row[2]),
    };
  }),
  errand("long", "hand-over-shoot", (r) => {
    const paths = times(44, (i) => `婚攝/A${1200 + i}.${i % 4 === 3 ? "raw" : i % 11 === 1 ? "xmp" : "jpg"}`);
    const of = (type: string) => paths.filter((path) => path.endsWith(type));
    return {
      prompt:
        "婚攝 資料夾整理一下：raw 檔搬到 婚攝/原始檔，jpg 搬到 婚攝/成品，xmp 都刪掉，再把成品的檔名列在 照片清單.txt（放在最外層就好）",
      files: each(paths, (path) => [path, r.jpeg()]),
      move: each([...of("raw"), ...of("jpg")], (path) => [
        path,
        `婚攝/${path.endsWith("raw") ? "原始檔" : "成品"}/${baseName(path)}`,
      ]),
      remove: of("xmp"),
      like: { "照片清單.txt": text(of("jpg").map(baseName)) },
      check: ({ read }) => lists(read("照片清單.txt"), of("jpg").map(baseName), paths.map(baseName)),
    };
  }),
  errand("long", "wedding-lists", (r) => {
    const rows = r
      .people(140)
      .map((name) => [name, r.pick(["yes", "yes", "yes", "no", ""]), r.pick(["fish", "beef", "veggie"])] as const);
    const who = (answer: string) => rows.filter((row) => row[1] === answer);
    const names = (answer: string) => ({ header: "Name", rows: who(answer).map((row) => [row[0]]) });
    return {
      prompt:
        "Using guests.xlsx, put the names of everyone who said yes in coming.txt, the ones who haven't answered in chase.txt, make meals.csv with how many of each meal we need (yeses only), and let me know how many said no",
      files: { "guests.xlsx": xlsx({ Guests: [["Name", "RSVP", "Meal"], ...rows] }) },
      tables: {
        "coming.txt": names("yes"),
        "chase.txt": names(""),
        "meals.csv": { header: "Meal,Count", rows: totals(who("yes"), (row) => row[2]) },
      },
      number: who("no").length,
    };
  }),
  errand("long", "clean-leads", (r) => {
    const rows = r
      .people(100)
      .map(
        (name) =>
          [
            name,
            r.chance(0.15) ? "" : `${name.replace(" ", ".")}@Example.com`,
            r.pick(["web", "fair", "referral"]),
          ] as const,
      );
    const kept = rows.filter((row) => row[1]).sort((a, b) => a[0].localeCompare(b[0]));
    return {
      prompt:
        "Clean up leads.csv into leads-clean.csv: drop the rows with no email, make the emails lowercase, sort by name A-Z, and tell me how many rows you dropped",
      files: { "leads.csv": csv("Name,Email,Source", rows, { excel: true }) },
      tables: {
        "leads-clean.csv": {
          header: "Name,Email,Source",
          rows: kept.map(([name, email, source]) => [name, email.toLowerCase(), source]),
          isOrdered: true,
        },
      },
      number: rows.length - kept.length,
      check: ({ read }) => !read("leads-clean.csv").includes("@Example"),
    };
  }),
  errand("long", "ship-release", (r) => {
    const readme = `# Tidepool\n\nCurrent version: 2.3.1\n\n${r.prose(20)}`;
    const manifest = (version: string) => ({ name: "tidepool", version, license: "MIT", main: "index.js" });
    const history = text(times(12, (i) => `- 2.2.${12 - i}: small fixes`));
    const maps = times(9, (i) => `app/build/part${i}.js.map`);
    return {
      prompt:
        'Release prep in the app folder: bump the version in package.json to 2.4.0, update the version in README.md too, add the line "- 2.4.0: dark mode" at the top of CHANGES.txt, and delete the .map files in app/build',
      files: {
        "app/package.json": json(manifest("2.3.1")),
        "app/README.md": readme,
        "app/CHANGES.txt": history,
        ...each(maps, (path, i) => [path, json({ part: i })]),
        ...each(maps, (path, i) => [path.slice(0, -4), `export const part = ${i};\n`]),
      },
      write: { "app/README.md": readme.replace("2.3.1", "2.4.0"), "app/CHANGES.txt": `- 2.4.0: dark mode\n${history}` },
      like: { "app/package.json": json(manifest("2.4.0")) },
      remove: maps,
      check: ({ read }) => isDeepStrictEqual(parsed(read("app/package.json")), manifest("2.4.0")),
    };
  }),
  errand("long", "restock", (r) => {
    const rows = times(
      90,
      (i) => [`P${3100 + i}`, r.pick(["大同五金", "永豐行", "信昌貿易"]), r.int(0, 120), r.int(2, 6) * 10] as const,
    );
    const low = rows.filter((row) => row[2] < row[3]);
    const book = xlsx({ 庫存: [["料號", "供應商", "庫存量", "安全存量"], ...rows] });
    return {
      prompt:
        "庫存.xlsx 先複製一份到 備份 資料夾。然後把庫存量低於安全存量的料號列到 補貨.csv，加一欄要補幾個（補到安全存量），再跟我說總共要補幾個",
      files: { "庫存.xlsx": book },
      write: { "備份/庫存.xlsx": book },
      tables: { "補貨.csv": { header: "料號,補貨量", rows: low.map((row) => [row[0], row[3] - row[2]]) } },
      number: sum(low, (row) => row[3] - row[2]),
    };
  }),
];
