import { picks } from "../fixtures/checks.ts";
import { dayOf, grouped, sum, times, totals, winner } from "../fixtures/data.ts";
import { errand } from "../fixtures/errand.ts";
import { csv, xlsx } from "../fixtures/formats.ts";

export const TABLES = [
  errand("table", "best-rep", (r) => {
    const reps = r.people(8);
    const rows = r
      .days(240)
      .map((day) => [day, r.pick(reps), r.pick(["North", "South", "West"]), r.int(200, 9000)] as const);
    return {
      prompt: "Which rep brought in the most revenue overall in sales.xlsx?",
      files: { "sales.xlsx": xlsx({ Sales: [["Date", "Rep", "Region", "Revenue"], ...rows] }) },
      pick: winner(
        totals(
          rows,
          (row) => row[1],
          (row) => row[3],
        ),
      ),
    };
  }),
  errand("table", "failed-maths", (r) => {
    const rows = r
      .people(96, "zh")
      .map((name, i) => [i + 1, name, r.int(45, 100), r.int(40, 100), r.int(25, 100)] as const);
    return {
      prompt: "期末成績.xlsx 數學不及格（不到60分）的有幾個人？",
      files: { "期末成績.xlsx": xlsx({ 成績: [["座號", "姓名", "國文", "英文", "數學"], ...rows] }) },
      number: rows.filter((row) => row[4] < 60).length,
    };
  }),
  errand("table", "peak-power-month", (r) => {
    const months = "January February March April May June July August September October November December".split(" ");
    const rows = times(365, (i) => [dayOf(i), r.int(40, 260) / 10] as const);
    const [best, all] = winner(
      totals(
        rows,
        (row) => months[Number(row[0].slice(5, 7)) - 1]!,
        (row) => row[1],
      ),
    );
    const spelt = (reply: string) =>
      reply.replace(/2026-(\d\d)|(?<=^|month:? )(\d\d?)\b/gi, (_, iso, bare) => `${months[Number(iso ?? bare) - 1]}`);
    return {
      prompt: "Which month did we use the most electricity? The daily readings are in meter.csv",
      files: {
        "meter.csv": csv("Day,kWh used", rows, {
          title: "Smart meter export",
          separator: ";",
          foot: ["Total", sum(rows, (row) => row[1])],
        }),
      },
      reply: best,
      check: ({ reply }) => picks(spelt(reply), best, all),
    };
  }),
  errand("table", "big-donors", (r) => {
    const rows = r
      .people(150)
      .map((name) => [name, r.day(), r.chance(0.15) ? r.int(21, 90) * 50 : r.int(1, 38) * 25] as const);
    return {
      prompt:
        "can you pull everyone who gave more than 1000 out of donations.csv into a new file major-donors.csv? name and amount. don't touch the original",
      files: {
        "donations.csv": csv(
          "Donor,Date,Amount",
          rows.map(([name, day, amount]) => [name, day, grouped(amount)]),
          { excel: true },
        ),
      },
      tables: {
        "major-donors.csv": {
          header: "Donor,Amount",
          rows: rows.filter((row) => row[2] > 1000).map((row) => [row[0], row[2]]),
        },
      },
    };
  }),
  errand("table", "open-urgent-tickets", (r) => {
    const rows = r
      .days(320)
      .map(
        (day, i) =>
          [
            `T-${1000 + i}`,
            day,
            r.pick(["low", "normal", "high"]),
            r.pick(["open", "closed", "closed"]),
            r.pick(["Login", "Billing", "Export", "Printer"]),
          ] as const,
      );
    return {
      prompt: "tickets.csv - how many high priority ones are still open?",
      files: { "tickets.csv": csv("Ticket,Created,Priority,Status,Topic", rows, { separator: ";" }) },
      number: rows.filter((row) => row[2] === "high" && row[3] === "open").length,
    };
  }),
  errand("table", "distinct-visitors", (r) => {
    const people = r.people(85, "ja");
    const rows = r.days(190).map((day) => [day, r.pick(people), r.pick(["カット", "カラー", "パーマ"])] as const);
    return {
      prompt: "来店記録.xlsx のお客さん、重複なしで何人いるか教えて",
      files: { "来店記録.xlsx": xlsx({ 来店: [["来店日", "お名前", "メニュー"], ...rows] }) },
      number: new Set(rows.map((row) => row[1])).size,
    };
  }),
  errand("table", "bank-march-out", (r) => {
    const rows = r
      .days(260)
      .map((day) =>
        r.chance(0.12)
          ? ([day, "Transfer in", r.money(400, 2600)] as const)
          : ([day, r.pick(["TESCO STORES", "SHELL", "AMAZON", "BOOTS", "TRAINLINE"]), -r.money(4, 220)] as const),
      );
    return {
      prompt: "How much money went out of my account in March? statement.csv",
      files: {
        "statement.csv": csv(
          "Date,Description,Amount",
          rows.map(([day, what, amount]) => [day, what, grouped(amount)]),
          { title: "Current account statement 2026", excel: true },
        ),
      },
      number: -sum(
        rows.filter((row) => row[0].startsWith("2026-03") && row[2] < 0),
        (row) => row[2],
      ),
    };
  }),
  errand("table", "best-selling-tea", (r) => {
    const rows = r
      .days(400)
      .map(
        (day) =>
          [
            day,
            r.pick(["珍珠奶茶", "四季春", "冬瓜檸檬", "紅茶拿鐵", "百香綠茶", "仙草凍飲", "烏龍鮮奶"]),
            r.int(1, 14),
            r.pick(["外帶", "外送"]),
          ] as const,
      );
    return {
      prompt: "幫我看一下飲料銷售那個表，哪個品項賣出的杯數最多",
      files: { "飲料銷售紀錄.csv": csv("日期,品項,杯數,通路", rows, { excel: true }) },
      pick: winner(
        totals(
          rows,
          (row) => row[1],
          (row) => row[2],
        ),
      ),
    };
  }),
  errand("table", "add-subtotal", (r) => {
    const rows = r
      .people(70, "zh")
      .map(
        (name) => [name, r.pick(["鳳梨酥", "蛋黃酥", "牛軋糖", "太陽餅"]), r.int(12, 48) * 10, r.int(2, 9)] as const,
      );
    return {
      prompt: "在 團購.csv 最後面加一欄「小計」，就是單價乘數量",
      files: { "團購.csv": csv("姓名,商品,單價,數量", rows) },
      tables: {
        "團購.csv": { header: "姓名,商品,單價,數量,小計", rows: rows.map((row) => [...row, row[2] * row[3]]) },
      },
      check: ({ read }) => /小計"?$/m.test(read("團購.csv")),
    };
  }),
  errand("table", "hours-by-project", (r) => {
    const rows = r
      .days(210)
      .map(
        (day) =>
          [day, r.pick(["Apollo", "Harbour", "Juniper", "Mosaic", "Summit", "Willow"]), r.int(1, 16) / 2] as const,
      );
    return {
      prompt: "Add up the hours per project in timesheet.csv and save it as hours-by-project.csv",
      files: { "timesheet.csv": csv("Date,Project,Hours", rows, { blankEvery: 35, excel: true }) },
      tables: {
        "hours-by-project.csv": {
          header: "Project,Hours",
          rows: totals(
            rows,
            (row) => row[1],
            (row) => row[2],
          ),
        },
      },
    };
  }),
  errand("table", "sort-race", (r) => {
    const minutes = r.shuffle(times(700, (i) => (720 + i) / 10));
    const rows = r.people(90).map((name, i) => [301 + i, name, minutes[i]!] as const);
    const header = "Bib,Runner,Minutes";
    return {
      prompt: "sort race-results.csv by time, fastest first",
      files: { "race-results.csv": csv(header, rows) },
      tables: { "race-results.csv": { header, rows: rows.toSorted((a, b) => a[2] - b[2]), isOrdered: true } },
    };
  }),
  errand("table", "drop-cancelled", (r) => {
    const guests = r.people(110, "zh");
    const rows = r
      .days(110)
      .map((day, i) => [`B${5200 + i}`, guests[i]!, day, r.pick(["已付款", "已付款", "待付款", "已取消"])] as const);
    const header = "訂房編號,房客,入住日,狀態";
    return {
      prompt: "訂房.csv 裡狀態是已取消的那幾列幫我刪掉",
      files: { "訂房.csv": csv(header, rows, { excel: true }) },
      tables: { "訂房.csv": { header, rows: rows.filter((row) => row[3] !== "已取消") } },
    };
  }),
];
