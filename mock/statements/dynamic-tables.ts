// Creating dynamic tables and interactive tables. An interactive table with a lag is a dynamic table underneath.
import { authorize, authorizeImpersonation } from "../access/requirements";
import type { Context } from "../account";
import { complete, find, fullName, sourcesOf } from "../catalog/names";
import type { Path, Props, Refresh, Relation, Stream } from "../catalog/types";
import { compilation, invalidIdentifier, invalidProperty, invalidValue, invented, uncoded } from "../errors";
import { plainColumns } from "../sql/expression-shape";
import { formatLag, lag } from "../sql/lag";
import { keyword, literal, qualified, quoteName, tokenize } from "../sql/lexer";
import { asTyped, boolean, choice, type Readers, reference, text } from "../sql/properties";
import { currentWarehouse, refuseInteractive, useCompute, wake, warehouseNamed } from "./compute";
import { type Definition, parseDefinition } from "./definitions";
import type { Statement, Statements } from "./objects";
import { baseTables, checkLag, refreshSources, refreshWarehouse } from "./pipelines";
import { redefineColumns } from "./redefinitions";
import { createRelation, queryOf } from "./relations";
import { prepareChangeTracking } from "./streams";
import { STORAGE_READERS } from "./tables";

export const REFRESH_READERS: Readers = {
  TARGET_LAG: lag,
  WAREHOUSE: reference("WAREHOUSE", "run on a warehouse"),
  INITIALIZATION_WAREHOUSE: reference("WAREHOUSE", "run on a warehouse"),
};
export const DYNAMIC_READERS: Readers = {
  ...STORAGE_READERS,
  ...REFRESH_READERS,
  SCHEDULER: choice("ENABLE, DISABLE"),
  ROW_TIMESTAMP: boolean,
};
export const DYNAMIC_CREATION_READERS: Readers = {
  REFRESH_MODE: choice("AUTO, FULL, INCREMENTAL, ADAPTIVE"),
  INITIALIZE: choice("ON_CREATE, ON_SCHEDULE"),
};
const NON_DETERMINISTIC = /^(RANDOM|UUID_STRING|SEQ[1248]|UNIFORM)$/;

/** The `text` cell: Snowflake rewrites the options and keeps the rest as typed. */
export function refreshText({ refresh, props, clusterBy, query }: Relation): string {
  return [
    refresh!.head,
    clusterBy && `cluster by (${clusterBy.join(", ")})`,
    props.TARGET_LAG ? `lag = '${formatLag(props.TARGET_LAG)}'` : "scheduler = 'DISABLE'",
    `refresh_mode = '${props.REFRESH_MODE ?? "AUTO"}' initialize = '${props.INITIALIZE ?? "ON_CREATE"}'`,
    `warehouse = ${quoteName(String(props.WAREHOUSE))}`,
    refresh!.requiresUser && "require user",
    props.COMMENT && `comment = ${literal(props.COMMENT)}`,
    `AS ${query}`,
  ]
    .filter(Boolean)
    .join(" ");
}

function resolveMode(ctx: Context, table: Relation, bases: Relation[]): Pick<Refresh, "mode" | "modeReason"> {
  const asked = String(table.props.REFRESH_MODE ?? "AUTO");
  const random = tokenize(table.query!).find(
    (token, at, all) => NON_DETERMINISTIC.test(keyword(token)) && keyword(all[at + 1]) === "(",
  );
  const full = bases.find(({ refresh }) => refresh?.mode === "FULL" && !refresh.frozenWhere);
  const obstacle = random
    ? `The query calls ${random.value}.`
    : full && `Source '${full.name}' is refreshed in full.`;
  if (asked === "AUTO")
    return obstacle
      ? { mode: "FULL", modeReason: `${obstacle} [mock]` }
      : { mode: ctx.quirks.autoRefreshMode };
  if (asked !== "FULL" && obstacle)
    throw invented(`Incremental refresh is not possible. ${obstacle}`, random && "091912");
  return { mode: asked };
}

export function checkSchedule(ctx: Context, table: Relation, given: Props): void {
  if (table.props.SCHEDULER === "DISABLE" && given.TARGET_LAG) {
    throw compilation(
      "001425",
      "22023",
      "invalid property combination 'SCHEDULER'='DISABLE' and 'TARGET_LAG'",
    );
  }
  if (table.props.SCHEDULER === "DISABLE") delete table.props.TARGET_LAG;
  else if (!table.props.TARGET_LAG) throw invented("Missing option(s): TARGET_LAG.", "002029", "42601");
  if (
    table.interactive &&
    given.TARGET_LAG === "DOWNSTREAM" &&
    ctx.quirks.interactiveDownstreamLag === "refused"
  ) {
    throw invalidValue("DOWNSTREAM", "TARGET_LAG");
  }
  if (given.TARGET_LAG) checkLag(ctx, table);
}

