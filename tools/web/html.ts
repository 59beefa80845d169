import { setImmediate } from "node:timers/promises";
import { compile, type DomNode, type FormatCallback, type SelectorDefinition } from "html-to-text";
import { Parser } from "htmlparser2";
import { Refusal } from "../../safety/exact-path.ts";
import { webUrl } from "./request.ts";

/** Parsing takes time in proportion to depth as well as size, and rendering takes stack. */
const MOST_DEPTH = 500;
/** Rendering takes a time that follows this rather than the size. */
const MOST_ELEMENTS = 40_000;
const MOST_LINKS = 1000;
/** A page is parsed and rendered in pieces of about this size, so that `/stop` and the chats get their turns. */
const PIECE_CHARACTERS = 20_000;

const UNSEEN = ["head", "title", "script", "style", "template", "svg", "iframe", "select", "[hidden]"];
const FURNITURE = ["nav", "[role=navigation]", "[aria-hidden=true]"];
const BLOCKS = ["p", "blockquote", "ul", "ol", "table", "caption", "tr", "dl", "dt", "dd", "figure", "summary"];
const LINE_STARTS = [...BLOCKS, "li", "div", "br"];

interface Survey {
  title: string;
  base: URL;
  /** Each link's label, by its URL. */
  links: Map<string, string>;
  hasMain: boolean;
  /** Where the page passes `MOST_ELEMENTS`, if it does. */
  cut?: number;
  /** Where each piece starts, and the tags that are open there. */
  pieces: { start: number; inside: string }[];
}

/**
 * A page's title and main text, then its other links. A link in a list or heading stays where it is, as `<URL>`.
 * One in a paragraph or a menu goes to the end: URLs would otherwise take most of a small model's window.
 */
