import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { columnSchema } from "../../provider/kinds/relations/columns";
import { identifier, identifiers, listOf } from "../../provider/model/values";
import { joinName } from "../../provider/sql/identifiers";
import { declarations } from "../declaration";
import { type HybridTable, Table, type TableArgs, Task, View, type Warehouse } from "../resources";
import { type Sql, sql } from "../sql";
import { Checker, childArguments, common, handedOn, required, wholeMinutes } from "./arguments";
import { Component, type ComponentArgs } from "./component";
import { type Column, columnList, fromName, sameValues } from "./fragments";

export interface HotColdTieringArgs extends ComponentArgs {
  /** The hybrid table whose old rows are moved. */
  table: pulumi.Input<HybridTable | string>;
  /** The date or timestamp column that gives a row's age. A row in which it is NULL stays. */
  ageColumn: string;
  /** How long a row stays in the hybrid table, such as `"90 days"`. */
  keepFor: string;
  /** When rows are moved. @default "USING CRON 17 3 * * * UTC" */
  schedule?: pulumi.Input<string>;
  /** The standard warehouse that runs the task. Serverless if left out. */
  warehouse?: pulumi.Input<Warehouse | string>;
  /** All the table's columns. Needed only for a table that is given by name. */
  columns?: { name: string; type: string; previousName?: string }[];
  /** The table's primary key. Needed only for a table that is given by name. */
  primaryKey?: string[];
  /** More arguments for the archive table, such as its policies or `allowDataLoss`. */
  archive?: Omit<TableArgs, "schema" | "columns">;
}

const NIGHTLY = "USING CRON 17 3 * * * UTC";
const CENTURY = 36_500 * 86_400;
const BOOKKEEPING = [
  { name: "ARCHIVED_AT", type: "TIMESTAMP_LTZ" },
  { name: "ARCHIVE_RUN", type: "VARCHAR(36)" },
];
const UNMASKED =
  " The role that deploys it must see the values unmasked, or the archive keeps masks in their place.";

const argsSchema = z.strictObject({
  ...common,
  table: required,
  ageColumn: identifier.schema,
  keepFor: wholeMinutes(60, CENTURY),
  schedule: handedOn,
  warehouse: handedOn,
  columns: listOf(columnSchema, 1).optional(),
  primaryKey: identifiers.schema.optional(),
  archive: childArguments("schema", "columns").optional(),
});

type Parsed = z.infer<typeof argsSchema>;
type Layout = Required<Pick<Parsed, "columns" | "primaryKey">>;

function layoutOf(args: Parsed, check: Checker): Layout {
  const declaration = declarations.get(args.table as object);
  if (declaration && declaration.kind.name !== "HybridTable")
    check.refuse(
      "table",
      `${declaration.label} has no enforced key to tell its rows apart. Give a HybridTable.`,
    );
  const declared = (declaration?.snapshot().spec ?? {}) as Partial<Layout>;
  const unknown = (property: string): never =>
    check.refuse(
      property,
      "Give it, since the table is not a HybridTable with a plain and valid value for it.",
    );
  const columns = args.columns ?? declared.columns ?? unknown("columns");
  const primaryKey = args.primaryKey ?? declared.primaryKey ?? unknown("primaryKey");
  check.requireColumns("primaryKey", primaryKey, columns);
  check.requireColumns("ageColumn", [args.ageColumn], columns);
  const { type } = columns.find(({ name }) => name === args.ageColumn) as Column;
  if (!/^(DATE|TIMESTAMP)/.test(type))
    check.refuse("ageColumn", `${args.ageColumn} is ${type}. Name a date or timestamp column.`);
  check.requirePolicies("archive", args.table, args.archive, UNMASKED);
  return { columns, primaryKey };
}

/** A column of the archive's own, under a name that the hot table does not use. */
function besides(columns: readonly Column[], own: Column): Column {
  const isTaken = columns.some(({ name }) => name === own.name);
  return isTaken ? besides(columns, { ...own, name: `${own.name}_` }) : own;
}