export function checkFrozenRegion({ columns, openColumns, refresh }: Relation): void {
  const tokens = tokenize(refresh?.frozenWhere ?? "");
  if (tokens.some((token) => keyword(token) === "SELECT"))
    throw invented("A frozen region cannot have a subquery.");
  const unknown = plainColumns(tokens).find((name) => !columns.some((it) => it.name === name));
  if (unknown !== undefined && !openColumns) throw invalidIdentifier(quoteName(unknown));
}

/** Checks how a table is to refresh, and sets that. Returns what it reads. */
function configureRefresh(ctx: Context, table: Relation, { head, refresh: clauses }: Definition): Relation[] {
  const { props } = table;
  if (!props.WAREHOUSE) throw invented("Missing option(s): WAREHOUSE.", "002029", "42601");
  for (const name of [props.WAREHOUSE, props.INITIALIZATION_WAREHOUSE])
    refuseInteractive(warehouseNamed(ctx, name), "A refresh");
  const bases = baseTables(ctx, table);
  if (bases.length === 0) throw uncoded("Dynamic Tables must have at least one base table.");
  const refused = bases.find(
    (it) => it.interactive || it.kind === "HYBRID TABLE" || it.kind === "MATERIALIZED VIEW",
  );
  if (refused)
    throw invented(`A table that refreshes cannot read ${refused.kind.toLowerCase()} '${refused.name}'.`);
  checkSchedule(ctx, table, { ...props });
  if (clauses.executeAs !== undefined) authorizeImpersonation(ctx, clauses.executeAs);
  if (clauses.requiresUser && props.INITIALIZE !== "ON_SCHEDULE")
    throw invented("REQUIRE USER needs INITIALIZE = ON_SCHEDULE.");
  const { suspended, lastSuspendedOn, dataTimestamp, backfillFrom, failures = 0 } = table.refresh ?? {};
  table.refresh = {
    suspended,
    lastSuspendedOn,
    dataTimestamp,
    backfillFrom,
    failures,
    ...resolveMode(ctx, table, bases),
    ...clauses,
    head: table.interactive ? head.replace(/interactive\s+table/i, "dynamic table") : head,
  };
  checkFrozenRegion(table);
  table.text = refreshText(table);
  return table.refresh.mode === "FULL" ? [] : bases;
}

/** The frozen rows come from another table, and its policies and tags with them. */
async function backfill(ctx: Context, table: Relation, path: Path): Promise<void> {
  const source = authorize(ctx, "read rows", find<Relation>(ctx, "TABLE", path));
  const shape = ({ columns, clusterBy }: Relation): string =>
    JSON.stringify([columns.map(({ name }) => name), String(clusterBy).toUpperCase()]);
  if (!table.refresh!.frozenWhere) throw invented("BACKFILL FROM needs a frozen region.");
  if (!/^(DYNAMIC )?TABLE$/.test(source.kind) || shape(source) !== shape(table))
    throw invented(
      "BACKFILL FROM needs a standard or dynamic table with the same columns and clustering key.",
    );
  if (table.policies.length + Object.keys(table.tags).length > 0)
    throw invented("With BACKFILL FROM, policies and tags come from that table.");
  const { policies, tags, columns } = structuredClone(source);
  Object.assign(table, { policies, tags });
  for (const [at, column] of table.columns.entries()) column.tags = columns[at]!.tags;
  table.refresh!.backfillFrom = fullName(ctx, source);
  await ctx.rows.cloned(ctx, table, source);
}

/** Makes a table one that refreshes. Returns whether it is loaded now. */
async function startRefreshing(ctx: Context, table: Relation, definition: Definition): Promise<boolean> {
  const trackChanges = prepareChangeTracking(ctx, configureRefresh(ctx, table, definition));
  const loads = table.props.INITIALIZE !== "ON_SCHEDULE";
  if (loads) {
    for (const source of sourcesOf(ctx, table))
      if (source.refresh) authorize(ctx, "refresh a source", source);
    await refreshSources(ctx, table);
    wake(ctx, refreshWarehouse(ctx, table));
    table.refresh!.dataTimestamp = ctx.account.now();
  }
  if (definition.backfillFrom) await backfill(ctx, table, definition.backfillFrom);
  trackChanges();
  return loads;
}

