// How refreshing tables depend on each other: lags, suspension and refreshes.
import { authorizeImpersonation, may } from "../access/requirements";
import type { Context } from "../account";
import { asOwner, fullName, readersOf, sourcesOf } from "../catalog/names";
import type { Relation, Warehouse } from "../catalog/types";
import { invented, SqlError } from "../errors";
import { analyse } from "../sql/analysis";
import { formatLag } from "../sql/lag";
import { wake, warehouseNamed } from "./compute";
import { followSource } from "./evolution";

const FAILURES_BEFORE_SUSPENSION = 5;
const failedTables = new WeakMap<SqlError, Relation>();
type Direction = typeof sourcesOf;

/** What lies in one direction, going on past whatever `through` accepts. */
function reach(
  ctx: Context,
  start: Relation,
  next: Direction,
  through: (relation: Relation) => boolean,
): Relation[] {
  const found = new Set(next(ctx, start));
  for (const relation of found)
    if (through(relation)) for (const further of next(ctx, relation)) found.add(further);
  return [...found].filter((relation) => relation.id !== start.id);
}

const isView = ({ kind }: Relation): boolean => kind === "VIEW";
const lagOf = ({ props }: Relation): number | undefined =>
  typeof props.TARGET_LAG === "number" ? props.TARGET_LAG : undefined;
const passesLagOn = (relation: Relation): boolean =>
  isView(relation) || relation.props.TARGET_LAG === "DOWNSTREAM";

/** The tables that a query reads, through any views. */
export function baseTables(ctx: Context, table: Relation): Relation[] {
  return reach(ctx, table, sourcesOf, isView).filter((source) => !isView(source));
}

export function checkLag(ctx: Context, table: Relation): void {
  const above = reach(ctx, table, sourcesOf, passesLagOn).filter(lagOf);
  const below =
    ctx.quirks.raiseLagAboveReader === "refused"
      ? reach(ctx, table, readersOf, passesLagOn).filter(lagOf)
      : [];
  const pairs = lagOf(table)
    ? [...above.map((source) => [source, table]), ...below.map((reader) => [table, reader])]
    : passesLagOn(table)
      ? above.flatMap((source) => below.map((reader) => [source, reader]))
      : [];
  for (const [source, reader] of pairs as [Relation, Relation][]) {
    if (lagOf(reader)! >= lagOf(source)!) continue;
    const describe = (it: Relation): string => `${fullName(ctx, it)} (${formatLag(lagOf(it))})`;
    throw invented(
      `The target lag of ${describe(reader)} cannot be below that of its source ${describe(source)}.`,
    );
  }
}

function downstream(ctx: Context, table: Relation): Relation[] {
  return reach(ctx, table, readersOf, () => true).filter(({ refresh }) => refresh);
}

export function suspendTable(ctx: Context, table: Relation, cause: "USER" | "ERRORS"): void {
  const lastSuspendedOn = ctx.account.now();
  Object.assign(table.refresh!, { suspended: cause, lastSuspendedOn });
  for (const { refresh } of downstream(ctx, table)) {
    if (!refresh!.suspended) Object.assign(refresh!, { suspended: "UPSTREAM", lastSuspendedOn });
  }
}

export function resumeTable(ctx: Context, table: Relation): void {
  const blocker = (it: Relation): Relation | undefined =>
    reach(ctx, it, sourcesOf, () => true).find(
      ({ id, refresh }) => id !== table.id && /USER|ERRORS/.test(refresh?.suspended ?? ""),
    );
  const upstream = blocker(table);
  if (upstream) throw invented(`'${table.name}' cannot be resumed before its source '${upstream.name}'.`);
  Object.assign(table.refresh!, { suspended: undefined, failures: 0 });
  for (const it of downstream(ctx, table)) {
    if (it.refresh!.suspended === "UPSTREAM" && !blocker(it)) it.refresh!.suspended = undefined;
  }
}

export function refreshWarehouse(ctx: Context, table: Relation): Warehouse {
  const { props, refresh } = table;
  const name = (refresh!.dataTimestamp === undefined && props.INITIALIZATION_WAREHOUSE) || props.WAREHOUSE;
  const warehouse = warehouseNamed(ctx, name);
  if (!warehouse || !may(asOwner(ctx, table), "run on a warehouse", warehouse))
    throw invented(`Warehouse '${name}' is missing.`, "002725");
  return warehouse;
}

/** Brings the refreshing tables that this one reads up to the same moment. */
export async function refreshSources(ctx: Context, table: Relation, done = new Set<number>()): Promise<void> {
  done.add(table.id);
  for (const source of baseTables(ctx, table)) {
    if (source.refresh && source.props.SCHEDULER !== "DISABLE" && !done.has(source.id))
      await refreshTable(ctx, source, done);
  }
}

export async function refreshTable(ctx: Context, table: Relation, done = new Set<number>()): Promise<void> {
  const time = ctx.account.now();
  await refreshSources(ctx, table, done).catch((error: unknown) => {
    ctx.account.record("REFRESH", table, (table.refresh!.lastFailure = "UPSTREAM_FAILED"), time);
    throw error;
  });
  const home = asOwner(ctx, table);
  ctx.catalog.revision++;
  try {
    const { executeAs } = table.refresh!;
    if (executeAs !== undefined) authorizeImpersonation(home, executeAs);
    wake(ctx, refreshWarehouse(ctx, table));
    await ctx.rows.refreshed(home, table, await followSource(home, table, analyse(home, table.query!)));
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    ctx.account.record("REFRESH", table, (table.refresh!.lastFailure = "FAILED"), time, error);
    failedTables.set(error, table);
    throw error;
  }
  Object.assign(table.refresh!, { dataTimestamp: time, failures: 0, lastFailure: undefined });
  ctx.account.record("REFRESH", table, "SUCCEEDED", time);
}

/** A failure counts against the table whose own query failed, not against those that wait for it. */
export async function scheduledRefresh(ctx: Context, table: Relation): Promise<void> {
  if (table.refresh!.requiresUser) return;
  try {
    await refreshTable(ctx, table);
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    const failed = failedTables.get(error) ?? table;
    if (++failed.refresh!.failures >= FAILURES_BEFORE_SUSPENSION) suspendTable(ctx, failed, "ERRORS");
  }
}
