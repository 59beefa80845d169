import type { Lang } from "../core/wording/line.ts";

/** Whose work a run is. It is plain data, stored with turns and jobs. */
export interface Scope {
  /** One request of the owner's. A job keeps the id of the turn that it grew from, so grants and undo span both. */
  work: string;
  chat: string;
  lang: Lang;
  /** Started by a timer, so it may not set more. */
  scheduled?: boolean;
}
