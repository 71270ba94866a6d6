import type { Context } from "../../account";
import type { Column, Relation } from "../../catalog/types";
import { invented } from "../../errors";
import type { DuckDb } from "./duckdb";
import { quoted, storedType } from "./values";

const definitionOf = ({ name, type }: Column): string => `${quoted(name)} ${storedType(type)}`;

/**
 * The engine's tables, named by the catalog's ids. One is made when it is first used. A transaction writes
 * to a copy, which other sessions do not see and which takes the table's place on a commit.
 */
export class Tables {
  private made = new Set<number>();
  /** The session whose transaction has written to a table, by the table's id. */
  private readonly writers = new Map<number, number>();

  constructor(private readonly db: DuckDb) {}

  has(table: Relation): boolean {
    return this.made.has(table.id);
  }

  ids(): number[] {
    return [...this.made];
  }

  nameOf({ session }: Context, { id }: Relation): string {
    return this.writers.get(id) === session.id ? `draft_${id}` : `table_${id}`;
  }

  async ensure(table: Relation): Promise<void> {
    if (this.has(table)) return;
    if (table.rows > 0)
      throw invented(`A catalog file keeps only the number of rows in ${table.name}. Create it again.`);
    await this.db.run(`CREATE TABLE table_${table.id} (${table.columns.map(definitionOf).join(", ")})`);
    this.made.add(table.id);
  }

  /** Does all of the work or none of it. */
  async atomically<T>(work: () => Promise<T>): Promise<T> {
    const madeBefore = new Set(this.made);
    await this.db.run("BEGIN");
    try {
      const outcome = await work();
      await this.db.run("COMMIT");
      return outcome;
    } catch (error) {
      await this.db.run("ROLLBACK");
      this.made = madeBefore;
      throw error;
    }
  }

  /** Gives the table the rows and columns of a query in the engine's dialect. */
  async fill({ id }: Relation, query: string): Promise<void> {
    await this.db.run(`CREATE OR REPLACE TABLE table_${id} AS ${query}`);
    this.made.add(id);
  }

  async drop({ id }: Relation): Promise<void> {
    if (this.made.delete(id)) await this.db.run(`DROP TABLE table_${id}`);
    if (this.writers.delete(id)) await this.db.run(`DROP TABLE draft_${id}`);
  }

  /** Snowflake would wait for the other transaction. The mock runs one statement at a time, so it cannot. */
  requireUnlocked({ session }: Context, { id, name }: Relation): void {
    if ((this.writers.get(id) ?? session.id) === session.id) return;
    throw invented(`Table ${name} is locked by another session's transaction.`, "000625", "57014");
  }

  async openForWriting(ctx: Context, table: Relation): Promise<void> {
    this.requireUnlocked(ctx, table);
    await this.ensure(table);
    if (!ctx.session.inTransaction || this.writers.has(table.id)) return;
    await this.db.run(`CREATE TABLE draft_${table.id} AS FROM table_${table.id}`);
    this.writers.set(table.id, ctx.session.id);
  }

  /** Returns the ids of the tables that the transaction wrote to. */
  async endTransaction({ session }: Context, commit: boolean): Promise<number[]> {
    const ids = [...this.writers].filter(([, writer]) => writer === session.id).map(([id]) => id);
    for (const id of ids) {
      this.writers.delete(id);
      if (commit) await this.db.run(`DROP TABLE table_${id}; ALTER TABLE draft_${id} RENAME TO table_${id}`);
      else await this.db.run(`DROP TABLE draft_${id}`);
    }
    return ids;
  }

  async count({ id }: Relation): Promise<number> {
    return Number(await this.db.value(`SELECT count(*) FROM table_${id}`));
  }
}
