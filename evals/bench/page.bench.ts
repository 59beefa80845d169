import { execFileSync } from "node:child_process";
import { openCore } from "../../core/core.ts";
import { DAY_MS } from "../../core/time.ts";
import { CallRecords } from "../../providers/records.ts";
import { openWorld } from "../../tests/fakes/open-world.ts";
import { CHROMIUM, launchChromium } from "../../tests/tuning-page/chromium.ts";
import { callRecord } from "../../tests/tuning-page/samples.ts";
import { type Figure, median, timeEach } from "./figure.ts";

const RECORDS = 100_000;

export default async function measure(): Promise<Figure[]> {
  const world = await openWorld({ process: true, start: false });
  try {
    const core = openCore({ env: world.env });
    const records = new CallRecords(core);
    const [start, gap] = [Date.now() - 29 * DAY_MS, Math.floor((29 * DAY_MS) / RECORDS)];
    core.db.transaction(() => {
      for (let index = 0; index < RECORDS; index++) records.add(callRecord(start + index * gap));
    });
    core.db.close();
    await world.start();
    await world.telegram.firstPoll;

    const link = new URL(world.read("~/.legwork/page.url"));
    const headers = { authorization: `Bearer ${link.searchParams.get("token")}` };
    const get = async (path: string) => {
      const response = await fetch(new URL(path, link), { headers });
      if (!response.ok) throw new Error(`${path} gave ${response.status}`);
      await response.text();
    };
    const residentMiB = () => Number(execFileSync("ps", ["-o", "rss=", "-p", String(world.pid)])) / 1024;
    // This process's own first request is slow, and the door turns this one away without loading anything.
    await fetch(new URL("/api/state", link));
    const before = residentMiB();
    const [first, ...later] = await timeEach(11, async () => {
      for (const path of ["/", "/app.css", "/app.js", "/api/state"]) await get(path);
    });
    const added = residentMiB() - before;
    const charts = await timeEach(5, () => get("/api/charts?range=month"));
    return [
      { name: "Page's files and state, 100,000 call records: first visit", value: first!, unit: "ms", under: 300 },
      { name: "The same, later visits", value: median(later), unit: "ms", under: 300 },
      ...(CHROMIUM ? [await inChromium(link.href)] : []),
      { name: "Charts over all 100,000 records", value: median(charts), unit: "ms", under: 300 },
      { name: "Memory that opening the page adds", value: added, unit: "MiB" },
    ];
  } finally {
    await world.close();
  }
}

async function inChromium(link: string): Promise<Figure> {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.addInitScript(`new MutationObserver(() => {
      if (document.querySelector("tbody tr")) window.shownAt ??= performance.now();
    }).observe(document, { childList: true, subtree: true })`);
    const samples: number[] = [];
    for (let visit = 0; visit < 7; visit++) {
      await page.goto(link);
      await page.locator("tbody tr").first().waitFor();
      samples.push(await page.evaluate("window.shownAt"));
    }
    return { name: "The same in Chromium, until Now is filled in", value: median(samples), unit: "ms", under: 300 };
  } finally {
    await browser.close();
  }
}
