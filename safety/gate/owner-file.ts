import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import type * as Yaml from "yaml";
import * as z from "zod";
import { messageOf } from "../../core/errors.ts";
import { nearest } from "../../core/nearest.ts";

const MOST_BYTES = 256_000;

export interface Broken {
  kind: "broken";
  path: string;
  line: number;
  why: string;
}

export type Reading<Value> = { kind: "read"; value: Value } | Broken;

/** One value or a list of them, as a list. */
export const oneOrMany = <Item>(item: z.ZodType<Item>) =>
  z.preprocess(
    (value) => (Array.isArray(value) ? value : value === undefined || value === "" ? [] : [value]),
    z.array(item),
  );

export const someText = z
  .string({ error: "Put text here, in quotes if it holds a colon." })
  .trim()
  .min(1, "This is empty.")
  .refine((text) => !/^[“‘「]/.test(text), "Use straight quotes, or none.");

/** A mapping whose keys may be in any case, singular or plural. An unknown key is an error: it may be a rule. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape);
  const singular = (key: string) => key.toLowerCase().replace(/s$/, "");
  return z.preprocess(
    (value, context) => {
      if (typeof value !== "object" || !value || Array.isArray(value)) return value || {};
      const read: Record<string, unknown> = {};
      for (const [typed, item] of Object.entries(value)) {
        const key = known.find((name) => singular(name) === singular(typed));
        if (key && !(key in read)) {
          read[key] = item;
          continue;
        }
        const meant = nearest(typed, known);
        const fix = meant ? `Did you mean ${meant}?` : `Use ${known.join(", ")}.`;
        const message = key ? `${key} is given twice.` : `${typed} is not known here. ${fix}`;
        context.addIssue({ code: "custom", path: [typed], message });
      }
      return read;
    },
    z.object(shape, { error: `Write "name: value" here, with one of ${known.join(", ")}.` }),
  );
}

/** The offset of the deepest part of `path` that is in the document. */
function offsetOf(yaml: typeof Yaml, node: unknown, path: readonly PropertyKey[]): number | undefined {
  const [step, ...rest] = path;
  if (yaml.isSeq(node) && typeof step === "number") return offsetOf(yaml, node.items[step], rest);
  if (typeof step === "number") return offsetOf(yaml, node, rest);
  const alike = (key: unknown) => String(key).toLowerCase().replace(/s$/, "");
  const pair = yaml.isMap(node) ? node.items.findLast(({ key }) => alike(key) === alike(step)) : undefined;
  if (pair) return rest.length > 0 ? offsetOf(yaml, pair.value, rest) : offsetOf(yaml, pair.key, []);
  return yaml.isNode(node) ? node.range?.[0] : undefined;
}

/** A YAML file that the owner edits by hand. It is read again when it changes, and may be absent. */
export class OwnerFile<Value> {
  #last: { stamp: string; reading: Reading<Value> } | undefined;

  constructor(
    readonly path: string,
    private readonly schema: z.ZodType<Value>,
  ) {}

  read(): Reading<Value> {
    try {
      const stats = statSync(this.path, { throwIfNoEntry: false });
      if (stats && stats.size > MOST_BYTES) return this.#broken(1, `It is over ${MOST_BYTES / 1000} kB.`);
      const stamp = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
      if (this.#last?.stamp !== stamp) {
        this.#last = { stamp, reading: stats ? this.#parse() : { kind: "read", value: this.schema.parse({}) } };
      }
      return this.#last.reading;
    } catch (error) {
      return this.#broken(1, messageOf(error));
    }
  }

  #parse(): Reading<Value> {
    const text = new TextDecoder().decode(readFileSync(this.path));
    const lineAt = (offset = 0) => text.slice(0, offset).split("\n").length;
    // A garbled path would make a rule that silently guards nothing.
    const garbled = text.search(/[\0\ufffd]/);
    if (garbled >= 0) return this.#broken(lineAt(garbled), "Save the file as UTF-8.");
    // Most owners have no such file, so start-up does not pay for the parser.
    const yaml: typeof Yaml = createRequire(import.meta.url)("yaml");
    // With this schema every scalar is text: `true` is a command, and `~` the home folder.
    const document = yaml.parseDocument(text, { schema: "failsafe", prettyErrors: false });
    const [error] = document.errors;
    if (error) return this.#broken(lineAt(error.pos[0]), `${error.message}.`);
    const parsed = this.schema.safeParse(document.toJS() || {});
    if (parsed.success) return { kind: "read", value: parsed.data };
    const [issue] = parsed.error.issues;
    return this.#broken(lineAt(offsetOf(yaml, document.contents, issue?.path ?? [])), issue?.message ?? "");
  }

  #broken(line: number, why: string): Broken {
    return { kind: "broken", path: this.path, line, why };
  }
}
