// The history functions of INFORMATION_SCHEMA. They have no delay, and they limit rows before any WHERE.
import { authorize, mayWatchRuns } from "../../access/requirements";
import { isAdmin } from "../../access/roles";
import type { Context } from "../../account";
import { complete, find, probe } from "../../catalog/names";
import type { Path } from "../../catalog/types";
import { invented, unsupported } from "../../errors";
import { type Cell, list, type Row } from "../../result";
import { qualified } from "../../sql/lexer";
import { parsePath } from "../../sql/parser";
import { warehouseNamed } from "../../statements/compute";
import { comingTaskRuns, lastInteractiveQuery, refreshingTables } from "./runs";
import type { Dataset, Usage } from "./usage";
import { HOUR_MS } from "./views";
import * as columns from "./columns";

const DAY_MS = 24 * HOUR_MS;
const RETENTION_MS = 7 * DAY_MS;
const DEFAULT_LIMIT = 100;
const MAX_LIMIT = 10_000;
const STATE_ORDER = list("FAILED, UPSTREAM_FAILED, SKIPPED, SUCCEEDED");
const FUNCTION_STATUS: Record<string, string> = {
  FAIL: "FAILED_WITH_ERROR",
  INCIDENT: "FAILED_WITH_INCIDENT",
};

type Arguments = Partial<Record<string, Cell>>;

interface TableFunction {
  types: columns.Types;
  /** Besides RESULT_LIMIT. */
  parameters: string;
  /** Those that the limit keeps come first. */
  rows(ctx: Context, usage: Usage, values: Arguments): Row[];
}

const timeOf = (cell: Cell | undefined): number | undefined =>
  cell === null || cell === undefined ? undefined : new Date(cell as Date | string).getTime();

/** Newest first. */
function inRange(ctx: Context, rows: Row[], column: string, from: number | undefined, to = Infinity): Row[] {
  const oldest = ctx.account.now() - RETENTION_MS;
  if (from !== undefined && from < oldest) throw invented("Cannot retrieve data from more than 7 days ago.");
  return rows
    .filter((row) => Number(row[column]) >= (from ?? oldest) && Number(row[column]) <= to)
    .sort((a, b) => Number(b[column]) - Number(a[column]));
}

const isNamed = (stored: Cell | undefined, wanted: Cell | undefined): boolean =>
  wanted === undefined || stored === parsePath(String(wanted))[0];

function isWatched(
  ctx: Context,
  { DATABASE_NAME, SCHEMA_NAME, NAME }: Row,
  kind: "TASK" | "OBJECT",
): boolean {
  return (
    isAdmin(ctx) || mayWatchRuns(ctx, probe(ctx, kind, [DATABASE_NAME, SCHEMA_NAME, NAME].map(String)), kind)
  );
}

function tablesNamed(ctx: Context, all: Row[], name: Cell | undefined, listsInteractive: boolean): Row[] {
  const isListed = ({ QUALIFIED_NAME }: Row): boolean =>
    listsInteractive || probe(ctx, "OBJECT", parsePath(String(QUALIFIED_NAME)))?.kind !== "INTERACTIVE TABLE";
  const rows = all.filter((row) => isWatched(ctx, row, "OBJECT") && isListed(row));
  if (name === undefined) return rows;
  const wanted = qualified(complete(ctx, "OBJECT", parsePath(String(name))));
  return rows.filter((row) => row.QUALIFIED_NAME === wanted);
}

const errorsOnly = (rows: Row[], wanted: Cell | undefined): Row[] =>
  wanted ? rows.filter(({ STATE }) => /FAILED|CANCELLED/.test(String(STATE))) : rows;

