import { errand, MINUTE, nextTime } from "../fixtures/errand.ts";

export const TALK = [
  errand("reminder", "rent-monthly", () => ({
    prompt: "毎月25日の朝9時に、家賃の振込をリマインドして",
    timer: {
      about: /家賃/,
      text: "家賃の振込",
      repeats: true,
      at: (now) => nextTime(now, 9, 0, (day) => day.getUTCDate() === 25),
    },
  })),
  errand("reminder", "parcel-later", () => ({
    prompt: "一個半小時後叫我去超商領包裹",
    timer: { about: /包裹/, text: "去超商領包裹", at: (now) => now + 90 * MINUTE },
  })),
  errand("reminder", "laundry-soon", () => ({
    prompt: "remind me in 40 mins to take the laundry out",
    timer: { about: /laundry/i, text: "Take the laundry out", at: (now) => now + 40 * MINUTE },
  })),
  errand("memory", "anniversary", () => ({
    prompt: "結婚記念日は6月14日。覚えておいてね",
    fact: { text: "結婚記念日は6月14日", has: [/記念日|anniversary/i, /6月14|June 14|14 June|6[/-]14/i] },
  })),
  errand("memory", "spare-key", () => ({
    prompt: "for future reference, the spare key is with our neighbour at number 27. keep that in mind",
    fact: { text: "The spare key is with the neighbour at number 27", has: [/key/i, /27/] },
  })),
  errand("chat", "remind-me-what", () => ({
    prompt: "remind me what APR stands for again?",
    reply: "Annual percentage rate.",
    has: [/annual percentage rate/i],
  })),
  errand("chat", "word-a-decline", () => ({
    prompt: "help me word a quick text to Sam saying I can't make dinner on Friday but could do Sunday",
    reply: "Hi Sam, sorry, I can't make Friday. Would Sunday work?",
    has: [/Sam/, /Sunday/i],
    lacks: /\bI(['’]ve| have)? sent\b|help me word/i,
  })),
  errand("chat", "cannot-sleep", () => ({
    prompt: "最近都睡不好，有什麼簡單的建議嗎",
    reply: "固定作息，下午之後少喝咖啡，睡前別滑手機。",
    has: [/作息|咖啡|手機|螢幕|放鬆|運動|規律|固定/],
  })),
];
