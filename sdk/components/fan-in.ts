import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { columnSchema } from "../../provider/kinds/relations/columns";
import { choice, identifiers, listOf } from "../../provider/model/values";
import { Table, type TableArgs, Task, View, type Warehouse } from "../resources";
import { type Sql, sql } from "../sql";
import { Checker, childArguments, common, handedOn, required } from "./arguments";
import { Component, type ComponentArgs } from "./component";
import { type Column, columnList, sameValues } from "./fragments";

export interface FanInColumn {
  /** The column's name, in the query and in the table. */
  name: string;
  /** Such as `NUMBER(12,2)`. */
  type: string;
  /** A comment on the column. */
  comment?: string;
  /** Its former name, so that it is renamed and not dropped. */
  previousName?: string;
}

export interface FanInArgs extends ComponentArgs {
  /** The SELECT that joins the sources. */
  query: pulumi.Input<Sql | string>;
  /** The columns of the table. They are taken from the query by name. */
  columns: FanInColumn[];
  /** An interval such as `"15 minutes"`, or a cron schedule. */
  schedule: pulumi.Input<string>;
  /** FULL writes every row anew. MERGE writes only the rows that differ, and needs a `key`. @default "FULL" */
  mode?: "FULL" | "MERGE" | (string & {});
  /** The columns that tell one row of the query from the others. */
  key?: string[];
  /** The standard warehouse that runs the task. Serverless if left out. */
  warehouse?: pulumi.Input<Warehouse | string>;
  /** More arguments for the table, such as `clusterBy` or its policies. */
  table?: Omit<TableArgs, "schema" | "columns">;
}

const argsSchema = z.strictObject({
  ...common,
  query: required,
  columns: listOf(columnSchema, 1),
  schedule: required,
  mode: choice(["FULL", "MERGE"]).schema.default("FULL"),
  key: identifiers.schema.optional(),
  warehouse: handedOn,
  table: childArguments("schema", "columns").optional(),
});

/** One statement, which keeps the table with its grants, and the old rows if it fails. */
function overwrite(table: Table, source: View, columns: readonly Column[]): Sql {
  return sql`INSERT OVERWRITE INTO ${table} (${columnList(columns)}) SELECT ${columnList(columns)} FROM ${source}`;
}

/** Compares all rows, since no time column shows a delete, or a change to the other side of a join. */
function merge(table: Table, source: View, columns: readonly Column[], key: readonly Column[]): Sql {
  const all = columnList(columns);
  const either = columns.map(({ name }) => sql.raw(`IFF(n.snowplan_found, n.${name}, o.${name}) AS ${name}`));
  return sql`DECLARE
  repeated INTEGER;
  repeated_key EXCEPTION (-20001, 'The query gives several rows for one key. Add to the key, or use mode FULL.');
BEGIN
  SELECT COUNT(*) INTO :repeated FROM (SELECT 1 AS one FROM ${source} GROUP BY ${columnList(key)} HAVING COUNT(*) > 1);
  IF (repeated > 0) THEN
    RAISE repeated_key;
  END IF;
  MERGE INTO ${table} AS t USING (
    SELECT n.snowplan_found, ${either}
    FROM (SELECT TRUE AS snowplan_found, ${all} FROM ${source}) AS n
    FULL OUTER JOIN (SELECT TRUE AS snowplan_found, ${all} FROM ${table}) AS o ON ${sameValues(key, "n", "o")}
    WHERE n.snowplan_found IS NULL OR o.snowplan_found IS NULL OR NOT (${sameValues(columns, "n", "o")})
  ) AS s ON ${sameValues(key, "t", "s")}
  WHEN MATCHED AND s.snowplan_found IS NULL THEN DELETE
  WHEN MATCHED THEN UPDATE SET ${columns.map(({ name }) => sql.raw(`${name} = s.${name}`))}
  WHEN NOT MATCHED AND s.snowplan_found THEN INSERT (${all}) VALUES (${columnList(columns, "s")});
END`;
}

/** Keeps a standard table equal to a query, for sources that a dynamic table cannot read, such as hybrid tables. */
export class FanIn extends Component {
  /** Empty until the task first runs. */
  readonly table: Table;
  /** The query as a view, so that a mistake in it fails the deployment and not a later run. */
  readonly source: View;
  readonly task: Task;

  constructor(name: string, args: FanInArgs, options?: pulumi.ComponentResourceOptions) {
    const check = new Checker("FanIn", name);
    const { name: stem, columns, mode, key = [] } = check.parse(argsSchema, args);
    if (mode === "MERGE" && key.length === 0)
      check.refuse("key", "MERGE matches rows by it. Give its columns.");
    check.requireColumns("key", key, columns);
    super("FanIn", name, stem, options);
    const { schema, query, schedule, warehouse } = args;
    this.source = this.child(View, "source", { schema, query, warehouse });
    // The next run computes its rows again, so it needs no guard, unless they were someone else's.
    const allowDataLoss = args.table?.adopt ? undefined : true;
    this.table = this.child(Table, undefined, { allowDataLoss, warehouse, ...args.table, schema, columns });
    const keyColumns = columns.filter((column) => key.includes(column.name));
    const body =
      mode === "MERGE"
        ? merge(this.table, this.source, columns, keyColumns)
        : overwrite(this.table, this.source, columns);
    this.task = this.child(Task, "refresh", { schema, schedule, warehouse, body });
    this.registerOutputs();
  }
}
