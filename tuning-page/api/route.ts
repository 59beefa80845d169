import * as z from "zod";

export interface Call {
  /** The query, body and path parameters together, not yet checked. */
  input: Record<string, unknown>;
  /** Aborts when the browser leaves. */
  signal: AbortSignal;
  /** Turns the answer into a stream of JSON lines: each progress, then the result. */
  report(progress: unknown): void;
}

export type Handler = (call: Call) => unknown;
/** Paths are under `/api`. */
export type Routes = Record<`${"get" | "post" | "patch" | "delete"} /${string}`, Handler>;

export class Refused extends Error {
  constructor(
    readonly status: 400 | 404 | 409,
    readonly problems: string[],
  ) {
    super(problems.join(" "));
  }
}

const WithId = z.object({ id: z.coerce.number().int().positive() });
export const idIn = ({ input }: Call) => WithId.parse(input).id;

export function found<Thing>(thing: Thing | undefined, what: string): Thing {
  if (thing === undefined) throw new Refused(404, [`That ${what} is no longer there.`]);
  return thing;
}

export function refuseAny(problems: string[]): void {
  if (problems.length > 0) throw new Refused(400, problems);
}
