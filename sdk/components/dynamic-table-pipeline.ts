import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { DOWNSTREAM } from "../../provider/sql/durations";
import { DynamicTable, type DynamicTableArgs, type Warehouse } from "../resources";
import { sql } from "../sql";
import { Checker, childArguments, common, handedOn, required, tablesByName } from "./arguments";
import { Component, type ComponentArgs } from "./component";

/** A DynamicTable's arguments, but for its lag. What is left out comes from the pipeline. */
export interface PipelineTable<Name extends string = string> extends Partial<
  Omit<DynamicTableArgs, "targetLag" | "query">
> {
  /** The SELECT that fills it, or a function that makes it from the tables listed before this one. */
  query: DynamicTableArgs["query"] | ((earlier: Record<Name, DynamicTable>) => DynamicTableArgs["query"]);
}

export interface DynamicTablePipelineArgs<Name extends string = string> extends ComponentArgs {
  /** The tables, each under its name in Snowflake. */
  tables: Record<Name, PipelineTable<NoInfer<Name>>>;
  /** How far the whole pipeline may fall behind, such as `"10 minutes"`. Only the controller has it. */
  targetLag: pulumi.Input<string | number>;
  /** The standard warehouse that refreshes the tables. */
  warehouse: pulumi.Input<Warehouse | string>;
  /** A standard warehouse for first loads and reloads. */
  initializationWarehouse?: pulumi.Input<Warehouse | string>;
  /** For the tables that give none. One that reads a FULL table must be FULL too. @default "INCREMENTAL" */
  refreshMode?: DynamicTableArgs["refreshMode"];
  /** Suspend the controller, so that nothing asks the tables to refresh. */
  suspended?: pulumi.Input<boolean>;
  /** Any new value refreshes the whole pipeline now. */
  refreshOn?: pulumi.Input<string | number>;
}

const argsSchema = z.strictObject({
  ...common,
  tables: tablesByName(childArguments("targetLag")),
  targetLag: required,
  warehouse: required,
  initializationWarehouse: handedOn,
  refreshMode: handedOn,
  suspended: handedOn,
  refreshOn: handedOn,
});

/** Dynamic tables with downstream lags, under one empty controller table that sets the pace for all. */
export class DynamicTablePipeline<Name extends string = string> extends Component {
  readonly tables = {} as Record<Name, DynamicTable>;
  readonly controller: DynamicTable;

  constructor(name: string, args: DynamicTablePipelineArgs<Name>, options?: pulumi.ComponentResourceOptions) {
    const check = new Checker("DynamicTablePipeline", name);
    super("DynamicTablePipeline", name, check.parse(argsSchema, args).name, options);
    const { schema, warehouse, initializationWarehouse, refreshMode = "INCREMENTAL" } = args;
    for (const [key, { query, ...own }] of Object.entries<PipelineTable<Name>>(args.tables)) {
      const earlier = new Proxy(this.tables, {
        get: (tables, other) =>
          tables[other as Name] ??
          check.refuse(
            `tables.${key}.query`,
            `No table before it is called ${String(other)}. List sources first.`,
          ),
      });
      this.tables[key as Name] = this.child(DynamicTable, key, {
        ...own,
        name: own.name ?? key.replaceAll("-", "_"),
        schema: own.schema ?? schema,
        warehouse: own.warehouse ?? warehouse,
        initializationWarehouse: own.initializationWarehouse ?? initializationWarehouse,
        refreshMode: own.refreshMode ?? refreshMode,
        targetLag: DOWNSTREAM,
        query: typeof query === "function" ? query(earlier) : query,
      });
    }
    // It reads every table, since a query that is not known until the update could hide which are leaves.
    const sources = Object.keys(this.tables)
      .sort()
      .map((key, place) => sql`${this.tables[key as Name]} AS t${place}`);
    this.controller = this.child(DynamicTable, undefined, {
      name: this.objectName("controller"),
      schema,
      warehouse,
      targetLag: args.targetLag,
      refreshMode: "FULL",
      suspended: args.suspended,
      refreshOn: args.refreshOn,
      query: sql`SELECT 1 AS tick FROM ${sources} LIMIT 0`,
    });
    this.registerOutputs();
  }
}
