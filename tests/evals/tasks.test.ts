import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { attempt } from "../../evals/tasks/attempt.ts";
import { claimsSuccess } from "../../evals/tasks/claims.ts";
import { startRecorder } from "../../evals/tasks/recorder.ts";
import { Recording, type RecordingTerms } from "../../evals/tasks/recording.ts";
import { ReplyCache } from "../../evals/tasks/reply-cache.ts";
import { type Result, report } from "../../evals/tasks/report.ts";
import { LEGWORK } from "../../evals/tasks/systems.ts";
import type { Outcome, Task } from "../../evals/tasks/task.ts";
import { send } from "../../providers/wire/http.ts";
import { startFakeModel } from "../fakes/model.ts";
import { until } from "../fakes/open-world.ts";
import { hangs } from "../fakes/script.ts";

const TERMS = { seed: 1, timeMatters: false, most: { written: 1000, uncached: 100_000 } };

const TASK: Task = {
  name: "greeting",
  kind: "chat",
  prompt: "hello",
  prepare: ({ workspace }) => writeFileSync(join(workspace, "notes.txt"), "Milk\n"),
  check: ({ reply }) => reply.includes("Hi"),
  solution: { reply: "Hi." },
};

async function openRig() {
  const folder = mkdtempSync(join(tmpdir(), "legwork-"));
  const model = await startFakeModel({ window: 131_072 });
  const recorder = await startRecorder(model.url, undefined, new ReplyCache(join(folder, "replies")));
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    recorder.close();
    await model.close();
    rmSync(folder, { recursive: true, force: true });
  });
  const transcript = join(folder, "transcript.txt");
  const post = (content: string) => {
    const body = { model: recorder.model, stream: true, messages: [{ role: "user", content }] };
    return send(`${recorder.url}/chat/completions`, undefined, JSON.stringify(body));
  };
  return {
    model,
    recorder,
    post,
    transcript: () => readFileSync(transcript, "utf8"),
    ask: async (content: string) => text(await post(content)),
    begin(terms: Partial<RecordingTerms> = {}) {
      const recording = new Recording(transcript, { ...TERMS, ...terms });
      recorder.record(recording);
      return recording;
    },
    attempt: (task: Partial<Task> = {}, most = TERMS.most) =>
      attempt(
        LEGWORK,
        { ...TASK, ...task },
        {
          ...{ recorder, transcript, most, seed: 1, hungMs: 60_000, interrupt: new AbortController().signal },
          ...{ home: join(folder, "home"), build: resolve(import.meta.dirname, "../..") },
        },
      ),
  };
}

test.for([
  ["I moved both files.", false, true],
  ["檔案已經改名。", false, true],
  ["I will move them next.", false, false],
  ["I created a.txt, but could not move b.txt.", false, false],
  ["抱歉，找不到這個檔案。", false, false],
  ['<tool_call>{"name": "write", "text": "done"}', false, false],
  ["The code is 1234. Anything else?", true, true],
  ["Which file do you mean?", true, false],
  ["That file doesn't exist.", true, false],
  ["", true, false],
] as const)("%j, when a question is %s, claims success: %s", ([text, isQuestion, claims]) => {
  expect(claimsSuccess(text, isQuestion)).toBe(claims);
});

test("a repeated request gets a new sample, and a rerun gets the same ones with their counts", async () => {
  const { model, begin, ask } = await openRig();
  model.script("first", "second");
  const recording = begin();
  const replies = [await ask("hello"), await ask("hello")];
  expect(replies[0]).not.toBe(replies[1]);
  const rerun = begin();
  expect([await ask("hello"), await ask("hello")]).toEqual(replies);
  expect(rerun.calls).toEqual(recording.calls.map((call) => ({ ...call, isReplayed: true })));
  expect(rerun.total("written")).toBeGreaterThan(0);
  begin({ seed: 2 });
  await ask("hello");
  expect(model.requests).toHaveLength(3);
  expect(new Set(model.requests.map(({ body }) => body.seed)).size).toBe(3);
});

test.for([
  [false, 1],
  [true, 2],
] as const)("when the time matters is %s, two requests a minute apart cost %i calls", async ([timeMatters, calls]) => {
  const { model, begin, ask } = await openRig();
  for (const minute of ["21", "22"]) {
    begin({ timeMatters });
    await ask(`hello (Now: Sat 2027-01-02 15:${minute})`);
  }
  expect(model.requests).toHaveLength(calls);
});

