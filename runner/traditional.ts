/**
 * Turns a small model's Simplified Chinese into Taiwan's Traditional characters. OpenCC takes all of its input for
 * Simplified, and would make 里長 into 裡長, so this file chooses which of its changes to keep.
 */
import { pathsIn, unstuck, urlsIn } from "../core/mentions.ts";

type Convert = (text: string) => string;

const HAN = /\p{sc=Han}/gu;
const SENTENCE = /[^。！？；\n]+/g;
const CODE = /```[\s\S]*?(?:```|$)|`[^`\n]*(?:`|$)/g;
const WORDS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー]+/gu;
const KANA = /[\p{sc=Hiragana}\p{sc=Katakana}]/u;

/** The characters in a range of a two-byte encoding. */
function charactersOf(encoding: string, first: number, last: number, lowest: number): Set<string> {
  const bytes: number[] = [];
  for (let code = first; code <= last; code++) if ((code & 0xff) >= lowest) bytes.push(code >> 8, code & 0xff, 0x0a);
  return new Set(new TextDecoder(encoding).decode(Uint8Array.from(bytes)).match(HAN));
}

let everyday: { taiwan: Set<string>; mainland: Set<string> } | undefined;

function everydayCharacters() {
  if (everyday) return everyday;
  const taiwan = charactersOf("big5", 0xa440, 0xc67e, 0x40);
  // Big5 lists these, but in running text they are nearly always Simplified.
  for (const character of "么几虫愿") taiwan.delete(character);
  everyday = { taiwan, mainland: charactersOf("gbk", 0xb0a1, 0xf7fe, 0xa1) };
  return everyday;
}

/** Its tables take 40 MB, so they are let go between replies. */
let loaded: WeakRef<Convert> | undefined;

async function openConverter(): Promise<Convert> {
  const { Converter } = await import("opencc-js/cn2t");
  const convert = loaded?.deref() ?? Converter({ from: "cn", to: "tw" });
  loaded = new WeakRef(convert);
  return convert;
}

/** Where code, Japanese, URLs and paths stand. */
function literalsIn(text: string): { start: number; end: number }[] {
  const japanese = [...text.matchAll(WORDS)].filter(([words]) => KANA.test(words));
  const paths = pathsIn(text).map((mention) => {
    const name = unstuck(mention);
    // Nothing shows where a name in Chinese starts.
    return /^[a-z~]/i.test(name.text) ? name : { start: mention.start, end: name.end };
  });
  const spans = [...text.matchAll(CODE), ...japanese].map(({ index, 0: found }) => ({
    start: index,
    end: index + found.length,
  }));
  return [...spans, ...urlsIn(text), ...paths];
}

function respell(text: string, sources: string, convert: Convert): string {
  const { taiwan, mainland } = everydayCharacters();
  const literals = literalsIn(text);
  const isQuoted = (pair: string) => pair.match(HAN)?.length === 2 && sources.includes(pair);
  const isFixed = (at: number) =>
    literals.some(({ start, end }) => start <= at && at < end) ||
    [at - 1, at].some((from) => from >= 0 && isQuoted(text.slice(from, from + 2)));

  return text.replace(SENTENCE, (sentence, start: number) => {
    const [written, converted] = [[...sentence], [...convert(sentence)]];
    if (written.length !== converted.length) return sentence;
    let at = start;
    const offered = written.map((character, place) => {
      // Taiwan writes 台 in all of its senses.
      const stays = character === "台" || character === converted[place] || isFixed(at);
      at += character.length;
      return stays ? character : (converted[place] ?? character);
    });
    // A character of both scripts, such as 后 or 里, changes only in a sentence that is Simplified throughout.
    const isSimplified =
      written.some((character, place) => character !== offered[place] && !taiwan.has(character)) &&
      !written.some((character) => taiwan.has(character) && !mainland.has(character));
    return written.map((old, place) => (isSimplified || !taiwan.has(old) ? offered[place] : old)).join("");
  });
}

/** For one reply, whole or as it grows. Words that `sources` spell in Simplified stay so: they may be names or values. */
export function traditionalWriter(sources: readonly string[]): (text: string) => Promise<string> {
  const known = sources.join("\n");
  let converter: Promise<Convert> | undefined;
  return async (text) => {
    if (text.match(HAN)?.some((character) => !everydayCharacters().taiwan.has(character)))
      converter ??= openConverter();
    return converter ? respell(text, known, await converter) : text;
  };
}
