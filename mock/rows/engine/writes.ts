import type { Context } from "../../account";
import type { Relation } from "../../catalog/types";
import { type Result, single, status, tabulate } from "../../result";
import type { Write } from "../store";
import type { Compiler } from "./compiler";
import { type Rule, rulesOf } from "./constraints";
import type { DuckDb } from "./duckdb";
import type { Tables } from "./tables";
import { Parser } from "../../sql/parser";
import { quoted } from "./values";

export interface Parts {
  db: DuckDb;
  tables: Tables;
  compiler: Compiler;
}

const MERGE_COUNTS = {
  INSERT: "number of rows inserted",
  UPDATE: "number of rows updated",
  DELETE: "number of rows deleted",
};

/** How many rows break each rule. */
export async function breaches(
  { compiler }: Parts,
  ctx: Context,
  table: Relation,
  rules: Rule[],
): Promise<number[]> {
  if (rules.length === 0) return [];
  const { rows } = await compiler.run(
    ctx,
    `SELECT ${rules.map(({ count }) => `(${count})`).join(", ")}`,
    table,
  );
  return rows[0]!.map(Number);
}

/** Throws for the first rule that more rows break than did `before`. */
export async function enforce(
  parts: Parts,
  ctx: Context,
  table: Relation,
  rules: Rule[],
  before: number[] = [],
): Promise<void> {
  const broken = (await breaches(parts, ctx, table, rules)).findIndex(
    (count, at) => count > (before[at] ?? 0),
  );
  if (broken >= 0) throw rules[broken]!.error;
}

/** A default may read the clock, so each write sets it anew. */
async function setDefaults({ db, tables, compiler }: Parts, ctx: Context, table: Relation): Promise<void> {
  for (const [at, column] of table.columns.entries()) {
    let value: string | undefined;
    if (column.identity !== undefined) {
      const [start = 1, step = 1] = column.identity.match(/-?\d+/g) ?? [];
      await db.run(`CREATE SEQUENCE IF NOT EXISTS identity_${table.id}_${at}`);
      value = `${start} + ${step} * (nextval('identity_${table.id}_${at}') - 1)`;
    } else if (column.default !== undefined) {
      value = (await compiler.compile(ctx, `SELECT ${column.default}`)).slice("SELECT ".length);
    }
    if (value === undefined) continue;
    await db.run(
      `ALTER TABLE ${tables.nameOf(ctx, table)} ALTER ${quoted(column.name)} SET DEFAULT (${value})`,
    );
  }
}

async function merge({ db, compiler }: Parts, ctx: Context, sql: string): Promise<Result> {
  const { rows } = await db.run(`${await compiler.compile(ctx, sql)} RETURNING merge_action`);
  const words = new Parser(sql).tokens.map(({ value }) => value);
  const counts = Object.entries(MERGE_COUNTS)
    .filter(([verb]) => words.some((word, at) => word === "THEN" && words[at + 1] === verb))
    .map(([verb, column]) => [column, rows.filter(([action]) => action === verb).length] as const);
  return tabulate(
    counts.map(([column]) => column),
    [Object.fromEntries(counts)],
  );
}

async function change(parts: Parts, ctx: Context, { verb, sql, table }: Write): Promise<Result> {
  const { db, compiler } = parts;
  const name = parts.tables.nameOf(ctx, table);
  const affected = async (statement: string): Promise<number> =>
    Number(await db.value(await compiler.compile(ctx, statement)));
  switch (verb) {
    case "TRUNCATE":
      await db.run(`DELETE FROM ${name}`);
      return status();
    case "INSERT OVERWRITE": {
      // The query may read the table, so the old rows go last.
      const lastOld = await db.value(`SELECT coalesce(max(rowid), -1) FROM ${name}`);
      const p = new Parser(sql);
      p.oneOf(["INSERT OVERWRITE", "INSERT OVERWRITE INTO"]);
      const count = await affected(`INSERT INTO ${sql.slice(p.peek().start)}`);
      await db.run(`DELETE FROM ${name} WHERE rowid <= ${String(lastOld)}`);
      return single(MERGE_COUNTS.INSERT, count);
    }
    case "MERGE":
      return merge(parts, ctx, sql);
    case "UPDATE": {
      const counts = { [MERGE_COUNTS.UPDATE]: await affected(sql), "number of multi-joined rows updated": 0 };
      return tabulate(Object.keys(counts), [counts]);
    }
    default:
      return single(MERGE_COUNTS[verb], await affected(sql));
  }
}

export async function write(parts: Parts, ctx: Context, statement: Write): Promise<Result> {
  const { table, verb } = statement;
  await parts.tables.openForWriting(ctx, table);
  if (verb !== "TRUNCATE" && verb !== "DELETE") await setDefaults(parts, ctx, table);
  const rules = rulesOf(ctx, table);
  // A constraint whose validation failed leaves old rows that break it.
  const before = await breaches(parts, ctx, table, rules);
  return parts.tables.atomically(async () => {
    const result = await change(parts, ctx, statement);
    await enforce(parts, ctx, table, rules, before);
    return result;
  });
}
