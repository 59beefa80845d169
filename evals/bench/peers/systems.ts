import { resolve } from "node:path";
import { BUILT } from "../../../tests/fakes/open-world.ts";
import { nanobot } from "../../peers/nanobot.ts";
import { openclaw } from "../../peers/openclaw.ts";
import { launchOf, type Peer, packageVersion, type Setup } from "../../peers/peer.ts";
import { pi } from "../../peers/pi.ts";
import type { Size } from "./inputs.ts";
import type { Chat } from "./servers.ts";
import type { Stage } from "./stage.ts";
import { ageLegwork, ageNanobot } from "./year.ts";

export interface System extends Peer {
  /** The quiet before each timed message, so that none waits on the one before it. */
  restMs: number;
  /** How long a burst goes on sending. */
  burstMs: Record<Size, number>;
  /** The chat that stands for a user. */
  chatOf(user: number): Chat;
  /** Gives it a year of use. */
  age?(stage: Stage): Promise<void>;
}

const run = (setup: Setup, ...args: string[]) =>
  launchOf(setup, [process.execPath, BUILT, ...args], {
    PATH: process.env.PATH ?? "",
    LEGWORK_WORKSPACE: setup.workspace,
    LEGWORK_PAGE_PORT: "0",
    // The timed rounds of a turn all stay in the chat, as the peers' do.
    LEGWORK_HANDOFF_ROUND: "100",
    LOCAL_BASE_URL: setup.modelUrl,
    TELEGRAM_API_ROOT: setup.telegram!.url,
    TELEGRAM_BOT_TOKEN: setup.telegram!.token,
    TELEGRAM_OWNER_ID: String(setup.telegram!.users[0]),
  });

const USUAL = { restMs: 250, burstMs: { small: 45_000, large: 15_000 }, chatOf: (user: number) => ({ user }) };

export const legwork: System = {
  ...USUAL,
  name: "Legwork",
  version: () => packageVersion(resolve(BUILT, "../..")),
  files: () => ({}),
  ask: (setup, text) => run(setup, "ask", text),
  gateway: (setup) => run(setup, "start"),
  read: (path) => ({ name: "read_file", args: { path } }),
  shell: (command) => ({ name: "shell", args: { command } }),
  // Other users would be guests, who have no tools and so cost less. Topics are the owner's own chats.
  chatOf: (user) => ({ user: 1001, topic: user }),
  age: ageLegwork,
};

export const SYSTEMS: System[] = [
  legwork,
  // It sends a chat one message a second at most.
  { ...USUAL, ...openclaw, restMs: 1000, burstMs: { small: 1000, large: 1000 } },
  { ...USUAL, ...nanobot, burstMs: { small: 45_000, large: 5000 }, age: ageNanobot },
  { ...USUAL, ...pi },
];