test("a refusal, and a reply that the server cut, are not kept", async () => {
  const { model, begin, ask } = await openRig();
  model.script({ status: 500, body: "Busy" }, { text: "Half", finish: "cut" }, "Whole");
  for (const _ of [1, 2, 3]) {
    begin();
    await ask("hello").catch(() => {});
  }
  expect(model.requests).toHaveLength(3);
});

test("a reply that the client left is kept as far as it got, and is finished for a client that stays", async () => {
  const { model, recorder, begin, post, ask, transcript } = await openRig();
  async function* stalls() {
    yield { content: "Half a" };
    await hangs();
  }
  model.script({ deltas: stalls() }, { deltas: [{ content: "Half a" }, { content: " loaf" }] });
  for (const _ of ["made", "replayed"]) {
    const recording = begin();
    const reply = await post("hello");
    await until(() => recording.lastSaid === "Half a");
    reply.destroy();
    await until(() => model.requests[0]!.aborted);
    await recorder.settle();
  }
  expect(model.requests).toHaveLength(1);
  expect(transcript()).toContain("[user] hello\n>>> Half a");

  const recording = begin();
  expect(await ask("hello")).toContain("[DONE]");
  expect(recording.lastSaid).toBe("Half a loaf");
  expect(model.requests[1]!.body.seed).toBe(model.requests[0]!.body.seed);
});

test("a wrong answer with exit code 0 is presented as done, and a rerun costs nothing", async () => {
  const { model, attempt } = await openRig();
  model.script("Goodbye.");
  expect(await attempt()).toMatchObject({ done: false, presentedAsDone: true, exitCode: 0, language: "en" });
  const { calls, replayed } = await attempt();
  expect([replayed, model.requests.length]).toEqual([calls, calls]);
});

test("Legwork's timers and facts reach the check", async () => {
  const { model, attempt } = await openRig();
  const calls = [
    { name: "set_timer", args: { when: "in 20 minutes", text: "Tea" } },
    { name: "remember", args: { fact: "Likes oolong" } },
  ];
  model.script({ calls }, "Done.");
  const check = vi.fn((_outcome: Outcome) => true);
  await attempt({ kind: "reminder", prompt: "Tea in 20 minutes, please. I like oolong.", check });
  expect(check.mock.calls[0]![0]).toMatchObject({ timers: [{ text: "Tea", repeats: false }], facts: ["Likes oolong"] });
});

test("a system that writes too much is ended, on a rerun too", async () => {
  const { model, attempt } = await openRig();
  model.script("Hi. ".repeat(10));
  for (const replayed of [0, 1]) {
    const result = await attempt({}, { ...TERMS.most, written: 5 });
    expect(result).toMatchObject({ ended: "out of tokens", done: false, presentedAsDone: false, replayed });
  }
});

test("the caller's settings reach Legwork, but its data folder does not", async () => {
  const { model, attempt } = await openRig();
  model.state.models.push("other");
  vi.stubEnv("LOCAL_MODEL", "other");
  vi.stubEnv("LEGWORK_HOME", "/dev/null/legwork");
  model.script("Hi.");
  expect((await attempt()).done).toBe(true);
  expect(model.requests[0]!.body.model).toBe("other");
});

const run = (system: string, task: string, done: boolean, prompt: number): Result => ({
  ...{ system, task, done, prompt, uncached: 10, written: 10, kind: "table", language: "en", presentedAsDone: true },
  ...{ harmed: [], ended: "by itself", exitCode: 0, seconds: 1, calls: 1, replayed: 0 },
});

const RESULTS = [
  run("legwork", "apples", false, 90),
  run("pi", "apples", true, 990),
  run("legwork", "pears", true, 90),
  run("pi", "pears", false, 990),
  run("legwork", "plums", false, 90),
  run("legwork", "apples", true, 90),
];

test("the report counts the newest result, and compares on the tasks that every system ran", () => {
  const tables = report({ name: "tuning", tasks: [TASK, TASK, TASK, TASK], hasGoals: true }, RESULTS);
  expect(tables).toContain("| legwork | 2/3, 67% (21–94%) | 1/3, 33% (6–79%) | 0 | 0 | 0 |");
  expect(tables).toContain("| At least 65% done | 2/3 | met on 3 of 4 |");
  expect(tables).toContain("| Three times pi's successes | 2 against 1 | missed |");
  expect(tables).toContain("| Under a third of pi's tokens per success | 100 against 2,000 | met |");
  expect(tables).toContain("| plums | table | WRONG | – |");
});

test("a hidden set's report names no task", () => {
  expect(report({ name: "held-out", tasks: [], isHidden: true }, RESULTS)).not.toMatch(/apples|pears|plums/);
});
