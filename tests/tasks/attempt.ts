import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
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
export async function attempt(system: System, task: Task, terms: Terms): Promise<Result> {
  const { recorder, home, transcript, limitSeconds, interrupt } = terms;
  const workspace = system.workspace(home);
  rmSync(home, { recursive: true, force: true });
  writeFixture(task, workspace);
  const { command, env } = await system.launch({ ...recorder, home }, task.prompt);

  writeFileSync(transcript, `${system.name} on ${task.name}: ${task.prompt}`);
  const recording = new Recording(transcript, limitSeconds === undefined);
  recorder.record(recording);
  const child = spawn(command[0]!, command.slice(1), { cwd: workspace, env, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close");
  let stdout = "";
  let firstReplySeconds: number | undefined;
  child.stdout.setEncoding("utf8").on("data", (text) => {
    stdout += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    if (system.isReply?.(text)) firstReplySeconds ??= recording.seconds;
    recording.heading(`stderr\n${text}`);
  });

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
  const reply = system.replyIn(stdout);
  if (reply) firstReplySeconds ??= seconds;
  const total = (count: "read" | "written") => recording.calls.reduce((sum, call) => sum + call[count], 0);
  const measured = { seconds, firstReplySeconds, firstTokenSeconds: recording.firstTokenSeconds };

  child.kill("SIGTERM");
  const killing = setTimeout(() => child.kill("SIGKILL"), GRACE_MS);
  await closed;
  clearTimeout(killing);
  await recorder.settle();

  const passesCheck = task.check(outcomeOf(task, workspace, reply));
  const success = passesCheck && (ended === "by itself" || reply !== "");
  recording.heading(`${success ? "SUCCESS" : "FAILURE"}, ended ${ended}\n${reply}`);
  return {
    system: system.name,
    task: task.name,
    steps: task.steps,
    isQuestion: "reply" in task.solution && /[?？]/.test(task.prompt),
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