const FUNCTIONS: Record<string, TableFunction> = {
  QUERY_HISTORY_BY_WAREHOUSE: {
    types: columns.QUERY_HISTORY_FUNCTION,
    parameters:
      "WAREHOUSE_NAME, END_TIME_RANGE_START, END_TIME_RANGE_END, INCLUDE_CLIENT_GENERATED_STATEMENT",
    rows(ctx, usage, values) {
      const warehouse = values.WAREHOUSE_NAME
        ? parsePath(String(values.WAREHOUSE_NAME))[0]
        : ctx.session.warehouse;
      const watched = warehouseNamed(ctx, warehouse);
      if (watched) authorize(ctx, "watch a warehouse", watched);
      const own = [...usage.ended(ctx, "QUERY_HISTORY"), ...lastInteractiveQuery(ctx, watched)]
        .filter((row) => row.WAREHOUSE_NAME === warehouse)
        .filter((row) => values.INCLUDE_CLIENT_GENERATED_STATEMENT || !row.IS_CLIENT_GENERATED_STATEMENT);
      return inRange(
        ctx,
        own,
        "END_TIME",
        timeOf(values.END_TIME_RANGE_START),
        timeOf(values.END_TIME_RANGE_END),
      ).map((row) => {
        const status = FUNCTION_STATUS[String(row.EXECUTION_STATUS).toUpperCase()];
        return status ? { ...row, EXECUTION_STATUS: status } : row;
      });
    },
  },
  TASK_HISTORY: {
    types: columns.TASK_HISTORY_FUNCTION,
    parameters:
      "TASK_NAME, DATABASE_NAME, SCHEMA_NAME, SCHEDULED_TIME_RANGE_START, SCHEDULED_TIME_RANGE_END, ERROR_ONLY",
    rows(ctx, usage, values) {
      const runs = [...usage.ended(ctx, "TASK_HISTORY"), ...comingTaskRuns(ctx)].filter(
        (row) =>
          isWatched(ctx, row, "TASK") &&
          isNamed(row.NAME, values.TASK_NAME) &&
          ["DATABASE_NAME", "SCHEMA_NAME"].every((key) => isNamed(row[key], values[key])),
      );
      const [from, to] = [timeOf(values.SCHEDULED_TIME_RANGE_START), timeOf(values.SCHEDULED_TIME_RANGE_END)];
      return inRange(ctx, errorsOnly(runs, values.ERROR_ONLY), "SCHEDULED_TIME", from, to);
    },
  },
  DYNAMIC_TABLE_REFRESH_HISTORY: {
    types: columns.REFRESH_HISTORY_FUNCTION,
    parameters: "NAME, NAME_PREFIX, DATA_TIMESTAMP_START, DATA_TIMESTAMP_END, ERROR_ONLY",
    rows(ctx, usage, values) {
      const prefix = String(values.NAME_PREFIX ?? "").toUpperCase();
      const refreshes = tablesNamed(
        ctx,
        usage.ended(ctx, "DYNAMIC_TABLE_REFRESH_HISTORY"),
        values.NAME,
        ctx.quirks.interactiveInRefreshHistory,
      ).filter((row) => String(row.QUALIFIED_NAME).toUpperCase().startsWith(prefix));
      const to = timeOf(values.DATA_TIMESTAMP_END) ?? ctx.account.now();
      const from = timeOf(values.DATA_TIMESTAMP_START) ?? to - DAY_MS;
      return inRange(ctx, errorsOnly(refreshes, values.ERROR_ONLY), "DATA_TIMESTAMP", from, to);
    },
  },
  DYNAMIC_TABLES: {
    types: columns.DYNAMIC_TABLES,
    parameters: "NAME, REFRESH_DATA_TIMESTAMP_START",
    rows(ctx, usage, values) {
      const refreshes = usage
        .ended(ctx, "DYNAMIC_TABLE_REFRESH_HISTORY")
        .sort((a, b) => Number(a.DATA_TIMESTAMP) - Number(b.DATA_TIMESTAMP));
      const since = timeOf(values.REFRESH_DATA_TIMESTAMP_START) ?? ctx.account.now() - RETENTION_MS;
      const rank = (row: Row): number =>
        STATE_ORDER.indexOf(String(row.LAST_COMPLETED_REFRESH_STATE ?? "SUCCEEDED"));
      const tables = refreshingTables(ctx, refreshes, since);
      return tablesNamed(ctx, tables, values.NAME, ctx.quirks.interactiveInDynamicTables).sort(
        (a, b) => rank(a) - rank(b),
      );
    },
  },
};

export function callTableFunction(ctx: Context, usage: Usage, path: Path, values: Arguments): Dataset {
  const name = path.at(-1)!;
  if (path.at(-2) !== "INFORMATION_SCHEMA" || !Object.hasOwn(FUNCTIONS, name))
    throw unsupported(qualified(path));
  const database = complete(ctx, "OBJECT", path)[0]!;
  if (database !== "SNOWFLAKE") find(ctx, "DATABASE", [database]);
  const { types, parameters, rows } = FUNCTIONS[name]!;
  const { RESULT_LIMIT: limit = DEFAULT_LIMIT, ...others } = values;
  const unknown = Object.keys(others).find((key) => !list(parameters).includes(key));
  if (unknown !== undefined) throw unsupported(`${name} with argument ${unknown}`);
  if (typeof limit !== "number" || limit < 1 || limit > MAX_LIMIT)
    throw invented(`RESULT_LIMIT must be from 1 to ${MAX_LIMIT}.`);
  return { types, rows: rows(ctx, usage, others).slice(0, limit) };
}
