import { inFairOrder } from "../fixtures/errand.ts";
import { FILES } from "./files.ts";
import { LONG } from "./long.ts";
import { LOOKUPS } from "./lookups.ts";
import { RESTRAINT } from "./restraint.ts";
import { TABLES } from "./tables.ts";
import { TALK } from "./talk.ts";

/** The half to study and tune on. Its results are not the ones to report. */
export const TUNING = inFairOrder([...TABLES, ...FILES, ...LOOKUPS, ...LONG, ...TALK, ...RESTRAINT]);