/** A clone starts suspended. */
function copyRefresh(table: Relation, model: Relation, definition: Definition): boolean {
  Object.assign(table, queryOf(model), {
    refresh: { ...model.refresh!, ...definition.refresh, head: definition.head, suspended: "USER" },
  });
  table.text = refreshText(table);
  return false;
}

/** It starts no refresh, so a new column is NULL until the next one. */
async function redefine(
  ctx: Context,
  draft: Relation,
  wanted: Relation,
  definition: Definition,
): Promise<void> {
  const old = ctx.catalog.get<Relation>(draft.id)!;
  const backfillFrom = definition.backfillFrom && qualified(complete(ctx, "TABLE", definition.backfillFrom));
  if (backfillFrom !== old.refresh!.backfillFrom && backfillFrom)
    throw invented("CREATE OR ALTER cannot change BACKFILL FROM.");
  if (Boolean(wanted.iceberg) !== Boolean(old.iceberg))
    throw invented("CREATE OR ALTER cannot change a table's format.");
  if (old.props.INITIALIZE) draft.props.INITIALIZE = old.props.INITIALIZE;
  else delete draft.props.INITIALIZE;
  const changes = redefineColumns(draft, wanted, ({ name, type, collation }, other) => {
    if (type !== other.type || collation !== other.collation)
      throw invented(`CREATE OR ALTER cannot change the type or collation of column '${name}'.`);
  });
  if (wanted.query !== old.query && ctx.quirks.streamAfterNewQuery === "stale") {
    for (const stream of ctx.catalog.referring<Stream>("kind:STREAM"))
      if (stream.bases.includes(draft.id)) stream.lostPosition = true;
  }
  Object.assign(draft, queryOf(wanted));
  prepareChangeTracking(ctx, configureRefresh(ctx, draft, definition))();
  for (const change of changes) await ctx.rows.altered(ctx, draft, change);
}

function createDynamicTable(iceberg: boolean): Statement {
  const readers = { ...DYNAMIC_READERS, ...DYNAMIC_CREATION_READERS, ...(iceberg && { "*": asTyped }) };
  return (p) => {
    const definition = parseDefinition(p, "DYNAMIC TABLE", ["TRANSIENT", "OR ALTER"]);
    if (definition.copies.size > 0 && !definition.creation.orReplace && !definition.model)
      throw invented("Copying comments or tags needs OR REPLACE.");
    return (ctx) =>
      createRelation(ctx, definition, {
        readers,
        keepsQuery: true,
        finish(table, _query, _old, model) {
          table.iceberg = iceberg;
          return model ? copyRefresh(table, model, definition) : startRefreshing(ctx, table, definition);
        },
        redefine: (draft, wanted) => redefine(ctx, draft, { ...wanted, iceberg }, definition),
      });
  };
}

const createInteractiveTable: Statement = (p) => {
  const definition = parseDefinition(p, "INTERACTIVE TABLE");
  const refreshes = definition.assignments.has("TARGET_LAG");
  if (refreshes && !definition.query) throw p.unexpected();
  return (ctx) => {
    if (definition.creation.copyGrants && ctx.quirks.interactiveCopyGrants === "refused") {
      throw compilation("001003", "42000", "syntax error: unexpected 'COPY'. [mock]");
    }
    const stray = refreshes
      ? undefined
      : Object.keys(REFRESH_READERS).find((name) => definition.assignments.has(name));
    if (stray) throw invalidProperty(stray, "TABLE");
    return createRelation(ctx, definition, {
      readers: { ...REFRESH_READERS, COMMENT: text },
      keepsQuery: refreshes,
      finish(table, query) {
        if (!table.clusterBy) throw invented("An interactive table needs CLUSTER BY.");
        refuseInteractive(currentWarehouse(ctx), "CREATE INTERACTIVE TABLE");
        if (refreshes) return startRefreshing(ctx, table, definition);
        if (query) useCompute(ctx);
        return true;
      },
    });
  };
};

export const dynamicTables: Statements = {
  "CREATE DYNAMIC TABLE": createDynamicTable(false),
  "CREATE DYNAMIC ICEBERG TABLE": createDynamicTable(true),
  "CREATE INTERACTIVE TABLE": createInteractiveTable,
};
