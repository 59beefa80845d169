import * as z from "zod";
import { estimateTokens, headOf } from "../../core/tokens.ts";

/** A tool as a search shows it, built in or from a server. */
export interface Card {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: unknown;
}

const MOST_DEPTH = 3;
const CARDS_IN_FULL = 4;

/** As much of JSON Schema as a signature shows. Servers write all sorts, so a field that does not fit is left out. */
const shapeSchema = z
  .object({
    type: z.union([z.string(), z.array(z.string())]).catch(""),
    description: z.string().catch(""),
    enum: z.array(z.unknown()).catch([]),
    anyOf: z.array(z.unknown()).catch([]),
    items: z.unknown().optional(),
    properties: z.record(z.string(), z.unknown()).catch({}),
    required: z.array(z.string()).catch([]),
  })
  .partial()
  .catch({});

function typeOf(schema: unknown, depth: number): string {
  const { type, enum: choices, anyOf, items, properties = {} } = shapeSchema.parse(schema);
  if (choices?.length) return headOf(choices.map((choice) => JSON.stringify(choice)).join("|"), 60);
  if (depth < MOST_DEPTH) {
    if (anyOf?.length) return anyOf.map((option) => typeOf(option, depth + 1)).join("|");
    if (items) return `[${typeOf(items, depth + 1)}]`;
    if (Object.keys(properties).length > 0) return `{${fieldsOf(schema, depth + 1)}}`;
  }
  return [type ?? []].flat().join("|") || "any";
}

function fieldsOf(schema: unknown, depth: number): string {
  const { properties = {}, required = [] } = shapeSchema.parse(schema);
  return Object.entries(properties)
    .map(([name, field]) => `${name}${required.includes(name) ? "" : "?"}: ${typeOf(field, depth)}`)
    .join(", ");
}

const oneLine = (text: string, tokens: number) => headOf(text.replace(/\s+/g, " ").trim(), tokens);

/** A signature costs a third of the tokens of its schema, and small models follow it better. */
export const signatureOf = (card: Card) => `${card.name}(${headOf(fieldsOf(card.parameters, 0), 300)})`;

export function missingFrom(input: Record<string, unknown>, card: Card): string[] {
  return (shapeSchema.parse(card.parameters).required ?? []).filter((name) => input[name] === undefined);
}

/** The signature, with all that the tool says about itself and its arguments. */
export function manualOf(card: Card): string {
  const notes = Object.entries(shapeSchema.parse(card.parameters).properties ?? {}).flatMap(([name, field]) => {
    const { description } = shapeSchema.parse(field);
    return description ? [`- ${name}: ${oneLine(description, 50)}`] : [];
  });
  return [signatureOf(card), oneLine(card.description, 200), ...notes].filter(Boolean).join("\n");
}

/** Words cut to a rough stem, and pairs of characters in scripts that have no spaces. */
function termsOf(text: string): Set<string> {
  const spaced = text.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();
  const words = (spaced.match(/[a-z0-9]{2,}/g) ?? []).map((word) => word.replace(/(?<=...)(?:ing|es|s|e)$/, ""));
  const pairs = [...spaced.matchAll(/(?=([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{2}))/gu)].map((pair) => pair[1]);
  return new Set([...words, ...pairs].flatMap((term) => term ?? []));
}

/** The cards that share a word with `query`, best first. A rare word counts for more, and so does one in the name. */
export function matching(query: string, cards: readonly Card[]): Card[] {
  const scored = cards.map((card) => ({
    card,
    named: termsOf(card.name),
    told: termsOf(card.description.slice(0, 1000)),
    score: 0,
  }));
  for (const term of termsOf(query.slice(0, 200))) {
    const holders = scored.filter(({ named, told }) => named.has(term) || told.has(term));
    const rarity = Math.log(1 + cards.length / holders.length);
    for (const holder of holders) holder.score += rarity * (holder.named.has(term) ? 3 : 1);
  }
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || a.named.size - b.named.size)
    .map(({ card }) => card);
}

/** As many cards as fit in `room` tokens: the first few described, then signatures, and at last only names. */
export function listOf(cards: readonly Card[], room: number): string {
  const lines: string[] = [];
  let left = room;
  let forNames = cards.reduce((tokens, { name }) => tokens + estimateTokens(`${name}\n`), 0);
  for (const [at, card] of cards.entries()) {
    forNames -= estimateTokens(`${card.name}\n`);
    const spare = left - Math.min(forNames, room / 2);
    const signature = signatureOf(card);
    const forms =
      at < CARDS_IN_FULL ? [`${signature} ${oneLine(card.description, 40)}`.trim(), signature] : [signature];
    const line = forms.find((form) => estimateTokens(`${form}\n`) <= spare) ?? card.name;
    left -= estimateTokens(`${line}\n`);
    if (left < 0) return [...lines, `… and ${cards.length - at} more. Search with other words.`].join("\n");
    lines.push(line);
  }
  return lines.join("\n");
}
