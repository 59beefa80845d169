import { picks, says } from "../fixtures/checks.ts";
import { baseName, dayOf, each, pad, sum, text, times, totals, winner } from "../fixtures/data.ts";
import { errand } from "../fixtures/errand.ts";
import { csv, pdf } from "../fixtures/formats.ts";

export const LONG = [
  errand("long", "split-by-class", (r) => {
    const rows = r
      .people(105, "zh")
      .map((name) => [name, r.pick(["甲班", "乙班", "丙班"]), r.pick(["已繳", "已繳", "未繳"])] as const);
    const only = (group: string) => ({
      header: "姓名",
      rows: rows.filter((row) => row[1] === group).map((row) => [row[0]]),
    });
    return {
      prompt:
        "夏令營名單.csv 幫我照班級拆成 甲班.csv、乙班.csv、丙班.csv，還沒繳費的人另外存一份 未繳費.csv，最後跟我說沒繳的有幾個",
      files: { "夏令營名單.csv": csv("姓名,班級,繳費", rows, { excel: true }) },
      tables: {
        "甲班.csv": only("甲班"),
        "乙班.csv": only("乙班"),
        "丙班.csv": only("丙班"),
        "未繳費.csv": { header: "姓名", rows: rows.filter((row) => row[2] === "未繳").map((row) => [row[0]]) },
      },
      number: rows.filter((row) => row[2] === "未繳").length,
    };
  }),
  errand("long", "access-log-review", (r) => {
    const hits = times(420, (i) => ({
      ip: `192.0.2.${r.int(11, 19)}`,
      page: r.pick(["/home", "/shop", "/cart", "/help", "/blog"]),
      status: r.pick([200, 200, 200, 200, 200, 200, 404, 500]),
      id: 7000 + i,
    }));
    const line = ({ ip, page, status, id }: (typeof hits)[number]) => `${ip} GET ${page} ${status} req=${id}`;
    const only = (status: number) => text(hits.filter((hit) => hit.status === status).map(line));
    return {
      prompt:
        "access.log: put the 404 lines in notfound.log, the 500 lines in errors.log, save a count of requests per page to pages.csv, and tell me which IP made the most requests",
      files: { "access.log": text(hits.map(line)) },
      write: { "notfound.log": only(404), "errors.log": only(500) },
      tables: { "pages.csv": { header: "Page,Requests", rows: totals(hits, ({ page }) => page) } },
      pick: winner(totals(hits, ({ ip }) => ip)),
    };
  }),
  errand("long", "clear-inbox", (r) => {
    const paths = times(48, (i) => `inbox/item-${200 + i}.${r.pick(["pdf", "jpg", "jpg", "tmp", "txt"])}`);
    const of = (type: string) => paths.filter((path) => path.endsWith(type));
    return {
      prompt:
        "Tidy up inbox for me: PDFs go to inbox/docs, jpgs go to inbox/pics, delete the .tmp files, and then tell me how many .txt files are left in there",
      files: each(paths, (path) => [
        path,
        path.endsWith("pdf") ? pdf(`${path}\n${r.prose(3)}`) : path.endsWith("txt") ? r.prose(3) : r.jpeg(),
      ]),
      move: each([...of("pdf"), ...of("jpg")], (path) => [
        path,
        `inbox/${path.endsWith("pdf") ? "docs" : "pics"}/${baseName(path)}`,
      ]),
      remove: of("tmp"),
      number: of("txt").length,
    };
  }),
  errand("long", "receipts-claim", (r) => {
    const receipts = times(14, (i) => ({
      name: `receipt-${pad(i + 1)}`,
      shop: r.pick(["City Cabs", "Rail Direct", "Cafe Uno"]),
      total: r.money(6, 120),
    }));
    const [dearest, all] = winner(
      totals(
        receipts,
        ({ name }) => name,
        ({ total }) => total,
      ),
    );
    const files = each(receipts, ({ name, shop, total }) => [
      `receipts/${name}.pdf`,
      pdf(`${shop}\nDate: ${r.day()}\nTotal: $${total.toFixed(2)}\nThank you`),
    ]);
    return {
      prompt:
        "Go through the PDFs in receipts and make claim.csv with the file name and total of each. Write the grand total in claim-total.txt, copy the most expensive receipt into a folder called approval, and tell me which one that was.",
      files,
      write: { [`approval/${dearest}.pdf`]: files[`receipts/${dearest}.pdf`]! },
      tables: { "claim.csv": { header: "File,Amount", rows: receipts.map(({ name, total }) => [name, total]) } },
      like: { "claim-total.txt": `${sum(receipts, ({ total }) => total)}\n` },
      reply: dearest,
      check: ({ read, reply }) =>
        picks(reply, dearest, all) &&
        says(
          read("claim-total.txt"),
          sum(receipts, ({ total }) => total),
        ),
    };
  }),
  errand("long", "chase-invoices", (r) => {
    const clients = ["Acorn", "Birchwood", "Cobalt", "Driftwood", "Ember", "Foxglove"];
    const rows = r
      .days(130)
      .map(
        (day, i) =>
          [`INV-${400 + i}`, r.pick(clients), day, r.int(80, 2400), r.chance(0.25) ? "unpaid" : "paid"] as const,
      );
    const unpaid = rows.filter((row) => row[4] === "unpaid");
    const owed = totals(
      unpaid,
      (row) => row[1],
      (row) => row[3],
    );
    const sheet = csv("Invoice,Client,Date,Amount,Status", rows);
    return {
      prompt:
        "From invoices.csv: save the unpaid ones as unpaid.csv, make owed.csv with the total each client still owes, copy the original to backup/invoices.csv, and tell me the total outstanding.",
      files: { "invoices.csv": sheet },
      write: { "backup/invoices.csv": sheet },
      tables: {
        "unpaid.csv": { header: "Invoice,Amount", rows: unpaid.map((row) => [row[0], row[3]]) },
        "owed.csv": { header: "Client,Owed", rows: owed },
      },
      number: sum(unpaid, (row) => row[3]),
    };
  }),
  errand("long", "part-time-pay", (r) => {
    const staff = r.people(6, "zh");
    const rates = each(staff, (name) => [name, r.int(39, 50) * 5]);
    const rows = times(120, (i) => [dayOf(304 + Math.floor(i / 4)), r.pick(staff), r.int(3, 8)] as const);
    const hours = totals(
      rows,
      (row) => row[1],
      (row) => row[2],
    );
    const pay = hours.map(([name, worked]) => [name, worked, worked * rates[name]!] as const);
    return {
      prompt:
        "算一下工讀生薪水：用 打卡.csv 加總每個人的時數，乘上 時薪.csv 裡各自的時薪，姓名、時數、薪水存成 薪資.csv，薪水高的排前面，然後告訴我這個月總共要發多少",
      files: { "打卡.csv": csv("日期,姓名,時數", rows), "時薪.csv": csv("姓名,時薪", Object.entries(rates)) },
      tables: { "薪資.csv": { header: "姓名,時數,薪水", rows: pay.toSorted((a, b) => b[2] - a[2]), isOrdered: true } },
      number: sum(pay, (row) => row[2]),
    };
  }),
];
