import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { join } from "node:path";
import { BUILT } from "../../tests/fakes/open-world.ts";
import { CONFINED_HOME, spawnConfined } from "../peers/confine.ts";
import { configure, type Peer } from "../peers/peer.ts";
import { PEERS } from "../peers/peers.ts";

/** Where a run happens, and on what model. */
export interface Setting {
  home: string;
  url: string;
  model: string;
  window: number;
}

export interface System {
  name: string;
  kind: "ours" | "runner peer" | "chat peer";
  /** The folder in the home where it works. */
  workspace: string;
  start(setting: Setting, prompt: string): Promise<ChildProcessWithoutNullStreams>;
  /** The final text, as the owner would read it. */
  replyIn(stdout: string, lastSaid: string): string;
  /** Whether this output, from before the end, tells the owner something. */
  isReply(stream: "stdout" | "stderr", text: string): boolean;
  /** The run ends where it asks the model for this decision. */
  endsAt?: string;
  /** In a smaller window it leaves the model no room to answer. */
  leastWindow?: number;
}

function legwork(name: string, settings: Record<string, string> = {}): System {
  const { PATH, LOCAL_MODEL, LOCAL_WINDOW } = process.env;
  return {
    name,
    kind: "ours",
    workspace: "legwork",
    start: async ({ home, url }, prompt) =>
      spawn(process.execPath, [BUILT, "ask", prompt], {
        cwd: join(home, "legwork"),
        env: { PATH, HOME: home, LOCAL_BASE_URL: url, LOCAL_MODEL, LOCAL_WINDOW, ...settings },
      }),
    replyIn: (stdout) => stdout.trim(),
    // Saying that the model is slow is no reply.
    isReply: (_stream, text) => !/^(Still working|還在處理)/.test(text),
  };
}

const QUIRKS: Record<string, Partial<System>> = {
  // Its terminal wraps the answer, among set-up notes and tool hints. A chat gets the model's last words as they are.
  nanobot: { replyIn: (_stdout, lastSaid) => lastSaid.trim(), isReply: (_stream, text) => text.includes("🐈") },
  OpenClaw: { leastWindow: 16_384 },
};

function confined(peer: Peer): System {
  return {
    name: peer.name.toLowerCase(),
    kind: peer.gateway ? "chat peer" : "runner peer",
    workspace: "work",
    start({ home, url, model, window }, prompt) {
      const setup = { home: CONFINED_HOME, workspace: `${CONFINED_HOME}/work`, modelUrl: url, model, window };
      configure(peer, setup, home);
      return spawnConfined(peer.ask(setup, prompt), { scratch: home, ports: [Number(new URL(url).port)] });
    },
    replyIn: (stdout) => stdout.trim(),
    isReply: (stream, text) => stream === "stdout" && text.trim() !== "",
    ...QUIRKS[peer.name],
  };
}

/** Ours, and the peers that are installed. */
export const SYSTEMS: System[] = [
  legwork("legwork"),
  // A turn that loops or fills its window becomes a job whatever the settings, so there this one is ended.
  { ...legwork("no-plan", { LEGWORK_HANDOFF_ROUND: "100", LEGWORK_FOREGROUND_SECONDS: "86400" }), endsAt: "plan" },
  ...PEERS.filter((peer) => peer.version()).map(confined),
];
