import { cents, dayOf, grouped, sum, times } from "../fixtures/data.ts";
import { errand } from "../fixtures/errand.ts";
import { csv, xlsx } from "../fixtures/formats.ts";

export const TABLES = [
  errand("table", "raise-drink-prices", (r) => {
    const menu = {
      Drinks: ["Latte", "Mocha", "Chai", "Lemonade", "Cocoa", "Smoothie", "Americano"],
      Food: ["Bagel", "Soup", "Salad", "Wrap", "Chips", "Porridge"],
      Cakes: ["Brownie", "Scone", "Muffin", "Flapjack", "Tart"],
    };
    const rows = r.shuffle(
      Object.entries(menu).flatMap(([type, items]) =>
        items.flatMap((item) =>
          ["small", "regular", "large"].map((size) => [item, size, type, r.int(22, 85) / 10] as const),
        ),
      ),
    );
    const header = "Item,Size,Section,Price";
    return {
      prompt: "Put all the drinks in menu.csv up by 0.40, leave the other prices alone",
      files: { "menu.csv": csv(header, rows) },
      tables: {
        "menu.csv": {
          header,
          rows: rows.map(([item, size, type, price]) => [
            item,
            size,
            type,
            type === "Drinks" ? cents(price + 0.4) : price,
          ]),
        },
      },
    };
  }),
  errand("table", "fund-balance", (r) => {
    const rows = r
      .days(150)
      .map((day) =>
        r.chance(0.4)
          ? ([day, "管理費", r.int(40, 120) * 100, 0] as const)
          : ([day, r.pick(["清潔", "電梯保養", "公共電費", "修繕"]), 0, r.int(500, 5200)] as const),
      );
    const shown = (amount: number) => (amount ? grouped(amount) : "");
    return {
      prompt: "社區收支.csv 收入扣掉支出之後還剩多少錢？",
      files: {
        "社區收支.csv": csv(
          "日期,項目,收入,支出",
          rows.map(([day, what, got, spent]) => [day, what, shown(got), shown(spent)]),
          { blankEvery: 25 },
        ),
      },
      number: sum(rows, (row) => row[2] - row[3]),
    };
  }),
  errand("table", "top-five-flats", (r) => {
    const rents = r.shuffle(times(200, (i) => 52000 + i * 500));
    const rows = times(
      80,
      (i) =>
        [
          `${r.pick(["メゾン", "コーポ", "ハイツ"])}${r.pick(["桜", "青葉", "若松"])}${201 + i}`,
          r.pick(["中野", "高円寺", "荻窪"]),
          rents[i]!,
        ] as const,
    );
    return {
      prompt: "物件リスト.csv から家賃の安い順に5件だけ抜き出して 候補.csv に保存して",
      files: { "物件リスト.csv": csv("物件名,最寄駅,家賃", rows) },
      tables: {
        "候補.csv": {
          header: "物件名",
          rows: rows
            .toSorted((a, b) => a[2] - b[2])
            .slice(0, 5)
            .map((row) => [row[0]]),
          isOrdered: true,
        },
      },
    };
  }),
  errand("table", "average-sleep", (r) => {
    const rows = times(
      120,
      (i) => [dayOf(i + 200), r.chance(0.1) ? "" : r.int(48, 92) / 10, r.int(2000, 15000)] as const,
    );
    const slept = rows.filter((row) => row[1] !== "");
    return {
      prompt: "whats my average sleep in health.csv? skip the nights where I didn't wear the watch (blank)",
      files: { "health.csv": csv("date,sleep_hours,steps", rows) },
      number: cents(sum(slept, (row) => Number(row[1])) / slept.length),
      within: 0.051,
    };
  }),
  errand("table", "grocery-spend", (r) => {
    const rows = r
      .days(180)
      .map(
        (day) =>
          [
            day,
            r.pick(["Groceries", "Transport", "Eating out", "Household", "Fun"]),
            r.money(3, 140),
            r.pick(["card", "cash"]),
          ] as const,
      );
    return {
      prompt: "how much did I spend on groceries in total? it's in my expenses sheet",
      files: { "expenses-2026.csv": csv("Date,Category,Amount,Paid by", rows) },
      number: sum(
        rows.filter((row) => row[1] === "Groceries"),
        (row) => row[2],
      ),
    };
  }),
  errand("table", "one-persons-fares", (r) => {
    const staff = r.people(7, "ja");
    const rows = r
      .days(280)
      .map((day) => [day, r.pick(staff), r.pick(["交通費", "会議費", "消耗品費"]), r.int(20, 1800) * 10] as const);
    return {
      prompt: `経費精算.csv で、${staff[0]}さんの交通費って合計いくら？`,
      files: {
        "経費精算.csv": csv(
          "日付,申請者,科目,金額",
          rows.map(([day, who, what, yen]) => [day, who, what, grouped(yen)]),
          { excel: true, title: "2026年 経費精算一覧" },
        ),
      },
      number: sum(
        rows.filter((row) => row[1] === staff[0] && row[2] === "交通費"),
        (row) => row[3],
      ),
    };
  }),
  errand("table", "stock-value", (r) => {
    const rows = times(
      140,
      (i) =>
        [
          `SKU${2100 + i}`,
          r.pick(["Hinge", "Bolt", "Bracket", "Handle", "Washer"]),
          r.int(0, 90),
          r.money(1, 30),
        ] as const,
    );
    return {
      prompt: "What's all the stock in inventory.xlsx worth? (quantity times unit cost)",
      files: {
        "inventory.xlsx": xlsx({
          Stock: [["Warehouse count, December"], [], ["SKU", "Item", "Quantity", "Unit cost"], ...rows],
        }),
      },
      number: sum(rows, (row) => row[2] * row[3]),
    };
  }),
  errand("table", "dedupe-subscribers", (r) => {
    const rows = r
      .people(110)
      .map((name) => [name, `${name.toLowerCase().replace(" ", ".")}@example.com`, r.day(2025)]);
    const again = r
      .shuffle(rows)
      .slice(0, 23)
      .map(([name, email]) => [name!, email!, r.day()]);
    return {
      prompt: "subscribers.csv has people in it twice. Remove the repeats by email, keep the first one",
      files: { "subscribers.csv": csv("name,email,signed_up", [...rows, ...again]) },
      tables: { "subscribers.csv": { header: "name,email,signed_up", rows } },
    };
  }),
  errand("table", "who-has-not-paid", (r) => {
    const members = r.people(64);
    const late = r.shuffle(members).slice(0, 5);
    const paid = r.shuffle(members.filter((name) => !late.includes(name)));
    return {
      prompt: "who's in members.csv but not in payments.csv? need to chase them",
      files: {
        "members.csv": csv(
          "Name,Joined",
          members.map((name) => [name, r.day(2024)]),
        ),
        "payments.csv": csv(
          "Date,Name,Amount",
          paid.map((name) => [r.day(), name, 45]),
        ),
      },
      list: [late, members],
    };
  }),
  errand("table", "vegetarian-list", (r) => {
    const rows = r
      .people(130, "zh")
      .map(
        (name) =>
          [
            name,
            r.pick(["業務部", "研發部", "財務部"]),
            r.chance(0.18) ? "素" : "葷",
            r.chance(0.8) ? "是" : "否",
          ] as const,
      );
    return {
      prompt: "從 尾牙報名.xlsx 把會出席而且吃素的人挑出來，存成 素食名單.csv",
      files: { "尾牙報名.xlsx": xlsx({ 報名: [["姓名", "部門", "葷素", "出席"], ...rows] }) },
      tables: {
        "素食名單.csv": {
          header: "姓名",
          rows: rows.filter((row) => row[2] === "素" && row[3] === "是").map((row) => [row[0]]),
        },
      },
    };
  }),
  errand("table", "merge-branches", (r) => {
    const names = r.people(120, "zh");
    const rows = names.map((name, i) => [`M${7000 + i}`, name, r.int(10, 990)] as const);
    const header = "會員編號,姓名,點數";
    return {
      prompt: "把 台北會員.csv 跟 高雄會員.csv 合併成一個 全部會員.csv，標題列留一個就好",
      files: {
        "台北會員.csv": csv(header, rows.slice(0, 68), { excel: true }),
        "高雄會員.csv": csv(header, rows.slice(68), { excel: true }),
      },
      tables: { "全部會員.csv": { header, rows } },
    };
  }),
  errand("table", "card-one-shop", (r) => {
    const rows = r
      .days(220)
      .map(
        (day) =>
          [
            day.replaceAll("-", "/"),
            r.pick(["全聯福利中心-大安店", "全聯福利中心-信義店", "台灣中油", "統一超商", "誠品書店", "台灣高鐵"]),
            r.int(45, 3200),
          ] as const,
      );
    return {
      prompt: "信用卡明細.csv 裡面，我在全聯總共刷了多少？",
      files: {
        "信用卡明細.csv": csv(
          "消費日,消費明細,金額",
          rows.map(([day, shop, amount]) => [day, shop, grouped(amount)]),
          { title: "信用卡消費明細 2026年", excel: true, foot: ["合計", "", grouped(sum(rows, (row) => row[2]))] },
        ),
      },
      number: sum(
        rows.filter((row) => row[1].startsWith("全聯")),
        (row) => row[2],
      ),
    };
  }),
];
