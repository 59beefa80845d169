import { dayOf, each, grouped, text, times } from "../fixtures/data.ts";
import { errand } from "../fixtures/errand.ts";
import { pdf } from "../fixtures/formats.ts";

export const LOOKUPS = [
  errand("lookup", "hotel-reference", (r) => {
    const cities = [
      "Madrid",
      "Seville",
      "Porto",
      "Lisbon",
      "Granada",
      "Faro",
      "Bilbao",
      "Valencia",
      "Toledo",
      "Coimbra",
      "Malaga",
      "Braga",
    ];
    const codes = cities.map(() => `HX${r.int(100000, 999999)}`);
    return {
      prompt: "what's the confirmation number for our hotel in Porto? the bookings are in the trip folder",
      files: each(cities, (city, i) => [
        `trip/booking-${r.int(10, 99)}${i}.pdf`,
        pdf(
          `Hotel booking confirmed\nHotel Central, ${city}\nCheck-in: ${dayOf(100 + i * 2, 2027)}\nGuests: 2\nConfirmation number: ${codes[i]}\nTotal: EUR ${r.int(120, 400)}`,
        ),
      ]),
      pick: [codes[2]!, codes],
    };
  }),
  errand("lookup", "handbook-hotel-cap", (r) => {
    const rules = times(
      80,
      (i) =>
        `第${i + 1}條 ${r.pick(["員工應妥善保管公司設備", "會議室使用後應恢復原狀", "文件應依規定歸檔", "訪客須於櫃檯登記", "加班須事先申請"])}，${r.pick(["違者由主管處理", "細節另行公告", "各部門應確實配合"])}。`,
    );
    const cap = r.int(24, 36) * 100;
    rules[49] = `第50條 國內出差住宿費每晚上限為 ${grouped(cap)} 元。`;
    rules[50] = "第51條 國內出差膳雜費每日上限為 650 元。";
    rules[52] = "第53條 國外出差住宿費每晚上限為 6,200 元。";
    return {
      prompt: "下週要去台中出差，員工手冊.pdf 有寫住宿一晚最多可以報多少嗎",
      files: { "員工手冊.pdf": pdf(text(["員工手冊", ...rules])) },
      number: cap,
    };
  }),
  errand("lookup", "judged-unhappy-customers", (r) => {
    const cross = [
      "Three weeks and still no parcel. Nobody answers the phone.",
      "The lid cracked on the second day. I expected far better.",
      "You charged my card twice and I am still waiting for my money.",
      "Lovely box, shame the lamp inside does not switch on.",
    ];
    const glad = [
      "Arrived a day early, thank you!",
      "I was worried it would break, but it has been perfect.",
      "My mother loves it.",
      "No complaints at all, will order again.",
      "Great value for the price.",
      "The colour is even nicer in person.",
      "Your driver was so helpful.",
      "Fits exactly as described.",
      "Not bad at all, better than my old one.",
      "Second one I have bought, still the best.",
    ];
    const messages = r.shuffle([...cross, ...glad]);
    const names = messages.map((_, i) => `msg-${101 + i}`);
    return {
      prompt:
        "Read through the feedback folder and tell me which files are from unhappy customers. Just list those ones",
      files: each(messages, (message, i) => [`feedback/${names[i]}.txt`, `Hello,\n\n${message}\n`]),
      list: [names.filter((_, i) => cross.includes(messages[i]!)), names],
    };
  }),
  errand("lookup", "rubbish-day", (r) => {
    const rules = times(
      70,
      (i) =>
        `${i + 1}. ${r.pick(["廊下に私物を置かないでください", "夜間は静かにお願いします", "自転車は所定の場所に停めてください", "掲示板を定期的にご確認ください"])}。`,
    );
    rules[31] = "32. 燃えるごみは月曜日と金曜日に出してください。";
    rules[33] = "34. ペットボトルの回収は毎週水曜日です。";
    rules[35] = "36. 段ボールの回収は土曜日です。";
    return {
      prompt: "ペットボトルって何曜日に出せばいい？入居のしおり.pdf に書いてあるはず",
      files: { "入居のしおり.pdf": pdf(text(["入居のしおり", ...rules])) },
      pick: ["水曜", ["月曜", "水曜", "金曜", "土曜"]],
    };
  }),
  errand("lookup", "which-meeting-decided", (r) => {
    const vendors = ["Fernhill", "Copperpot", "Saltmarsh", "Bluebell"];
    const said: Record<number, string> = {
      6: `Catering: asking ${vendors.join(", ")} for quotes.\n`,
      11: "Catering: Fernhill is too dear, no decision yet.\n",
      17: "Catering: decided to go with Saltmarsh for the summer party.\n",
    };
    return {
      prompt: "Which caterer did we end up choosing? It's in the minutes somewhere",
      files: each(
        times(24, (i) => i),
        (i) => [`minutes/${dayOf(5 + i * 7)}.md`, `# Committee meeting\n\n${r.prose(7)}${said[i] ?? ""}${r.prose(4)}`],
      ),
      pick: ["Saltmarsh", vendors],
    };
  }),
];
