import type { Row, Table } from "../../tables/table.ts";
import { Missing } from "./overlay.ts";

/** Where a row came from. A copy made with `{ ...row }` keeps it. */
export const ORIGIN = Symbol("origin");
export type ScriptRow = Row & { [ORIGIN]?: { table: number; index: number } };

const folded = (name: string) =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]/g, "");

/** The language itself asks any object for these. */
const ASKED_OF_ANYTHING = ["then", "toJSON"];

/**
 * A row that takes a column's name in any case or spacing, and knows the `month` and `year` of its first date. A column
 * that is not there is an error: as `undefined`, it would filter out every row and give a confident zero.
 */
export function strictRows(rows: ScriptRow[], columns: readonly Table["columns"][number][]): ScriptRow[] {
  const dated = columns.find(({ type }) => type === "date")?.name;
  const keyIn = (row: Row, name: string) => Object.keys(row).find((key) => folded(key) === folded(name));
  const handler: ProxyHandler<ScriptRow> = {
    get(row, name) {
      if (typeof name === "symbol" || name in row || ASKED_OF_ANYTHING.includes(name)) return Reflect.get(row, name);
      const key = keyIn(row, name);
      if (key !== undefined) return row[key];
      const date = dated === undefined ? undefined : String(row[dated] ?? "");
      if (date !== undefined && name === "date") return date;
      if (date !== undefined && name === "month") return date.slice(0, 7);
      if (date !== undefined && name === "year") return Number(date.slice(0, 4));
      throw new Missing(
        name,
        `The only columns are ${Object.keys(row)
          .map((key) => `r[${JSON.stringify(key)}]`)
          .join(", ")}.`,
      );
    },
    set: (row, name, value) =>
      Reflect.set(row, typeof name === "symbol" || name in row ? name : (keyIn(row, name) ?? name), value),
  };
  return rows.map((row) => new Proxy(row, handler));
}
