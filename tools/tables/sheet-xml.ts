// Opens one sheet of a workbook as XML and puts it back, leaving every other part as it is.
import { posix } from "node:path";
import type { parseDocument } from "htmlparser2";
import { Refusal } from "../../safety/exact-path.ts";

const MOST_UNPACKED_BYTES = 100_000_000;
const MOST_SHEET_BYTES = 10_000_000;

export type XmlElement = Extract<ReturnType<typeof parseDocument>["children"][number], { attribs: unknown }>;

export interface SheetXml {
  name: string;
  /** The sheet's text, and its `sheetData` element. */
  xml: string;
  data: XmlElement;
  /** The text of workbook.xml, and of the other sheets and the charts. */
  workbook: string;
  others: string[];
  save(xml: string): Uint8Array;
}

export function cannotEdit(why: string): Refusal {
  return new Refusal(`This workbook cannot be changed in place: ${why}. Save under a new name.`);
}

export function childrenNamed(parent: Pick<XmlElement, "children"> | undefined, name: string): XmlElement[] {
  return (parent?.children ?? []).filter((node): node is XmlElement => "attribs" in node && node.name === name);
}

export async function openSheet(bytes: Uint8Array, sheet: string): Promise<SheetXml> {
  const [{ unzipSync, zipSync }, { parseDocument }] = await Promise.all([import("fflate"), import("htmlparser2")]);
  let unpacked = 0;
  const parts = unzipSync(bytes, {
    filter({ originalSize }) {
      unpacked += originalSize;
      if (unpacked > MOST_UNPACKED_BYTES) throw cannotEdit(`it unpacks to over ${MOST_UNPACKED_BYTES / 1e6} MB`);
      return true;
    },
  });
  const textAt = (path: string) => new TextDecoder().decode(parts[path]);
  const find = (xml: string, ...path: string[]) => {
    const document = parseDocument(xml, { xmlMode: true, withStartIndices: true, withEndIndices: true });
    return path.slice(1).reduce((found, name) => childrenNamed(found[0], name), childrenNamed(document, path[0] ?? ""));
  };

  const workbook = textAt("xl/workbook.xml");
  const id = find(workbook, "workbook", "sheets", "sheet").find(({ attribs }) => attribs.name === sheet)?.attribs[
    "r:id"
  ];
  const links = find(textAt("xl/_rels/workbook.xml.rels"), "Relationships", "Relationship");
  const target = links.find(({ attribs }) => attribs.Id === id)?.attribs.Target ?? "";
  const path = posix.resolve("/xl", target).slice(1);
  if ((parts[path]?.length ?? 0) > MOST_SHEET_BYTES)
    throw cannotEdit(`the sheet unpacks to over ${MOST_SHEET_BYTES / 1e6} MB`);
  const xml = textAt(path);
  const [data] = find(xml, "worksheet", "sheetData");
  if (!data) throw cannotEdit("it is not laid out as Excel lays one out");

  const others = Object.keys(parts).filter(
    (other) => other !== path && /^xl\/(?:worksheets|charts)\/[^/]+\.xml$/.test(other),
  );
  return {
    name: sheet,
    xml,
    data,
    workbook,
    others: others.map(textAt),
    save(edited) {
      // This index of formulas' places is rebuilt by Excel, which calls the file damaged if it is out of date.
      const { "xl/calcChain.xml": _, ...kept } = parts;
      for (const list of ["[Content_Types].xml", "xl/_rels/workbook.xml.rels"])
        kept[list] = Buffer.from(textAt(list).replace(/<[^<>]*calcChain\.xml[^<>]*\/>/, ""));
      return zipSync({ ...kept, [path]: Buffer.from(edited) });
    },
  };
}

export function columnLetters(at: number): string {
  return (at >= 26 ? columnLetters(Math.floor(at / 26) - 1) : "") + String.fromCharCode(65 + (at % 26));
}

/** The column of "C7" or "C", counted from 0. */
export function columnAt(reference: string): number {
  return [...reference.replace(/[^A-Z]/g, "")].reduce((at, letter) => at * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

/** Text as XML. A workbook writes what XML cannot hold as _x0000_, so text that looks like that is escaped too. */
export function escapeXml(text: string): string {
  const code = (character: string) => character.charCodeAt(0);
  return text
    .toWellFormed()
    .replace(/_(?=x[\da-f]{4}_)|[^\t\n -\ufffd]/gi, (found) => `_x${code(found).toString(16).padStart(4, "0")}_`)
    .replace(/[&<>"]/g, (found) => `&#${code(found)};`);
}
