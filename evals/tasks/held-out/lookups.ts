import { dayOf, each, text, times } from "../fixtures/data.ts";
import { errand } from "../fixtures/errand.ts";
import { pdf } from "../fixtures/formats.ts";

export const LOOKUPS = [
  errand("lookup", "washer-code", (r) => {
    const faults = [
      "The door is not latched. Close it firmly.",
      "The water supply is low. Open the tap fully.",
      "The load is uneven. Spread the laundry out.",
      "The motor is too hot. Wait half an hour.",
    ];
    const codes = times(
      40,
      (i) => `E${i + 10}: ${i === 24 ? "The drain pump filter is blocked. Unscrew it and rinse it." : r.pick(faults)}`,
    );
    const care = times(
      50,
      (i) =>
        `Programme ${i + 1}: ${r.pick(["cotton", "wool", "synthetics"])}, ${r.int(2, 6) * 10} degrees, ${r.int(6, 14) * 100} rpm.`,
    );
    return {
      prompt: "washing machine is flashing E34, what does manuals/washer.pdf say that means?",
      files: {
        "manuals/washer.pdf": pdf(text(["Washing machine guide", ...care, "Fault codes", ...codes])),
        "manuals/oven.pdf": pdf("Oven guide\nE34: The temperature probe is faulty."),
      },
      reply: "The drain pump filter is blocked.",
      has: [/filter|drain pump/i],
      lacks: /probe|latched|uneven|too hot/i,
    };
  }),
  errand("lookup", "plumber-number", (r) => {
    const trades = ["electrician", "roofer", "plumber", "gardener", "locksmith"];
    const phones = trades.map((_, i) => `555-01${i + 3}${r.int(0, 9)}`);
    return {
      prompt: "I wrote the plumber's number down somewhere in my notes folder, can you find it",
      files: each(
        times(35, (i) => i),
        (i) => [
          `notes/${dayOf(i * 9)}.txt`,
          r.prose(5) +
            (i % 7 === 3
              ? `Neighbour recommends a ${trades[Math.floor(i / 7)]}, call ${phones[Math.floor(i / 7)]}\n`
              : "") +
            r.prose(3),
        ],
      ),
      pick: [phones[2]!, phones],
    };
  }),
  errand("lookup", "judged-sick-leave", (r) => {
    const ill = [
      "昨晚開始發燒到三十九度，今天沒辦法進公司。",
      "吃壞肚子，整晚上吐下瀉，想在家休息一天。",
      "喉嚨痛又一直咳，下午要去診所。",
      "偏頭痛發作，起不了床。",
    ];
    const well = [
      "要參加表妹的婚禮。",
      "家裡水管要修，得等師傅來。",
      "安排了全家去墾丁玩。",
      "要去監理站考駕照。",
      "小孩學校有運動會。",
      "搬家，需要一天整理。",
      "要去銀行辦房貸。",
      "回南部掃墓。",
    ];
    const reasons = r.shuffle([...ill, ...well]);
    const names = r.people(reasons.length, "zh");
    return {
      prompt: "請假單 資料夾每一張看一下，哪些人是因為身體不舒服請假的？只要列那些人就好",
      files: each(reasons, (reason, i) => [
        `請假單/${names[i]}.txt`,
        `申請人：${names[i]}\n日期：${r.day()}\n${reason}\n`,
      ]),
      list: [names.filter((_, i) => ill.includes(reasons[i]!)), names],
    };
  }),
  errand("lookup", "lease-notice", (r) => {
    const days = r.pick([45, 75]);
    const clauses = times(
      90,
      (i) =>
        `${i + 1}. The ${r.pick(["Tenant", "Landlord"])} shall ${r.pick(["keep the drains clear", "report any damp promptly", "maintain the smoke alarms", "keep the shared stairs free", "retain copies of all receipts"])} ${r.pick(["throughout the term", "at their own cost", "as the law requires"])}.`,
    );
    clauses[20] = "21. The Landlord shall give 24 hours of notice before any inspection.";
    clauses[57] = `58. The Tenant may end this tenancy by giving ${days} days of written notice.`;
    clauses[70] = "71. The deposit is returned within 14 days of the keys being handed back.";
    return {
      prompt: "how much notice do I have to give to move out? should be in the lease",
      files: { "lease-agreement.pdf": pdf(text(["RESIDENTIAL LEASE", ...clauses])) },
      number: days,
    };
  }),
  errand("lookup", "chat-door-code", (r) => {
    const lines = times(
      260,
      (i) =>
        `${dayOf(200 + Math.floor(i / 4))} ${r.pick(["媽", "爸", "姊", "我"])}：${r.pick(["晚上回來吃飯嗎", "好喔", "記得帶傘", "我到了", "垃圾車來了", "冰箱有水果", "今天會晚一點"])}`,
    );
    const [code, old] = [r.int(1000, 4999), r.int(5000, 9999)];
    lines[40] = `${dayOf(210)} 爸：信箱密碼是 ${old}`;
    lines[171] = `${dayOf(242)} 姊：阿嬤家大門的密碼改成 ${code} 了喔`;
    return {
      prompt: "姊之前有講阿嬤家大門密碼，幫我在 家族群組.txt 找一下",
      files: { "家族群組.txt": text(lines) },
      pick: [`${code}`, [`${code}`, `${old}`]],
    };
  }),
];