/**
 * One transaction may hold hybrid and standard tables, but each of its statements sees what others have
 * committed since. So a row is deleted only if it still equals its copy, and the counts must add up.
 */
function move(hot: Sql, archive: Table, { columns, primaryKey }: Layout, own: Column[], isOld: Sql): Sql {
  const run = sql.raw(String(own[1]?.name));
  const sameKey = sql.raw(primaryKey.map((name) => `h.${name} = a.${name}`).join(" AND "));
  return sql`DECLARE
  run_id VARCHAR DEFAULT UUID_STRING();
  unaccounted INTEGER;
  deleted_meanwhile EXCEPTION (-20001, 'A row was deleted while it was being archived. Nothing was moved.');
BEGIN
  -- Fails if the table has a column that the archive would not keep.
  SELECT * FROM ${hot} WHERE FALSE UNION ALL SELECT ${columns.map(() => null)};
  BEGIN TRANSACTION;
  INSERT INTO ${archive} (${columnList([...columns, ...own])})
    SELECT ${columnList(columns)}, CURRENT_TIMESTAMP(), :run_id FROM ${hot} WHERE ${isOld};
  unaccounted := SQLROWCOUNT;
  DELETE FROM ${hot} AS h USING ${archive} AS a
    WHERE a.${run} = :run_id AND ${sameKey} AND ${sameValues(columns, "h", "a")};
  unaccounted := unaccounted - SQLROWCOUNT;
  -- A row that changed after it was copied stays where it is, until the next run.
  DELETE FROM ${archive} AS a USING ${hot} AS h WHERE a.${run} = :run_id AND ${sameKey};
  unaccounted := unaccounted - SQLROWCOUNT;
  IF (unaccounted <> 0) THEN
    RAISE deleted_meanwhile;
  END IF;
  COMMIT;
EXCEPTION WHEN OTHER THEN
  ROLLBACK;
  RAISE;
END`;
}

/** Moves the old rows of a hybrid table to a standard one, and shows both through one view. */
export class HotColdTiering extends Component {
  /** It holds the only copy of its rows, so it is protected like any table. */
  readonly archive: Table;
  readonly task: Task;
  /** The rows of both tables. */
  readonly view: View;

  constructor(name: string, args: HotColdTieringArgs, options?: pulumi.ComponentResourceOptions) {
    const check = new Checker("HotColdTiering", name);
    const parsed = check.parse(argsSchema, args);
    const layout = layoutOf(parsed, check);
    super("HotColdTiering", name, parsed.name, options);
    const { schema, warehouse, schedule = NIGHTLY } = args;
    // Without defaults and NOT NULL, which rows archived before a column was added could not meet.
    const columns = layout.columns.map(({ name, type, previousName }) => ({ name, type, previousName }));
    const own = BOOKKEEPING.map((column) => besides(columns, column));
    this.archive = this.child(Table, "archive", {
      clusterBy: [`TO_DATE(${parsed.ageColumn})`],
      warehouse,
      ...args.archive,
      schema,
      columns: [...columns, ...own],
    });
    const hot = fromName(args.table, 3, (...parts) => sql.raw(joinName(parts)));
    const isOld = sql`${sql.raw(parsed.ageColumn)} < DATEADD(SECOND, ${-parsed.keepFor}, CURRENT_TIMESTAMP())`;
    const body = move(hot, this.archive, layout, own, isOld);
    this.task = this.child(Task, "age-off", { schema, warehouse, schedule, body, taskAutoRetryAttempts: 2 });
    const query = sql`SELECT ${columnList(columns)} FROM ${hot} UNION ALL SELECT ${columnList(columns)} FROM ${this.archive}`;
    this.view = this.child(View, "all", { schema, warehouse, query });
    this.registerOutputs();
  }
}
