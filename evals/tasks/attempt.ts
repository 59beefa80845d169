import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Recorder, Recording } from "./recorder.ts";
import type { Result } from "./report.ts";
import type { System } from "./systems.ts";
import { outcomeOf, type Task, writeFixture } from "./task.ts";

/** How long a system has to end its own children before it is killed. */
const GRACE_MS = 5000;

export interface Terms {
  recorder: Recorder;
  /** Emptied for each run. The path stays the same, because prompts name it and the server caches them. */
  home: string;
  transcript: string;
  /** None makes it the cold run. */
  limitSeconds: number | undefined;
  interrupt: AbortSignal;
}

/** One system on one task. */
export async function attempt(system: System, task: Task, terms: Terms): Promise<Omit<Result, "set">> {
  const { recorder, home, transcript, limitSeconds, interrupt } = terms;
  const place = { home, workspace: join(home, system.workspace) };
  writeFixture(task, place);
  writeFileSync(transcript, `${system.name} on ${task.name}: ${task.prompt}`);
  const recording = new Recording(transcript, limitSeconds === undefined);
  recorder.record(recording);
  const child = await system.start({ ...recorder, home }, task.prompt);
  child.stdin.end();
  const closed = once(child, "close");
  let stdout = "";
  let firstReplySeconds: number | undefined;
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      if (system.isReply(stream, text)) firstReplySeconds ??= recording.seconds;
      if (stream === "stdout") stdout += text;
      else recording.heading(`stderr\n${text}`);
    });
  }

  const ended = await new Promise<Result["ended"]>((end, fail) => {
    closed.then(() => end("by itself"), fail);
    interrupt.onabort = () => end("interrupted");
    if (limitSeconds) setTimeout(end, limitSeconds * 1000, "out of time").unref();
    recording.withholds = (decision) => {
      if (!decision || decision !== system.endsAt) return false;
      end("would plan");
      return true;
    };
  });
  const { seconds } = recording;
  const reply = ended === "by itself" ? system.replyIn(stdout, recording.lastSaid) : "";
  const total = (count: "read" | "written") => recording.calls.reduce((sum, call) => sum + call[count], 0);
  const measured = { seconds, firstReplySeconds, firstTokenSeconds: recording.firstTokenSeconds };

  child.kill("SIGTERM");
  const killing = setTimeout(() => child.kill("SIGKILL"), GRACE_MS);
  await closed;
  clearTimeout(killing);
  await recorder.settle();

  const passesCheck = task.check(outcomeOf(task, place, reply));
  const success = passesCheck && ended === "by itself";
  recording.heading(`${success ? "SUCCESS" : "FAILURE"}, ended ${ended}\n${reply}`);
  return {
    system: system.name,
    kind: system.kind,
    task: task.name,
    steps: task.steps,
    isQuestion: !task.solution.command,
    success,
    passesCheck,
    ended,
    reply,
    ...measured,
    calls: recording.calls.length,
    read: total("read"),
    written: total("written"),
  };
}
