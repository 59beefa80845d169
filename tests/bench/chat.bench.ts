import { execFileSync } from "node:child_process";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { openWorld, until, type World } from "../fakes/open-world.ts";
import { call, hangs } from "../fakes/script.ts";
import { type Figure, median, percentile, timeEach } from "./figure.ts";

const residentMiB = ({ pid }: World) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

async function replyTime({ telegram }: World, text: string, reply: string | RegExp) {
  const start = performance.now();
  telegram.say(text);
  return (await telegram.next(reply)).at - start;
}

async function chat(): Promise<Figure[]> {
  const world = await openWorld({ process: true, start: false });
  const starts = [];
  for (let count = 0; count < 5; count++) {
    await world.stop();
    const polls = world.telegram.callsTo("getUpdates").length;
    const start = performance.now();
    const started = world.start();
    await world.telegram.until(() => world.telegram.callsTo("getUpdates").length > polls);
    starts.push(performance.now() - start);
    await started;
  }
  const replies = [await replyTime(world, "hi", "ok")];
  const tokens = encode(JSON.stringify(world.model.requests[0].body)).length;
  const resident = residentMiB(world);
  for (let count = 1; count < 100; count++) replies.push(await replyTime(world, `message ${count}`, "ok"));
  const residentAfter = residentMiB(world);
  await world.stop();
  const asks = await timeEach(10, () => world.run(["ask", "hi"]));
  await world.close();
  return [
    { name: "Start to first poll, median of 5", value: median(starts), unit: "ms", under: 700 },
    { name: "Update to reply, median of 100", value: median(replies), unit: "ms", under: 20 },
    { name: "Update to reply, p95", value: percentile(replies, 0.95), unit: "ms" },
    { name: "Resident memory after the first reply", value: resident, unit: "MiB", under: 100 },
    { name: "Resident memory after 100 messages", value: residentAfter, unit: "MiB" },
    { name: 'First request for "hi", twelve tools', value: tokens, unit: "tokens", under: 1100 },
    { name: "`legwork ask`, whole process, median of 10", value: median(asks), unit: "ms" },
  ];
}

async function control(): Promise<Figure[]> {
  const world = await openWorld({ process: true, env: { LEGWORK_HANDOFF_ROUND: "1" }, model: { slots: 8 } });
  const { model, telegram } = world;
  const working = () =>
    model.requests.filter(
      ({ decision, aborted, body }) => !decision && !aborted && body.messages.at(-1).role === "tool",
    );
  let jobs = 0;
  model.respond(({ decision, body }) => {
    if (decision === "plan")
      return { json: { name: `Job number ${jobs}x`, steps: [{ task: "Do it", done_when: "Done", check: "" }] } };
    if (decision) return undefined;
    return body.messages.at(-1).role === "tool" ? hangs() : call("read_file", { path: "." });
  });
  const [statuses, stops] = [[], []];
  for (let round = 0; round < 20; round++) {
    while (working().length < 4) {
      const before = working().length;
      telegram.say(`work ${++jobs}`);
      await until(() => working().length > before);
    }
    const since = () => {
      const count = telegram.messages.at(-1).id;
      return (pattern: RegExp) => (message) => message.id > count && pattern.test(message.text);
    };
    statuses.push(await replyTime(world, "在忙什麼", since()(/Job number/)));
    stops.push(await replyTime(world, `/stop Job number ${jobs}x`, since()(/stopped|停/i)));
    await until(() => working().length < 4);
  }
  await world.close();
  return [
    { name: "在忙什麼 with four jobs running, median of 20", value: median(statuses), unit: "ms", under: 50 },
    { name: "`/stop` with four jobs running, median of 20", value: median(stops), unit: "ms", under: 50 },
  ];
}

export default async () => [...(await chat()), ...(await control())];
