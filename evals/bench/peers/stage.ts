import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { configure, type Launch, type Setup } from "../../peers/peer.ts";
import { type Chat, MODEL, ping, pong, startModel, startTelegram, WINDOW } from "./servers.ts";
import type { System } from "./systems.ts";

export const USERS = Array.from({ length: 20 }, (_, index) => 1001 + index);

/** For one reply, start or command. A loaded machine may be given longer. */
const PATIENCE_MS = Number(process.env.BENCH_PATIENCE_SECONDS ?? 90) * 1000;
const STOP_MS = 10_000;

/** A process and all that descend from it, with the resident memory of each in KiB. */
function treeOf(root: number): { pid: number; kiB: number }[] {
  const rows = execFileSync("ps", ["-e", "-o", "pid=,ppid=,rss="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number))
    .map(([pid, parent, kiB]) => ({ pid: pid!, parent, kiB: kiB! }));
  const tree = rows.filter(({ pid }) => pid === root);
  for (const { pid } of tree) tree.push(...rows.filter(({ parent }) => parent === pid));
  return tree;
}

export type Stage = Awaited<ReturnType<typeof openStage>>;

/** One system in a throwaway home, between a model and a Telegram of its own. */
export async function openStage(system: System, home: string) {
  const [model, telegram] = await Promise.all([startModel(), startTelegram()]);
  const setup: Setup = {
    home,
    workspace: join(home, "work"),
    modelUrl: model.url,
    model: MODEL,
    window: WINDOW,
    telegram: { url: telegram.url, token: telegram.token, users: USERS },
  };
  const logPath = join(home, "printed.log");
  mkdirSync(setup.workspace, { recursive: true });
  configure(system, setup);
  let child: ChildProcess | undefined;
  let serial = 0;

  const isRunning = () => child?.exitCode === null && child.signalCode === null;

  /** What it prints goes to a file, so that this process need not wake to read it. */
  function launch({ command, args, env, cwd }: Launch): ChildProcess {
    const log = openSync(logPath, "w");
    child = spawn(command, args, { env, cwd, stdio: ["ignore", log, log] });
    closeSync(log);
    return child;
  }

  const failure = (what: string) =>
    new Error(
      `${what}\nIt last sent: ${telegram.lastText()}\nIt printed: ${readFileSync(logPath, "utf8").slice(-1500)}`,
    );

  async function patiently<Value>(what: string, coming: Promise<Value>): Promise<Value> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, fail) => {
      timer = globalThis.setTimeout(() => fail(failure(`no ${what} in ${PATIENCE_MS / 1000} s`)), PATIENCE_MS);
    });
    return Promise.race([coming, late]).finally(() => clearTimeout(timer));
  }

  async function stop() {
    if (!child || !isRunning()) return;
    const tree = treeOf(child.pid!);
    child.kill("SIGTERM");
    await Promise.race([once(child, "exit"), setTimeout(STOP_MS, undefined, { ref: false })]);
    for (const { pid } of tree) {
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It has ended by itself.
      }
    }
    if (isRunning()) await once(child, "exit");
  }

  return {
    system,
    setup,
    model,
    stop,
    isRunning,
    nextSerial: () => ++serial,
    residentMiB: () => treeOf(child!.pid!).reduce((sum, { kiB }) => sum + kiB, 0) / 1024,

    /** Starts the gateway afresh, and gives the milliseconds to its first poll. */
    async start(env: Launch["env"] = {}): Promise<number> {
      await stop();
      const gateway = system.gateway!(setup);
      const [polled, began] = [telegram.polled(), performance.now()];
      const ended = once(launch({ ...gateway, env: { ...gateway.env, ...env } }), "exit").then(() => undefined);
      const at = await patiently("poll", Promise.race([polled, ended]));
      if (at === undefined) throw failure("it ended as it started");
      return at - began;
    },

    /** Milliseconds from a message to its reply. */
    say: (chat: Chat = { user: USERS[0]! }, more = "") => patiently("reply", telegram.exchange(++serial, chat, more)),

    /** Milliseconds that the one-shot command takes, with no gateway running. */
    async ask(): Promise<number> {
      await stop();
      const began = performance.now();
      await patiently("end of the command", once(launch(system.ask(setup, ping(++serial))), "exit"));
      const ms = performance.now() - began;
      if (!readFileSync(logPath, "utf8").includes(pong(serial))) throw failure("the command gave no answer");
      return ms;
    },

    async close() {
      await stop();
      model.close();
      telegram.close();
    },
  };
}
