import { expect, test } from "vitest";
import { inspect } from "../../providers/local/inspect.ts";
import { endpointAt } from "../../providers/wire/http.ts";
import { call } from "../../tests/fakes/script.ts";
import { until } from "../../tests/fakes/world.ts";
import { median } from "../bench/figure.ts";
import { PATIENCE_MS, startLive } from "./live.ts";
import { type Counted, startRelay } from "./relay.ts";

const COUNTRIES = "France Japan Italy Spain Egypt Peru Kenya Norway Cuba Greece Poland Chile".split(" ");
const ANSWER = "That is the answer.";
const JOB = "Write a long story from the notes in sea.txt";
const NOTES = Array.from({ length: 12 }, (_, day) => `Day ${day + 1}: wind ${day * 7} knots, ${90 - day} barrels.`);
const PLAN = { name: "Sea story", steps: [{ task: JOB, done_when: "The story is written", check: "" }] };
/** The job is interrupted once it has written this much. */
const WELL_UNDER_WAY = 20;

const share = (calls: Counted[]) => {
  const sum = (name: "cached" | "read") => calls.reduce((total, counted) => total + counted[name], 0);
  return sum("cached") / (sum("cached") + sum("read"));
};
const percent = (part: number) => `${(part * 100).toFixed(1)}%`;

// The relay gives the job its first tool call and its plan, keeps it writing, and holds each chat answer to
// the same few words. All else is the product and the server: every prompt, the queue, triage's call, and the server's counts.
test("on one slot, the owner is answered over a job's head, and prompts come from the cache", async ({ skip }) => {
  const url = process.env.LOCAL_BASE_URL ?? "";
  const found = url ? await inspect(endpointAt(url, process.env.LOCAL_API_KEY)) : undefined;
  const isOneSlot =
    found?.kind === "inspection" &&
    found.server.name === "llama.cpp" &&
    (await found.factsOf(found.models[0])).slots === 1;
  skip(!isOneSlot, "LOCAL_BASE_URL is not a llama-server with one slot");

  const relay = await startRelay(url, ({ messages, response_format }) => {
    const decision = response_format?.json_schema.name;
    if (decision === "plan") return { label: decision, answer: { text: JSON.stringify(PLAN) } };
    if (decision === "triage") return { label: decision, parameters: {}, answer: { text: '{"route":"new","job":1}' } };
    if (JSON.stringify(messages).includes(NOTES[0]))
      return { label: "job", parameters: { ignore_eos: true, temperature: 1.3, tool_choice: "none" } };
    if (messages.at(-1).content.includes(JOB))
      return { label: "start", answer: call("read_file", { path: "sea.txt" }) };
    return { label: "chat", parameters: { temperature: 0, grammar: `root ::= "${ANSWER}"`, tool_choice: "none" } };
  });
  const { telegram } = await startLive({
    env: { LOCAL_BASE_URL: relay.url, LEGWORK_HANDOFF_ROUND: "1" },
    files: { "sea.txt": NOTES.join("\n") },
  });
  const labelled = (label: string) => relay.calls.filter((counted) => counted.label === label);
  const seconds = async (text: string) => {
    const start = performance.now();
    telegram.say(text);
    return ((await telegram.next(ANSWER, PATIENCE_MS)).at - start) / 1000;
  };
  const question = (turn: number) => `What is the capital of ${COUNTRIES[turn]}?`;
  const jobUnderWay = (tries: number) =>
    until(() => labelled("job")[tries - 1]?.written >= WELL_UNDER_WAY && labelled("job")[tries - 1], PATIENCE_MS);

  const times = [];
  for (let turn = 0; turn <= 10; turn++) times.push(await seconds(question(turn)));
  const [turns, idle] = [labelled("chat"), median(times.slice(1))];

  telegram.say(JOB);
  const before = await jobUnderWay(1);
  const busy = await seconds(question(11));
  const asked = labelled("chat").at(-1)!;
  const after = await jobUnderWay(2);
  const withTriage = await seconds("Name the capital of Portugal.");
  const prompt = after.cached + after.read;
  console.log(
    [
      `Cached over ten turns: ${percent(share(turns.slice(1)))}; with the opening turn too: ${percent(share(turns))}`,
      `A question when idle: ${idle.toFixed(2)} s, reading ${turns.at(-1)!.read} tokens`,
      `During a job: ${busy.toFixed(2)} s (${(busy / idle).toFixed(2)} times), reading ${asked.read} tokens`,
      `During a job, with triage: ${withTriage.toFixed(2)} s, of which triage read ${labelled("triage")[0]?.read} tokens`,
      `The job lost ${before.written} written tokens, and read ${after.read} of its ${prompt} prompt tokens again`,
    ].join("\n"),
  );
  expect.soft(share(turns.slice(1))).toBeGreaterThanOrEqual(0.9);
  expect.soft(busy / idle).toBeLessThanOrEqual(1.5);
  expect.soft(after.read).toBeLessThan(prompt / 2);
  expect(labelled("triage")).toHaveLength(1);
});
