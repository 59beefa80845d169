import { formatted, partsOf } from "../../bridge/channels/telegram/render.ts";
import { type Figure, median, timeEach } from "./figure.ts";

const SECTION = `## Totals

The **March** receipts come to \`1,234\`; see [the sheet](https://example.com/sheet). 三月的收據**已經**整理好了。

- one *small* thing
- another, at https://example.com/more

| Shop | Items | Total |
|---|---|---|
| Corner | 3 | 120 |

\`\`\`sh
wc -l receipts/*.csv
\`\`\`

`;

const replyOf = (bytes: number) => SECTION.repeat(Math.round(bytes / Buffer.byteLength(SECTION)));

/** Every part is rendered, as LINE needs; Telegram would render the first and send a file. */
export default async function measure(): Promise<Figure[]> {
  const render = (reply: string) => () => partsOf(reply).map(formatted);
  const [small, large] = [render(replyOf(100_000)), render(replyOf(1_000_000))];
  await timeEach(5, small);
  // Ten small replies are timed together, so that both sizes pay for their garbage.
  const tenSmall = () => Array.from({ length: 10 }, () => small().length);
  const smallMs = median(await timeEach(7, tenSmall)) / 10;
  const largeMs = median(await timeEach(7, large));
  return [
    { name: "Rendering a 100 kB reply", value: smallMs, unit: "ms" },
    { name: "Rendering a 1 MB reply", value: largeMs, unit: "ms" },
    { name: "Rendering 1 MB against 100 kB", value: largeMs / smallMs, unit: "times", under: 12 },
  ];
}
