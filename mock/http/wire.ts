import type { SqlError } from "../errors";
import type { Cell, Result, WireType } from "../result";
import { typeAsJson } from "../sql/data-types";

export interface Reply {
  success: boolean;
  code?: string;
  message?: string;
  data?: object;
}

/** The data of a reply to a statement. */
export interface WireResult {
  queryId: string;
  rowtype: { name: string; type: WireType }[];
  rowset: (string | null)[][];
}

/** Without these the driver cannot print a date. */
export const OUTPUT_PARAMETERS = Object.entries({
  TIMEZONE: "UTC",
  TIMESTAMP_OUTPUT_FORMAT: "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM",
  TIMESTAMP_NTZ_OUTPUT_FORMAT: "YYYY-MM-DD HH24:MI:SS.FF3",
  TIMESTAMP_LTZ_OUTPUT_FORMAT: "",
  TIMESTAMP_TZ_OUTPUT_FORMAT: "",
  DATE_OUTPUT_FORMAT: "YYYY-MM-DD",
  TIME_OUTPUT_FORMAT: "HH24:MI:SS",
  BINARY_OUTPUT_FORMAT: "HEX",
}).map(([name, value]) => ({ name, value }));

function encode(cell: Cell, type: WireType): string | null {
  if (cell === null) return null;
  if (type === "variant") return JSON.stringify(cell);
  if (type === "boolean") return cell ? "1" : "0";
  if (!(cell instanceof Date)) return String(cell);
  return type === "date" ? String(Math.floor(+cell / 86_400_000)) : (+cell / 1000).toFixed(3);
}

/** As in SHOW COLUMNS, but in lower case, and with other keys for a vector. */
function typeOnWire(dataType: string): object {
  const { type, dimension, vectorElementType, ...sizes } = JSON.parse(typeAsJson(dataType, true)) as {
    type: string;
    dimension?: number;
    vectorElementType?: { type: string };
  };
  const fields = vectorElementType && [{ ...vectorElementType, type: vectorElementType.type.toLowerCase() }];
  return { scale: null, ...sizes, type: type.toLowerCase(), vectorDimension: dimension, fields };
}

export function resultReply({ columns, rows }: Result, queryId: string): Reply {
  const rowtype = columns.map(({ name, type, scale, dataType }) => ({
    name,
    type,
    scale: type.startsWith("timestamp") ? 3 : (scale ?? 0),
    nullable: true,
    // The Python driver insists on these keys.
    length: null,
    precision: null,
    ...(dataType && typeOnWire(dataType)),
  }));
  const rowset = rows.map((row) => row.map((cell, at) => encode(cell, columns[at]!.type)));
  const counts = { returned: rows.length, total: rows.length };
  return { success: true, data: { queryId, rowtype, rowset, ...counts, parameters: OUTPUT_PARAMETERS } };
}

export function errorReply({ code, message, sqlState }: SqlError, queryId: string): Reply {
  return { success: false, code, message, data: { sqlState, queryId } };
}

export function refusal(code: string, message: string): Reply {
  return { success: false, code, message };
}
