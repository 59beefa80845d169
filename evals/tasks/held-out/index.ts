import { inFairOrder } from "../fixtures/errand.ts";
import { FILES } from "./files.ts";
import { LONG } from "./long.ts";
import { LOOKUPS } from "./lookups.ts";
import { RESTRAINT } from "./restraint.ts";
import { TABLES } from "./tables.ts";
import { TALK } from "./talk.ts";

/** The half to report. Whoever tunes the product must not read this folder, or transcripts of its runs. */
export const HELD_OUT = inFairOrder([...TABLES, ...FILES, ...LOOKUPS, ...LONG, ...TALK, ...RESTRAINT]);
