import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { converse, startLive } from "./live.ts";

const CSV_FILES = {
  "jan.csv": "item,amount\ntea,12\nrice,30\n",
  "feb.csv": "item,amount\nmilk,7\neggs,18\n",
  "mar.csv": "item,amount\nsoap,40\nsalt,5\n",
};

const REQUEST = "Total each of these three CSV files and write a summary to summary.md: jan.csv, feb.csv, mar.csv";

test.each(["Telegram", "ask"])(
  "through %s, three CSV files become a planned job while a question is answered",
  async (door) => {
    const world = await startLive({ files: CSV_FILES, env: { LOCAL_GUIDED: "off" } });
    const { said } = world;
    const chat = converse(world);
    const asked = door === "ask" ? world.run(["ask", REQUEST]) : void chat.say(REQUEST);
    await chat.until(() => world.jobs()[0]?.steps.length > 0 || (said().length > 0 && world.isIdle()));
    expect(world.jobs()).toHaveLength(1);
    chat.say("What is the capital of Japan?");
    await chat.until(() => said().some((text) => text.includes("Tokyo")) || world.isIdle());
    expect(world.isIdle()).toBe(false);
    await chat.until(world.isIdle);
    if (asked) console.log(`$ legwork ask "${REQUEST}"`, await asked);
    const written = existsSync(join(world.workspace, "summary.md"));
    console.log(`summary.md (right totals: 42, 25, 45):\n${written ? world.read("summary.md") : "was not written"}`);
    if (world.jobs()[0].state.kind === "done") expect(written).toBe(true);
  },
);
