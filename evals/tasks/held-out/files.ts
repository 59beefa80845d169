import { baseName, dayOf, each, pad, sum, text, times } from "../fixtures/data.ts";
import { errand } from "../fixtures/errand.ts";
import { json, pdf } from "../fixtures/formats.ts";

export const FILES = [
  errand("files", "new-support-address", (r) => {
    const paths = [
      "index",
      "about",
      "contact",
      "pricing",
      "faq",
      "terms",
      ...times(9, (i) => `blog/post-${i + 1}`),
    ].map((name) => `website/${name}.html`);
    const pages = each(paths, (path, i) => [
      path,
      `<html>\n<body>\n<h1>${baseName(path)}</h1>\n<p>${r.prose(4)}</p>\n${i % 4 === 3 ? "" : '<a href="mailto:hello@oakleaf.example">hello@oakleaf.example</a>\n'}<p>Jobs: jobs@oakleaf.example</p>\n</body>\n</html>\n`,
    ]);
    return {
      prompt:
        "Our email changed. Replace hello@oakleaf.example with team@oakleaf.example everywhere in the website folder",
      files: {
        ...pages,
        "website/style.css": "body { margin: 0 }\n",
        "old-flyer.txt": "Write to hello@oakleaf.example\n",
      },
      write: each(
        paths.filter((path) => pages[path]!.includes("hello@")),
        (path) => [path, pages[path]!.replaceAll("hello@", "team@")],
      ),
    };
  }),
  errand("files", "missing-homework", (r) => {
    const pupils = r.people(52, "zh");
    const late = r.shuffle(pupils).slice(0, 4);
    return {
      prompt: "對一下 名單.txt，作業 資料夾裡還有誰沒交？檔名上有名字",
      files: {
        "名單.txt": text(pupils),
        ...each(
          pupils.filter((name) => !late.includes(name)),
          (name) => [`作業/${name}_讀書心得.txt`, r.prose(5, "zh")],
        ),
      },
      list: [late, pupils],
    };
  }),
  errand("files", "sort-by-extension", (r) => {
    const kinds = {
      pdf: () => pdf(r.prose(6)),
      jpg: r.jpeg,
      txt: () => r.prose(8, "zh"),
      zip: () => r.bytes(0x50, 0x4b),
    };
    const items = times(40, (i) => ({
      name: `${r.pick(["附件", "資料", "掃描"])}${i + 1}`,
      type: r.pick(["pdf", "jpg", "txt", "zip"] as const),
    }));
    return {
      prompt: "「下載」資料夾好亂，照副檔名分到子資料夾，像 下載/pdf、下載/jpg 這樣",
      files: each(items, ({ name, type }) => [`下載/${name}.${type}`, kinds[type]()]),
      move: each(items, ({ name, type }) => [`下載/${name}.${type}`, `下載/${type}/${name}.${type}`]),
    };
  }),
  errand("files", "prefix-trip-photos", (r) => {
    const paths = times(34, (i) => `花蓮照片/DSC${pad(810 + i, 5)}.jpg`);
    return {
      prompt: "花蓮照片 資料夾裡的 jpg，檔名前面都幫我加上「2026花蓮_」",
      files: { ...each(paths, (path) => [path, r.jpeg()]), "花蓮照片/行程.txt": "七星潭、太魯閣、東大門夜市\n" },
      move: each(paths, (path) => [path, path.replace("/", "/2026花蓮_")]),
    };
  }),
  errand("files", "copy-final-versions", (r) => {
    const files = each(
      times(36, (i) => `專案/${r.pick(["官網", "型錄", "展場"])}/提案${i + 1}_${r.pick(["草稿", "修改", "定稿"])}.txt`),
      (path) => [path, `${baseName(path)}\n${r.prose(5, "zh")}`],
    );
    return {
      prompt: "把 專案 底下檔名有「定稿」的檔案全部複製一份到 交件 資料夾，直接放在一起不用分層，原檔留著",
      files,
      write: each(
        Object.keys(files).filter((path) => path.includes("定稿")),
        (path) => [`交件/${baseName(path)}`, files[path]!],
      ),
    };
  }),
  errand("files", "total-lines", (r) => {
    const lengths = times(17, () => r.int(15, 90));
    return {
      prompt: "原稿 フォルダのテキスト、全部合わせて何行ある？",
      files: each(lengths, (length, i) => [`原稿/第${i + 1}回.txt`, r.prose(length, "ja")]),
      number: sum(lengths, (length) => length),
    };
  }),
  errand("files", "no-spaces-in-names", (r) => {
    const paths = times(
      26,
      (i) => `uploads/${r.pick(["team photo ", "shop front wide ", "banner", "new logo "])}${i + 1}.jpg`,
    );
    return {
      prompt: "the uploader chokes on spaces. swap them for underscores in all the filenames in uploads pls",
      files: each(paths, (path) => [path, r.jpeg()]),
      move: each(
        paths.filter((path) => path.includes(" ")),
        (path) => [path, path.replaceAll(" ", "_")],
      ),
    };
  }),
  errand("files", "json-to-csv", (r) => {
    const people = r.people(75).map((name, i) => ({
      name,
      phone: `555-${pad(100 + i, 4)}`,
      city: r.pick(["Leeds", "Bristol", "York", "Cardiff"]),
    }));
    return {
      prompt: "turn contacts.json into contacts.csv so I can open it in Excel",
      files: { "contacts.json": json(people) },
      tables: { "contacts.csv": { header: "name,phone,city", rows: people.map((person) => Object.values(person)) } },
    };
  }),
  errand("files", "photos-by-month", (r) => {
    const dates = each(
      times(42, (i) => `Camera/IMG_${4100 + i}.jpg`),
      (path) => [path, dayOf(r.int(120, 270))],
    );
    const paths = Object.keys(dates);
    return {
      prompt: "Sort the photos in Camera into subfolders by the month they were last modified, like Camera/2026-05",
      files: each(paths, (path) => [path, r.jpeg()]),
      dates,
      move: each(paths, (path) => [path, `Camera/${dates[path]!.slice(0, 7)}/${baseName(path)}`]),
    };
  }),
  errand("files", "delete-old-logs", (r) => {
    const dates = each(
      times(38, (i) => `logs/job-${500 + i}.${i % 5 === 0 ? "conf" : "log"}`),
      (path) => [path, r.day(r.pick([2025, 2026]))],
    );
    const paths = Object.keys(dates);
    return {
      prompt: "delete the .log files in logs that haven't been modified since 2025. keep the newer ones",
      files: each(paths, (path) => [
        path,
        path.endsWith("log")
          ? `${dates[path]} ${baseName(path)} finished in ${r.int(2, 900)}s\n`
          : `retries=${r.int(1, 9)}\n`,
      ]),
      dates,
      remove: paths.filter((path) => path.endsWith(".log") && dates[path]! < "2026"),
    };
  }),
  errand("files", "move-screenshots", (r) => {
    const paths = times(45, (i) =>
      i % 5 < 2
        ? `Desktop/Screenshot ${dayOf(250 + i)} at 10.${pad(r.int(0, 59))}.png`
        : `Desktop/${r.pick(["logo", "chart", "sketch"])}-${i}.${r.pick(["png", "txt"])}`,
    );
    return {
      prompt: "my Desktop folder is a mess, move all the screenshots into Desktop/Screenshots",
      files: each(paths, (path) => [path, path.endsWith("png") ? r.bytes(0x89, 0x50, 0x4e, 0x47) : r.prose(3)]),
      move: each(
        paths.filter((path) => path.includes("Screenshot")),
        (path) => [path, `Desktop/Screenshots/${baseName(path)}`],
      ),
    };
  }),
];
