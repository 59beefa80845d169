import { plain } from "./wording/line.ts";

const MASK = "[secret]";
/** Masking anything shorter would blank out ordinary words and numbers. */
const SHORTEST_SECRET = 4;

/** Masks by known value: a pattern would miss some keys and maul innocent text. */
export class Secrets {
  #forms: string[] = [];

  add(value: string): void {
    if (value.length < SHORTEST_SECRET) return;
    const forms = [
      value,
      plain(value),
      JSON.stringify(value).slice(1, -1),
      encodeURIComponent(Buffer.from(value).toString()),
    ];
    this.#forms = [...new Set([...this.#forms, ...forms])].sort((a, b) => b.length - a.length);
  }

  mask(text: string): string {
    return this.#forms.reduce((masked, form) => masked.replaceAll(form, MASK), text);
  }
}
