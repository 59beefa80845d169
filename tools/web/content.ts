import { lstatSync } from "node:fs";
import { join, parse } from "node:path";
import type { Response } from "undici";
import { Refusal } from "../../safety/exact-path.ts";
import { MOST_DOCUMENT_BYTES } from "../files/documents.ts";

export type Kind = "html" | "text" | "pdf" | "file";

export const MOST_BYTES: Record<Kind, number> = {
  html: 5_000_000,
  text: 10_000_000,
  pdf: MOST_DOCUMENT_BYTES,
  file: 100_000_000,
};

/** Real pages often declare their encoding later than the 1,024 bytes that the standard allows. */
const DECLARATION_BYTES = 32_000;
const MOST_NAME_CHARACTERS = 60;

const TEXT_TYPES = /^text\/|^application\/(?:[\w.-]+\+)?(?:json|xml|x-ndjson|javascript|(?:x-)?yaml|toml)$/;

export async function labelsOf({ headers }: Response, url: URL): Promise<Labels> {
  const { parse: parseHeader } = await import("content-disposition");
  // Both headers have the form `value; name=value`.
  const content = parseHeader(headers.get("content-type") ?? "");
  const disposition = parseHeader(headers.get("content-disposition") ?? "");
  const { unescape: decode } = await import("node:querystring");
  const name = disposition.parameters.filename || decode(url.pathname);
  return {
    kind: kindOf(content.type.toLowerCase(), name, disposition.type.toLowerCase() === "attachment"),
    charset: content.parameters.charset,
    name,
  };
}

/** What a response's headers say it is. */
export interface Labels {
  kind: Kind;
  charset?: string;
  /** As the server gave it: not yet safe to use. */
  name: string;
}

function kindOf(type: string, name: string, attached: boolean): Kind {
  if (type === "application/pdf" || (/^$|octet-stream$/.test(type) && /\.pdf$/i.test(name))) return "pdf";
  if (attached) return "file";
  if (type === "" || type === "text/html" || type === "application/xhtml+xml") return "html";
  return TEXT_TYPES.test(type) ? "text" : "file";
}

/** Text in the encoding that it declares, else UTF-8. Undefined when it is not text after all. */
export async function decoded(bytes: Buffer, { kind, charset }: Labels): Promise<string | undefined> {
  const { decodeBuffer } = await import("encoding-sniffer");
  // Outside HTML, only a byte-order mark or an XML declaration counts: a `<meta>` there is just quoted.
  const maxBytes = kind === "html" ? DECLARATION_BYTES : Math.max(4, bytes.subarray(0, 200).indexOf("?>") + 2);
  const text = decodeBuffer(bytes, { transportLayerEncodingLabel: charset, defaultEncoding: "utf-8", maxBytes });
  const sample = text.slice(0, 20_000);
  if (sample.includes("\0")) return undefined;
  const unread = sample.split("\uFFFD").length - 1;
  if (unread > 10 && unread > sample.replace(/[ -~\s]+/g, "").length / 4) {
    throw new Refusal(
      "This text is not in the encoding it declares. Fetch it with save: true, then read_file with an encoding such as big5 or shift_jis.",
    );
  }
  return text;
}

/** A path in `folder` that nothing has yet, for a name that a server chose. */
export function freePath(folder: string, offered: string): string {
  const last = offered.split(/[\\/]/).at(-1) ?? "";
  const safe = last.replace(/[^\p{L}\p{M}\p{N}._+-]+/gu, "_").replace(/^[._-]+/, "") || "download";
  const { name, ext } = parse(safe);
  const [, stem = name, tar = ""] = /^(.+)(\.tar)$/.exec(name) ?? [];
  const short = [...stem].slice(0, MOST_NAME_CHARACTERS).join("");
  for (let copy = 1; ; copy++) {
    const path = join(folder, `${short}${copy > 1 ? `-${copy}` : ""}${tar}${[...ext].slice(0, 12).join("")}`);
    if (!lstatSync(path, { throwIfNoEntry: false })) return path;
  }
}
