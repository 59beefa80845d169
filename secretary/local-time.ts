import { DAY_MS, localDate, localStamp } from "../core/time.ts";
import type { Lang, Line } from "../core/wording/line.ts";

const LOCALES: Record<Lang, string> = { en: "en-GB", zh: "zh-TW", ja: "ja-JP" };

/** A moment as the owner would say it: "tomorrow 08:00", "Fri 8 Jan 17:30". */
export function spokenTime(at: number, now: number, timeZone: string): Line {
  const [stamp, today] = [localStamp(at, timeZone), localDate(now, timeZone)];
  const days = (Date.parse(stamp.slice(0, 10)) - Date.parse(today)) / DAY_MS;
  const year = stamp.slice(0, 4) === today.slice(0, 4) ? undefined : "numeric";
  const say = (lang: Lang) => {
    const day =
      Math.abs(days) <= 1
        ? new Intl.RelativeTimeFormat(LOCALES[lang], { numeric: "auto" }).format(days, "day")
        : new Date(at).toLocaleDateString(LOCALES[lang], {
            timeZone,
            weekday: "short",
            day: "numeric",
            month: "short",
            year,
          });
    return `${day} ${stamp.slice(11)}`;
  };
  return { en: say("en"), zh: say("zh"), ja: say("ja") };
}