export async function readableText(html: string, url: URL, signal: AbortSignal): Promise<string> {
  const { title, base, links, hasMain, cut, pieces } = await survey(html, url, signal);
  async function render(selector?: string): Promise<string> {
    const convert = compile({
      wordwrap: false,
      baseElements: { selectors: selector ? [selector] : [], returnDomByDefault: !selector },
      formatters: formatters(base, links),
      selectors: SELECTORS,
    });
    const texts: string[] = [];
    for (const [at, { start, inside }] of pieces.entries()) {
      texts.push(convert(inside + html.slice(start, pieces[at + 1]?.start ?? cut)).trim());
      await giveWay(signal);
    }
    return texts.filter(Boolean).join("\n");
  }
  const text = (hasMain && (await render("main"))) || (await render());
  const others = [...links].map(([href, label]) => `${label} <${href}>`.trim());
  return [
    title && `Title: ${title}`,
    text || "(This page has no text. It may need JavaScript.)",
    cut && "(The rest of this page is too long to read here. Fetch it with save: true to get all of it.)",
    others.length > 0 && `Other links:\n${others.slice(0, MOST_LINKS).join("\n")}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** One streaming pass, which also turns away a page too deep to render before any tree is built. */
async function survey(html: string, url: URL, signal: AbortSignal): Promise<Survey> {
  const found: Survey = { title: "", base: url, links: new Map(), hasMain: false, pieces: [{ start: 0, inside: "" }] };
  const open: string[] = [];
  let [elements, pieceStart] = [0, 0];
  /** A piece ends with a line break, so it ends where there is one anyway, unless none comes for a long time. */
  function mayBreakAt(start: number, isLineStart: boolean): void {
    if (found.cut || start - pieceStart < PIECE_CHARACTERS * (isLineStart ? 1 : 3)) return;
    pieceStart = start;
    found.pieces.push({ start, inside: open.join("") });
  }
  let label: { of: string; href?: string; text: string } | undefined;
  const parser: Parser = new Parser({
    onopentag(name, attributes) {
      const { href, alt, title, hidden } = attributes;
      mayBreakAt(parser.startIndex, LINE_STARTS.includes(name));
      if (open.push(reopening(name, attributes)) > MOST_DEPTH)
        throw new Refusal(`This page nests over ${MOST_DEPTH} deep, and was not read.`);
      if (++elements > MOST_ELEMENTS) found.cut ??= parser.startIndex;
      if (name === "main" && hidden === undefined) found.hasMain = true;
      if (name === "base" && href) found.base = webUrl(href, url) ?? url;
      if (name === "a" || (name === "title" && !found.title)) label = { of: name, href, text: "" };
      if (name === "img" && label) label.text += alt ?? title ?? "";
    },
    ontext(text) {
      const space = html.slice(parser.startIndex, parser.endIndex + 1).search(/\s/);
      if (space >= 0) mayBreakAt(parser.startIndex + space, false);
      if (label && label.text.length < 200) label.text += text;
    },
    onclosetag(name) {
      open.pop();
      if (name !== label?.of) return;
      const text = label.text.replace(/\s+/g, " ").trim().slice(0, 120);
      const target = targetOf(label.href, found.base);
      if (name === "title") found.title = text;
      else if (target && !found.links.get(target)) found.links.set(target, text);
      label = undefined;
    },
  });
  for (let at = 0; at < html.length && !found.cut; at += PIECE_CHARACTERS) {
    parser.write(html.slice(at, at + PIECE_CHARACTERS));
    await giveWay(signal);
  }
  parser.end();
  return found;
}

async function giveWay(signal: AbortSignal): Promise<void> {
  await setImmediate();
  signal.throwIfAborted();
}

/** A start tag with only what decides whether its content is shown. */
function reopening(name: string, attributes: Record<string, string>): string {
  const kept = ["hidden", "role", "aria-hidden"].filter((key) => key in attributes);
  const written = kept.map((key) => ` ${key}="${attributes[key]?.slice(0, 20).replaceAll('"', "")}"`);
  return `<${name.slice(0, 40)}${written.join("")}>`;
}

const targetOf = (href: string | undefined, base: URL) =>
  href && !href.startsWith("#") ? webUrl(href, base)?.href : undefined;

const attributeOf = (node: DomNode, name: string): string | undefined => node.attribs?.[name];

/** Shown links are taken out of `unshown`. Nothing is padded or indented: spaces cost tokens too. */
function formatters(base: URL, unshown: Map<string, string>): Record<string, FormatCallback> {
  let paragraphs = 0;
  const line =
    (prefix: (node: DomNode) => string, breaks: number): FormatCallback =>
    (node, walk, builder) => {
      builder.openBlock({ leadingLineBreaks: breaks });
      builder.addInline(prefix(node));
      if (node.name === "p") paragraphs++;
      walk(node.children, builder);
      if (node.name === "p") paragraphs--;
      builder.closeBlock({ trailingLineBreaks: 1 });
    };
  return {
    line: line((node) => (node.name === "li" ? "- " : ""), 1),
    title: line((node) => `${"#".repeat(Number(node.name?.[1]))} `, 2),
    cell(node, walk, builder) {
      walk(node.children, builder);
      builder.addInline(" | ");
    },
    picture(node, _walk, builder) {
      const alt = attributeOf(node, "alt")?.trim();
      if (alt) builder.addInline(`[${alt}]`);
    },
    link(node, walk, builder) {
      walk(node.children, builder);
      const href = attributeOf(node, "href");
      if (href?.startsWith("mailto:")) builder.addInline(` <${href}>`);
      const target = paragraphs === 0 ? targetOf(href, base) : undefined;
      if (target && unshown.delete(target)) builder.addInline(` <${target}> `);
    },
  };
}

const formatting = (format: string, selectors: readonly string[]) =>
  selectors.map((selector) => ({ selector, format }));

const SELECTORS: SelectorDefinition[] = [
  ...formatting("skip", [...UNSEEN, ...FURNITURE]),
  ...formatting("line", [...BLOCKS, "li", "hr"]),
  ...formatting("title", ["h1", "h2", "h3", "h4", "h5", "h6"]),
  ...formatting("cell", ["td", "th"]),
  ...formatting("picture", ["img"]),
  ...formatting("link", ["a"]),
];
