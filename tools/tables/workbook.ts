import { Refusal } from "../../safety/exact-path.ts";
import { workbookSheets } from "../files/documents.ts";
import { type Cell, type Grid, quoted } from "./cells.ts";
import { momentOf } from "./dates.ts";
import type { Output } from "./output.ts";

const LONGEST_CELL = 32_767;

export interface Workbook {
  kind: "xlsx";
  sheets: string[];
  /** The sheet that was read, and its cells. */
  sheet: string;
  grid: Grid;
}

/** Reads the named sheet, or else the first with a table on it: a cover sheet is passed over. */
export async function readWorkbook(
  name: string,
  bytes: Uint8Array,
  wanted?: string,
  signal?: AbortSignal,
): Promise<Workbook> {
  const all = await workbookSheets(bytes, signal);
  const sheets = all.map(({ sheet }) => sheet);
  const fold = (sheet: string) => sheet.trim().toLowerCase();
  const found = wanted
    ? (all.find(({ sheet }) => sheet === wanted) ?? all.find(({ sheet }) => fold(sheet) === fold(wanted)))
    : (all.find(({ data }) => data.length > 1 && (data[0]?.length ?? 0) > 1) ??
      all.find(({ data }) => data.length > 0) ??
      all[0]);
  if (!found) throw new Refusal(`${name} has no sheet ${quoted(wanted ?? "")}. It has: ${sheets.join(", ")}.`);
  return { kind: "xlsx", sheets, sheet: found.sheet, grid: found.data };
}

export async function newWorkbook({ columns, rows }: Output): Promise<Uint8Array> {
  const { default: writeWorkbook } = await import("write-excel-file/node");
  const header = columns.map(({ name }) => ({ value: name, fontWeight: "bold" as const }));
  // A date in too narrow a column shows as ####.
  const widths = columns.map(({ name }, at) => {
    const lengths = [name, ...rows.slice(0, 100).map(({ values }) => values[at])].map((value) =>
      Buffer.byteLength(`${value ?? ""}`),
    );
    return { width: Math.min(50, Math.max(10, ...lengths) + 2) };
  });
  return writeWorkbook([header, ...rows.map(({ values }) => values.map(typedCell))], { columns: widths }).toBuffer();
}

function typedCell(value: Cell) {
  if (typeof value !== "string") return value;
  const moment = momentOf(value);
  if (!moment) return checkedText(value) || null;
  return { value: moment, format: "yyyy-mm-dd hh:mm:ss".slice(0, value.length) };
}

export function checkedText(text: string): string {
  if (text.length <= LONGEST_CELL) return text;
  throw new Refusal(`${quoted(text)} is longer than the ${LONGEST_CELL} characters that Excel allows in a cell.`);
}
