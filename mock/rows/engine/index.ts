import type { Context } from "../../account";
import type { Constraint, Relation } from "../../catalog/types";
import type { Cell, Result } from "../../result";
import { foldsQuotedNames } from "../../statements/parameters";
import { selectWithoutRows } from "../session-values";
import type { AnalysedQuery, ColumnChange, RowStore, Write } from "../store";
import type { Usage } from "../usage/usage";
import { boundQuery } from "./binding";
import { Compiler } from "./compiler";
import { columnRules, countBreaches, rulesOf } from "./constraints";
import { DuckDb } from "./duckdb";
import { Tables } from "./tables";
import { quoted, storedType } from "./values";
import { enforce, type Parts, write } from "./writes";

/** The select list that gives a query's columns, `c0`, `c1` and so on, the table's names and declared types. */
function asColumnsOf(table: Relation, query: AnalysedQuery): string {
  const items = table.columns.map(({ name, type }, at) => {
    // The catalog only guesses the type of a computed column, and a cast to a guess could round it.
    const declared = query.open || type !== query.columns[at]?.type;
    return `${declared ? `c${at}::${storedType(type)}` : `c${at}`} AS ${quoted(name)}`;
  });
  return items.join(", ");
}

/** Keeps real rows, and runs statements on them. */
export class QueryEngine implements RowStore {
  private opened?: Parts;

  constructor(private readonly usage: Usage) {}

  private async parts(): Promise<Parts> {
    if (this.opened) return this.opened;
    const db = await DuckDb.open();
    const tables = new Tables(db);
    return (this.opened = { db, tables, compiler: new Compiler(db, tables, this.usage) });
  }

  async open(): Promise<void> {
    await this.parts();
  }

  /** Replaces the catalog's estimates with true counts. */
  async recountAll(ctx: Context): Promise<void> {
    await this.recountEach(ctx, (await this.parts()).tables.ids());
  }

  private async recountEach(ctx: Context, ids: number[]): Promise<void> {
    for (const table of ids.flatMap((id) => ctx.catalog.get<Relation>(id) ?? []))
      await this.recount(ctx, table);
  }

  private holds(table: Relation): boolean {
    return this.opened?.tables.has(table) ?? false;
  }

  private async recount(ctx: Context, table: Relation): Promise<void> {
    const rows = await (await this.parts()).tables.count(table);
    if (ctx.catalog.get(table.id) === table) ctx.catalog.update(table, { rows });
    else table.rows = rows;
  }

  async compiled(ctx: Context, query: AnalysedQuery): Promise<AnalysedQuery> {
    const { db, compiler } = await this.parts();
    return boundQuery(ctx, query, async () => db.describe(await compiler.compile(ctx, query.sql)));
  }

  async created(ctx: Context, table: Relation, load?: AnalysedQuery): Promise<void> {
    table.rows = 0;
    if (load) await this.refreshed(ctx, table, load);
  }

  async refreshed(ctx: Context, table: Relation, query: AnalysedQuery): Promise<void> {
    // A view is written out wherever it is read.
    if (table.kind.endsWith("VIEW")) return;
    const parts = await this.parts();
    const sql = await parts.compiler.compile(ctx, query.sql);
    const positions = table.columns.map((_, at) => `c${at}`).join(", ");
    const named = table.openColumns
      ? sql
      : `SELECT ${asColumnsOf(table, query)} FROM (${sql}) AS q(${positions})`;
    const frozenWhere = this.holds(table) && table.refresh?.frozenWhere;
    const frozen =
      frozenWhere && (await parts.compiler.compile(ctx, `SELECT (${frozenWhere}\n)`)).slice("SELECT ".length);
    const kept = `FROM ${parts.tables.nameOf(ctx, table)} WHERE ${frozen} UNION ALL BY NAME FROM (${named}) WHERE ${frozen} IS NOT TRUE`;
    await parts.tables.atomically(async () => {
      await parts.tables.fill(table, frozen ? kept : named);
      await enforce(parts, ctx, table, rulesOf(ctx, table));
    });
    await this.recount(ctx, table);
  }

  async cloned(ctx: Context, table: Relation, original: Relation): Promise<void> {
    table.rows = 0;
    if (!this.holds(original)) return;
    const { tables } = await this.parts();
    await tables.fill(table, `FROM ${tables.nameOf(ctx, original)}`);
    await this.recount(ctx, table);
  }

  async altered(ctx: Context, table: Relation, change: ColumnChange): Promise<void> {
    if (!this.holds(table)) return;
    const parts = await this.parts();
    const { db, tables, compiler } = parts;
    const { column } = change;
    const [stored, name] = [tables.nameOf(ctx, table), quoted(column.name)];
    tables.requireUnlocked(ctx, table);
    if (change.type === "dropped") return void (await db.run(`ALTER TABLE ${stored} DROP ${name}`));
    if (change.type === "renamed")
      return void (await db.run(`ALTER TABLE ${stored} RENAME ${quoted(change.from)} TO ${name}`));
    const added =
      change.type === "added" && (await compiler.compile(ctx, `SELECT ${column.default ?? "NULL"}`));
    const value = `(${added || name})::${storedType(column.type)} AS ${name}`;
    await tables.atomically(async () => {
      // A new table also forgets the old defaults.
      await tables.fill(table, `SELECT ${added ? `*, ${value}` : `* REPLACE (${value})`} FROM ${stored}`);
      await enforce(parts, ctx, table, columnRules(ctx, table, [column]));
    });
  }

  async dropped(_ctx: Context, table: Relation): Promise<void> {
    await this.opened?.tables.drop(table);
  }

  async write(ctx: Context, statement: Write): Promise<Result> {
    const result = await write(await this.parts(), ctx, statement);
    await this.recount(ctx, statement.table);
    return result;
  }

  async select(ctx: Context, query: AnalysedQuery): Promise<Result> {
    const simple = selectWithoutRows(ctx, query);
    if (simple) return simple;
    const { columns, rows } = await (await this.parts()).compiler.run(ctx, query.sql);
    // The catalog names columns as Snowflake does, where it knows them all.
    const known = !query.open && query.columns.length === columns.length;
    const folded = (name: string): string => (foldsQuotedNames(ctx) ? name.toUpperCase() : name);
    return {
      columns: columns.map((column, at) => ({
        ...column,
        name: known ? query.columns[at]!.name : folded(column.name),
      })),
      rows,
    };
  }

  async evaluate(ctx: Context, expression: string): Promise<Cell> {
    return (await this.parts()).compiler.evaluate(ctx, expression);
  }

  async transaction(ctx: Context, step: "BEGIN" | "COMMIT" | "ROLLBACK"): Promise<void> {
    if (step === "BEGIN" || !this.opened) return;
    await this.recountEach(ctx, await this.opened.tables.endTransaction(ctx, step === "COMMIT"));
  }

  async violates(ctx: Context, table: Relation, constraint: Constraint): Promise<boolean> {
    if (!this.holds(table)) return false;
    const { rows } = await (
      await this.parts()
    ).compiler.run(ctx, countBreaches(ctx, table, constraint), table);
    return Number(rows[0]![0]) > 0;
  }

  async reset(): Promise<void> {
    this.opened?.db.close();
    this.opened = undefined;
  }
}
