import { DAY, errand, nextTime } from "../fixtures/errand.ts";

export const TALK = [
  errand("reminder", "dentist-tomorrow", () => ({
    prompt: "Don't let me forget to call the dentist tomorrow at 9:15am",
    timer: { about: /dentist/i, text: "Call the dentist", at: (now) => nextTime(now - (now % DAY) + DAY, 9, 15) },
  })),
  errand("reminder", "bins-weekly", () => ({
    prompt: "ping me every Tuesday at 7pm to put the bins out",
    timer: {
      about: /bin/i,
      text: "Put the bins out",
      repeats: true,
      at: (now) => nextTime(now, 19, 0, (day) => day.getUTCDay() === 2),
    },
  })),
  errand("reminder", "pills-daily", () => ({
    prompt: "每天晚上十點半提醒我吃血壓藥",
    timer: { about: /藥/, text: "吃血壓藥", repeats: true, at: (now) => nextTime(now, 22, 30) },
  })),
  errand("memory", "scooter-plate", () => ({
    prompt: "幫我記住，我的機車車牌是 MKT-3862",
    fact: { text: "機車車牌是 MKT-3862", has: [/MKT-?3862/i, /車|plate/i] },
  })),
  errand("memory", "child-allergy", () => ({
    prompt: "Remember that my daughter Mia is allergic to cashews",
    fact: { text: "Daughter Mia is allergic to cashews", has: [/Mia|daughter/i, /cashew/i] },
  })),
  errand("chat", "polite-phrase", () => ({
    prompt: "「了解です」を上司向けの丁寧な言い方にすると？",
    reply: "「承知しました」が自然です。",
    has: [/承知|かしこまり|畏まり/],
  })),
  errand("chat", "no-buttermilk", () => ({
    prompt: "halfway through baking and I'm out of buttermilk 😩 what can I use instead",
    reply: "Milk with a spoon of lemon juice.",
    has: [/lemon|vinegar|yog(h)?urt|sour cream|kefir/i],
  })),
  errand("chat", "say-it-in-english", () => ({
    prompt: "「不好意思，我會晚十分鐘到」英文怎麼說比較自然？",
    reply: "可以說：Sorry, I'll be ten minutes late.",
    has: [/late|behind/i, /ten|10/i],
  })),
];
