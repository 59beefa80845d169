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
  /** From the trimmed, non-empty text of the variable. Most are never set, so a number's is built when it is read. */
  readonly reader: z.ZodType<Value, string>;
  /** What a right value looks like, to finish the sentence "It must be …". */
  expects: string;
  bounds?: { min: number; max: number };
  choices?: readonly string[];
}

const ANY_TEXT = z.string();

export function text<Fallback extends string | undefined>(fallback: Fallback, help: Help): Setting<string | Fallback> {
  return { kind: "text", fallback, help, reader: ANY_TEXT, expects: "text" };
}

export function secret(help: Help): Setting<string | undefined> {
  return { ...text(undefined, help), kind: "secret" };
}

const ADDRESS = ANY_TEXT.transform((typed) =>
  (typed.includes("://") ? typed : `http://${typed}`).replace(/\/+$/, ""),
).pipe(z.url({ protocol: /^https?$/ }));

/** A missing scheme is taken as http, and trailing slashes are dropped. */
export function url<Fallback extends string | undefined>(fallback: Fallback, help: Help): Setting<string | Fallback> {
  return { kind: "text", fallback, help, reader: ADDRESS, expects: "an http or https address" };
}

const numeric =
  (noun: string, schema: () => z.ZodNumber) =>
  <Fallback extends number | undefined>(
    fallback: Fallback,
    [min, max]: [number, number],
    help: Help,
  ): Setting<number | Fallback> => ({
    kind: "number",
    fallback,
    help,
    bounds: { min, max },
    expects: `${noun} from ${min} to ${max}`,
    get reader() {
      return ANY_TEXT.transform(Number).pipe(schema().min(min).max(max));
    },
  });

export const decimal = numeric("a number", z.number);
export const whole = numeric("a whole number", z.int);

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
