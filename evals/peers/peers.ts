import { nanobot } from "./nanobot.ts";
import { openclaw } from "./openclaw.ts";
import { pi } from "./pi.ts";

export const PEERS = [openclaw, nanobot, pi];
