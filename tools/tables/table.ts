import { Refusal } from "../../safety/exact-path.ts";
import { parseApart } from "../files/documents.ts";
import { decodeText } from "./encoding.ts";

export { decodeText };

export type Cell = string | number | boolean | null;
export type Row = Record<string, Cell>;

export interface Table {
  columns: { name: string; type: "number" | "date" | "text" }[];
  rows: Row[];
  /** Every sheet's name, for a workbook. */
  sheets: string[];
  /** What was set aside or assumed, in short English. */
  notes: string[];
}

export function isTableName(name: string): boolean {
  return /\.(csv|tsv|xlsx)$/i.test(name);
}

const NUMBER = /^-?[$¥€£]?(0|[1-9]\d{0,2}(,\d{3})+|[1-9]\d{0,11})(\.\d+)?$/;

export async function readTable(
  name: string,
  bytes: Uint8Array,
  options: { sheet?: string; dates?: "dmy" | "mdy"; signal?: AbortSignal } = {},
): Promise<Table> {
  let grid: (Cell | Date)[][];
  let sheets: string[] = [];
  if (/\.xlsx$/i.test(name)) {
    type Sheets = { sheet: string; data: (Cell | Date)[][] }[];
    const call = "default(Buffer.from(bytes))";
    const { parsed } = await parseApart<Sheets>("read-excel-file/node", call, bytes, options.signal);
    sheets = parsed.map(({ sheet }) => sheet);
    const found = parsed.find(({ sheet }) => sheet === (options.sheet ?? sheet));
    if (!found) throw new Refusal(`${name} has no sheet "${options.sheet}". It has: ${sheets.join(", ")}.`);
    grid = found.data;
  } else {
    const { default: papa } = await import("papaparse");
    grid = papa.parse<string[]>((await decodeText(bytes)).text, { skipEmptyLines: true }).data;
  }
  const lines = grid
    .map((line) =>
      line.map((cell) => (cell instanceof Date ? cell.toISOString().slice(0, 10) : `${cell ?? ""}`.trim())),
    )
    .filter((line) => line.some(Boolean));
  const wide = lines.findIndex((line) => line.filter(Boolean).length > 1);
  const [header = [], ...body] = lines.slice(Math.max(0, wide));
  const columns = header.map((name, at): Table["columns"][number] => {
    const cells = body.map((line) => line[at] ?? "").filter(Boolean);
    const all = (form: RegExp) => cells.length > 0 && cells.every((cell) => form.test(cell));
    return { name, type: all(NUMBER) ? "number" : all(/^\d{4}-\d\d-\d\d/) ? "date" : "text" };
  });
  const value = (type: string, cell = "") => (type !== "number" ? cell : cell ? +cell.replace(/[^-\d.]/g, "") : null);
  const rows = body.map((line) =>
    Object.fromEntries(columns.map(({ name, type }, at) => [name, value(type, line[at])])),
  );
  return { columns, rows, sheets, notes: [] };
}

export async function writeTable(
  name: string,
  rows: Row[],
  from?: { like: Table; origins: (number | undefined)[]; inPlace: boolean },
): Promise<Uint8Array> {
  const names = rows.length ? [...new Set(rows.flatMap(Object.keys))] : (from?.like.columns ?? []).map((c) => c.name);
  const grid = [names, ...rows.map((row) => names.map((key) => row[key] ?? null))];
  if (/\.xlsx$/i.test(name)) {
    if (from?.inPlace) throw new Refusal(`${name} would lose its formatting. Save under a new name.`);
    const { default: writeWorkbook } = await import("write-excel-file/node");
    return writeWorkbook(grid).toBuffer();
  }
  const { default: papa } = await import("papaparse");
  return Buffer.from(`${papa.unparse(grid, { delimiter: /\.tsv$/i.test(name) ? "\t" : ",", newline: "\n" })}\n`);
}
