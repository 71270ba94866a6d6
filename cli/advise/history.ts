// Runs the queries.
import type { Row } from "../../provider/model/world";
import { SnowflakeError } from "../../provider/snowflake/errors";
import { splitName, storedName } from "../../provider/sql/identifiers";
import * as queries from "./queries";
import type { Query, RowOf } from "./queries";
import type { Subjects, Warehouse } from "./subjects";

export type Estimate = RowOf<typeof queries.ESTIMATE>;

export interface History {
  load: RowOf<typeof queries.LOAD>[];
  pauses: RowOf<typeof queries.PAUSES>[];
  credits: RowOf<typeof queries.CREDITS>[];
  cacheHours: RowOf<typeof queries.CACHE_HOURS>[];
  fallbacks: RowOf<typeof queries.FALLBACKS>[];
  eligible: (RowOf<typeof queries.ELIGIBLE> & { estimate?: Estimate })[];
  accelerationDays: RowOf<typeof queries.ACCELERATION_DAYS>[];
  refreshes: RowOf<typeof queries.REFRESHES>[];
  /** What could not be read. */
  warnings: string[];
}

const NOT_AUTHORIZED = /does not exist or not authorized/;

function withRemedy(error: unknown): never {
  if (!(error instanceof SnowflakeError) || !NOT_AUTHORIZED.test(error.text)) throw error;
  const roles = "SNOWFLAKE.GOVERNANCE_VIEWER and SNOWFLAKE.USAGE_VIEWER";
  throw new Error(
    `The usage history cannot be read: ${error.text} Grant the database roles ${roles} to this role.`,
  );
}

/** An account that ignores the case of quoted names gives our aliases back in upper case. */
function byAliases(cells: Row, aliases: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(
    aliases.map((alias) => [alias, cells[alias in cells ? alias : alias.toUpperCase()]]),
  );
}

export async function readHistory(
  run: (sql: string) => Promise<Row[]>,
  { warehouses, tables }: Subjects,
  days: number,
): Promise<History> {
  const warnings = new Set<string>();
  const read = async <Item>({ row, sql }: Query<Item>, names: string[]): Promise<Item[]> => {
    const rows = names.length === 0 ? [] : await run(sql({ days, names }).trim());
    return rows.map((cells) => row.parse(byAliases(cells, Object.keys(row.shape))));
  };
  // Not every edition has the service, and not every role may see another's queries.
  const ifAvailable = <T>(work: Promise<T>): Promise<T | undefined> =>
    work.catch((error: unknown) => {
      if (!(error instanceof SnowflakeError) || !error.sqlState) throw error;
      warnings.add(`Query acceleration was not fully checked: ${error.text}`);
      return undefined;
    });
  const estimate = async (queryId: string): Promise<Estimate> => {
    const [answer] = await run(queries.ESTIMATE.sql(queryId));
    return queries.ESTIMATE.row.parse(JSON.parse(String(answer?.ESTIMATE)));
  };
  const named = (test: (warehouse: Warehouse) => unknown): string[] =>
    warehouses.filter(test).map(({ name }) => storedName(name));
  const [standard, interactive] = [named((it) => !it.interactive), named((it) => it.interactive)];
  const accelerated = named((it) => !it.interactive && it.values.enableQueryAcceleration);

  const [load, pauses, credits, cacheHours, fallbacks, refreshes] = await Promise.all([
    read(queries.LOAD, [...standard, ...interactive]),
    read(queries.PAUSES, standard),
    read(queries.CREDITS, standard),
    read(queries.CACHE_HOURS, interactive),
    read(queries.FALLBACKS, interactive),
    read(queries.REFRESHES, [...new Set(tables.map(({ name }) => splitName(name)[0]!))]),
  ]).catch(withRemedy);
  const [samples = [], accelerationDays = []] = await Promise.all([
    ifAvailable(
      read(
        queries.ELIGIBLE,
        standard.filter((name) => !accelerated.includes(name)),
      ),
    ),
    ifAvailable(read(queries.ACCELERATION_DAYS, accelerated)),
  ]);
  const eligible = await Promise.all(
    samples.map(async (row) => ({ ...row, estimate: await ifAvailable(estimate(row.queryId)) })),
  );
  return {
    load,
    pauses,
    credits,
    cacheHours,
    fallbacks,
    eligible,
    accelerationDays,
    refreshes,
    warnings: [...warnings],
  };
}
