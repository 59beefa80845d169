import type { Line, Lines } from "./line.ts";

export const diskLines = {
  /** For the terminal, so plain text. */
  full: (folder: string): Line => ({
    en: `The disk that holds ${folder} is full, so Legwork has paused. Free some space, and it goes on by itself.`,
    zh: `${folder} 所在的磁碟已滿，Legwork 先暫停了。清出一些空間後會自動繼續。`,
    ja: `${folder} のあるディスクが一杯のため、Legwork を一時停止しました。空きができると自動で再開します。`,
  }),
  wasFull: (since: string): Line => ({
    en: `The computer's disk filled up at ${since}, so I had to pause. There is room again, and I am going on. If you wrote meanwhile and get no answer, please send it again.`,
    zh: `電腦的磁碟在 ${since} 滿了，所以我暫停了一陣子。現在有空間了，我會接著做。這段時間傳的訊息如果沒收到回覆，請再傳一次。`,
    ja: `${since} にパソコンのディスクが一杯になり、一時停止していました。空きができたので再開します。その間のメッセージに返信がなければ、もう一度送ってください。`,
  }),
} satisfies Lines;
