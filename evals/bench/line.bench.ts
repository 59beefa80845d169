import { startFakeLine } from "../../tests/fakes/line.ts";
import { openWorld } from "../../tests/fakes/open-world.ts";
import { type Figure, median, percentile } from "./figure.ts";

const WARM_UP = 10;
const SAMPLES = 100;

/** From posting a signed message to the built service's 200, which it gives only once the message is on disk. */
export default async function measure(): Promise<Figure[]> {
  const line = await startFakeLine();
  const world = await openWorld({ process: true, env: { ...line.env, TELEGRAM_BOT_TOKEN: undefined } });
  try {
    const samples: number[] = [];
    for (let index = 0; index < WARM_UP + SAMPLES; index++) {
      const event = line.event({
        type: "message",
        message: { type: "text", id: String(index), text: "hi", quoteToken: "q" },
      });
      const start = performance.now();
      const status = await line.post([event], { checked: false });
      if (index >= WARM_UP) samples.push(performance.now() - start);
      if (status !== 200) throw new Error(`The webhook answered ${status}`);
      await line.next();
    }
    return [
      { name: "LINE webhook acknowledged, median", value: median(samples), unit: "ms", under: 20 },
      { name: "LINE webhook acknowledged, 95th percentile", value: percentile(samples, 0.95), unit: "ms" },
    ];
  } finally {
    await world.close();
    await line.close();
  }
}
