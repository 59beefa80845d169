import { isUtf8 } from "node:buffer";
import { Refusal } from "../../safety/exact-path.ts";

/** Any text file's text. `encode` gives bytes in the file's own encoding, with its BOM and line ends. */
export async function decodeText(bytes: Uint8Array): Promise<{ text: string; encode(text: string): Uint8Array }> {
  const { default: iconv } = await import("iconv-lite");
  const encoding = isUtf8(bytes) ? "utf-8" : ((await import("chardet")).detect(bytes) ?? "");
  if (!iconv.encodingExists(encoding)) throw new Refusal("This file is not text in any known encoding.");
  const whole = iconv.decode(Buffer.from(bytes), encoding, { stripBOM: false });
  if (whole.includes("\0")) throw new Refusal("This file is binary, not text.");
  const bom = whole.startsWith("\uFEFF") ? "\uFEFF" : "";
  const end = whole.includes("\r\n") ? "\r\n" : "\n";
  return {
    text: whole.slice(bom.length).replaceAll(end, "\n"),
    encode: (text) => iconv.encode(bom + text.replace(/\r?\n/g, end), encoding),
  };
}
