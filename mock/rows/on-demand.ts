// Loading the query engine takes a second, and most tests only deploy. So rows are counted, and what was done
// to them is noted, until a statement needs the rows themselves. The notes are then played into the engine.
import type { Account, Context } from "../account";
import { Catalog } from "../catalog/catalog";
import { sourcesOf } from "../catalog/names";
import type { Constraint, Entity, Relation } from "../catalog/types";
import { invented, SqlError } from "../errors";
import type { Cell, Result } from "../result";
import { type Counter, RowCounts } from "./counts";
import { QueryEngine } from "./engine";
import type { AnalysedQuery, ColumnChange, RowStore, Write } from "./store";
import { selectWithoutRows, valueWithoutRows } from "./session-values";
import type { Usage } from "./usage/usage";

type Call<T> = (store: Counter, ctx: Context) => Promise<T>;

/** A copy of the context as it is now, with as much of the catalog as a statement on these relations can see. */
function frozen(ctx: Context, relations: Relation[]): Context {
  const { catalog } = ctx;
  const seen = new Set(relations);
  for (const relation of seen) {
    const parents = relation.constraints.flatMap(
      ({ references }) => (references && catalog.get<Relation>(references.table)) ?? [],
    );
    for (const other of [...parents, ...(relation.kind.endsWith("VIEW") ? sourcesOf(ctx, relation) : [])])
      seen.add(other);
  }
  const entities = new Set<Entity>([...seen].flatMap((relation) => catalog.lineage(relation)));
  const listed = [...entities].filter((entity) => catalog.get(entity.id) === entity);
  const time = ctx.account.now();
  const account = Object.assign(Object.create(ctx.account) as Account, { now: () => time });
  return {
    ...ctx,
    account,
    session: { ...ctx.session },
    catalog: new Catalog({ nextId: 0, entities: structuredClone(listed) }),
  };
}

const relationsOf = (query: AnalysedQuery | undefined): Relation[] =>
  query?.sources.map(({ relation }) => relation) ?? [];

export class RowsOnDemand implements RowStore {
  private readonly counts = new RowCounts();
  private readonly engine: QueryEngine;
  /** Undefined once the engine has taken over. */
  private notes?: (() => Promise<unknown>)[] = [];

  constructor(usage: Usage) {
    this.engine = new QueryEngine(usage);
  }

  /** `call` gets its arguments from `values`, so that a note can keep a copy of them. */
  private async noted<Values extends unknown[], T>(
    ctx: Context,
    relations: Relation[],
    values: Values,
    call: (...given: Values) => Call<T>,
  ): Promise<T> {
    if (!this.notes) return call(...values)(this.engine, ctx);
    const [then, later] = [frozen(ctx, relations), call(...structuredClone(values))];
    const outcome = await call(...values)(this.counts, ctx);
    this.notes.push(() => later(this.engine, then));
    return outcome;
  }

  private async withRows(ctx: Context): Promise<RowStore> {
    if (!this.notes) return this.engine;
    await this.engine.open();
    try {
      for (const note of this.notes) await note();
    } catch (error) {
      await this.engine.reset();
      if (!(error instanceof SqlError)) throw error;
      throw invented(
        `This statement needs rows, and an earlier one, accepted while they were only counted, fails on them: ${error.message} ` +
          "Start the mock with runQueries: true to see which.",
      );
    }
    this.notes = undefined;
    await this.engine.recountAll(ctx);
    return this.engine;
  }

  /** Also once the engine has taken over, so that a query's columns keep the types that were guessed before. */
  async compiled(_ctx: Context, query: AnalysedQuery): Promise<AnalysedQuery> {
    return query;
  }

  created(ctx: Context, table: Relation, load?: AnalysedQuery): Promise<void> {
    return load ? this.refreshed(ctx, table, load) : this.counts.created(ctx, table);
  }

  refreshed(ctx: Context, table: Relation, query: AnalysedQuery): Promise<void> {
    return this.noted(
      ctx,
      [table, ...relationsOf(query)],
      [table, query] as const,
      (...values) =>
        (store, at) =>
          store.refreshed(at, ...values),
    );
  }

  cloned(ctx: Context, table: Relation, original: Relation): Promise<void> {
    return this.noted(
      ctx,
      [],
      [table, original] as const,
      (...values) =>
        (store, at) =>
          store.cloned(at, ...values),
    );
  }

  altered(ctx: Context, table: Relation, change: ColumnChange): Promise<void> {
    return this.noted(
      ctx,
      [table],
      [table, change] as const,
      (...values) =>
        (store, at) =>
          store.altered(at, ...values),
    );
  }

  async dropped(ctx: Context, table: Relation): Promise<void> {
    if (this.notes) this.notes.push(() => this.engine.dropped(ctx, table));
    else await this.engine.dropped(ctx, table);
  }

  async write(ctx: Context, write: Write): Promise<Result> {
    if (!this.counts.canCount(ctx, write)) await this.withRows(ctx);
    return this.noted(
      ctx,
      [write.table, ...write.sources],
      [write] as const,
      (value) => (store, at) => store.write(at, value),
    );
  }

  transaction(ctx: Context, step: "BEGIN" | "COMMIT" | "ROLLBACK"): Promise<void> {
    return this.noted(ctx, [], [], () => (store, at) => store.transaction(at, step));
  }

  async select(ctx: Context, query: AnalysedQuery): Promise<Result> {
    return selectWithoutRows(ctx, query) ?? (await this.withRows(ctx)).select(ctx, query);
  }

  async evaluate(ctx: Context, expression: string): Promise<Cell> {
    return valueWithoutRows(ctx, expression) ?? (await this.withRows(ctx)).evaluate(ctx, expression);
  }

  async violates(ctx: Context, table: Relation, constraint: Constraint): Promise<boolean> {
    return (!this.notes || table.rows > 0) && (await this.withRows(ctx)).violates(ctx, table, constraint);
  }

  async reset(): Promise<void> {
    this.notes = [];
    await this.counts.reset();
    await this.engine.reset();
  }
}
