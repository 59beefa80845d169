import * as z from "zod";

export interface Help {
  en: string;
  zh: string;
}

/** All that the page, `doctor` and the docs know about a setting. */
export interface Setting<Value> {
  kind: "text" | "secret" | "number" | "choice" | "list" | "flag";
  fallback: Value;
  help: Help;
  /** From the trimmed, non-empty text of the variable. */
  reader: z.ZodType<Value, string>;
  /** What a right value looks like, to finish the sentence "It must be …". */
  expects: string;
  bounds?: { min: number; max: number };
  choices?: readonly string[];
}

export function text<Fallback extends string | undefined>(fallback: Fallback, help: Help): Setting<string | Fallback> {
  return { kind: "text", fallback, help, reader: z.string(), expects: "text" };
}

export function secret(help: Help): Setting<string | undefined> {
  return { ...text(undefined, help), kind: "secret" };
}

/** A missing scheme is taken as http, and trailing slashes are dropped. */
export function url<Fallback extends string | undefined>(fallback: Fallback, help: Help): Setting<string | Fallback> {
  const reader = z
    .string()
    .transform((typed) => (typed.includes("://") ? typed : `http://${typed}`).replace(/\/+$/, ""))
    .pipe(z.url({ protocol: /^https?$/ }));
  return { kind: "text", fallback, help, reader, expects: "an http or https address" };
}

export function decimal<Fallback extends number | undefined>(
  fallback: Fallback,
  [min, max]: [number, number],
  help: Help,
): Setting<number | Fallback> {
  const reader = z.string().transform(Number).pipe(z.number().min(min).max(max));
  return { kind: "number", fallback, help, reader, bounds: { min, max }, expects: `a number from ${min} to ${max}` };
}

export function whole<Fallback extends number | undefined>(
  fallback: Fallback,
  [min, max]: [number, number],
  help: Help,
): Setting<number | Fallback> {
  const reader = z.string().transform(Number).pipe(z.int().min(min).max(max));
  return { ...decimal(fallback, [min, max], help), reader, expects: `a whole number from ${min} to ${max}` };
}

/** `synonyms` maps other lower-case spellings to a choice. */
export function choice<const Choices extends readonly [string, ...string[]]>(
  choices: Choices,
  fallback: Choices[number],
  help: Help,
  synonyms: Record<string, Choices[number]> = {},
): Setting<Choices[number]> {
  const reader = z
    .string()
    .toLowerCase()
    .transform((typed): string => synonyms[typed] ?? typed)
    .refine((typed) => choices.includes(typed));
  return { kind: "choice", fallback, help, reader, choices, expects: `one of ${choices.join(", ")}` };
}

export function list(help: Help): Setting<readonly string[]> {
  const reader = z.string().transform((typed) => typed.split(/[,，]/).flatMap((item) => item.trim() || []));
  return { kind: "list", fallback: [], help, reader, expects: "a comma-separated list" };
}

export function flag(fallback: boolean, help: Help): Setting<boolean> {
  return { kind: "flag", fallback, help, reader: z.stringbool(), expects: "on or off" };
}
