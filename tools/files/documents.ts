import { extname } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { Refusal } from "../../safety/exact-path.ts";
import { parseApart } from "./parse-apart.ts";

const DOCUMENT_KINDS = ["pdf", "docx", "xlsx"] as const;
export type DocumentKind = (typeof DOCUMENT_KINDS)[number];

export const documentKindOf = (path: string) =>
  DOCUMENT_KINDS.find((kind) => extname(path).toLowerCase() === `.${kind}`);

export const MOST_DOCUMENT_BYTES = 50_000_000;

/**
 * The text of a PDF (by page), a Word file (tables as rows) or a workbook (each sheet as CSV). Rejects with a
 * sentence for the model when the document is too large, damaged, locked, or holds no text.
 */
export function documentText(kind: DocumentKind, bytes: Uint8Array, signal?: AbortSignal): Promise<string> {
  return readDocument(kind, bytes, () => READERS[kind](bytes, signal));
}

export type SheetCell = string | number | boolean | Date | null;
type Sheets = { sheet: string; data: SheetCell[][] }[];

/** Every sheet's cells from A1, with formulas as their saved values. Rejects as `documentText` does. */
export function workbookSheets(bytes: Uint8Array, signal?: AbortSignal): Promise<Sheets> {
  return readDocument("xlsx", bytes, async () => {
    return (await parseApart<Sheets>("read-excel-file/node", "default(Buffer.from(bytes))", bytes, signal)).parsed;
  });
}

async function readDocument<Read>(kind: DocumentKind, bytes: Uint8Array, read: () => Promise<Read>): Promise<Read> {
  if (bytes.length > MOST_DOCUMENT_BYTES)
    throw new Refusal(`Documents over ${MOST_DOCUMENT_BYTES / 1e6} MB are not read.`);
  try {
    return await read();
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(`This is not a readable ${kind} file. It may be damaged or need a password: ${messageOf(error)}`);
  }
}

const READERS: Record<DocumentKind, (bytes: Uint8Array, signal?: AbortSignal) => Promise<string>> = {
  async pdf(bytes, signal) {
    const { parsed, warnings } = await parseApart<{ text: string[] }>("unpdf", "extractText(bytes)", bytes, signal);
    // Older Chinese and Japanese PDFs rely on character maps that are not in the file, and the library leaves their text out.
    const gap = warnings.includes("loadFont")
      ? ["[Some text is MISSING: its font cannot be read here. Try pdftotext in shell.]"]
      : [];
    const pages = parsed.text.map((page) => page.trim());
    if (!pages.some(Boolean)) throw new Refusal(gap[0] ?? "This PDF has no text to extract. It may be a scan.");
    return [
      ...gap,
      ...pages.map((page, index) => `[Page ${index + 1} of ${pages.length}]\n${page || "(no text)"}`),
    ].join("\n");
  },

  async docx(bytes, signal) {
    const call = "convertToHtml({ buffer: Buffer.from(bytes) }, { convertImage: () => [] })";
    const { parsed } = await parseApart<{ value: string }>("mammoth", call, bytes, signal);
    const { convert } = await import("html-to-text");
    const headings = [1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } }));
    return convert(parsed.value, {
      wordwrap: false,
      selectors: [
        ...headings,
        { selector: "a", options: { hideLinkHrefIfSameAsText: true } },
        { selector: "table", format: "dataTable", options: { uppercaseHeaderCells: false, maxColumnWidth: 200 } },
      ],
    });
  },

  async xlsx(bytes, signal) {
    return (await workbookSheets(bytes, signal))
      .flatMap(({ sheet, data }) => [`[Sheet: ${sheet}]`, ...data.map((row) => row.map(csvField).join(","))])
      .join("\n");
  },
};

/** A spreadsheet's dates have no zone, and its numbers are shown to 15 digits. */
export function cellText(cell: SheetCell | undefined): string {
  if (!(cell instanceof Date)) return String(typeof cell === "number" ? Number(cell.toPrecision(15)) : (cell ?? ""));
  // A time is stored as a fraction of a day, which can fall just short of its second.
  const stamp = new Date(Math.round(cell.getTime() / 1000) * 1000).toISOString().slice(0, 19);
  // A time with no date is stored as one on the day before the calendar starts.
  return stamp.replace(/^1899-12-3[01]T|T00:00:00$/, "").replace("T", " ");
}

function csvField(cell: SheetCell): string {
  const text = cellText(cell);
  return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
