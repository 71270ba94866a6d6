// Dynamic tables and interactive tables. An interactive table with a lag is a dynamic table underneath.
import type { Context } from "../account";
import type { Props, Refresh, Relation } from "../catalog/types";
import { compilation, invalidProperty, invalidValue, invented, uncoded } from "../errors";
import { formatLag, lag } from "../sql/lag";
import { keyword, literal, quoteName, tokenize } from "../sql/lexer";
import { boolean, choice, type Readers, reference, text } from "../sql/properties";
import { modifyColumnActions } from "./column-changes";
import { currentWarehouse, refuseInteractive, useCompute, wake, warehouseNamed } from "./compute";
import { checkRetention } from "./containers";
import {
  type Actions,
  alterStatement,
  type Change,
  dropStatement,
  propertyActions,
  type Statement,
  type Statements,
} from "./objects";
import {
  baseTables,
  checkLag,
  refreshSources,
  refreshTable,
  refreshWarehouse,
  resumeTable,
  suspendTable,
} from "./pipelines";
import { policyActions } from "./policy-uses";
import {
  clusteringActions,
  createRelation,
  type Definition,
  parseDefinition,
  renameRelation,
} from "./relations";
import { searchActions } from "./search-optimization";
import { STORAGE_READERS, swapRelations } from "./tables";

const REFRESH_READERS: Readers = {
  TARGET_LAG: lag,
  WAREHOUSE: reference("WAREHOUSE"),
  INITIALIZATION_WAREHOUSE: reference("WAREHOUSE"),
};
const DYNAMIC_READERS: Readers = {
  ...STORAGE_READERS,
  ...REFRESH_READERS,
  SCHEDULER: choice("ENABLE, DISABLE"),
  ROW_TIMESTAMP: boolean,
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

function checkSchedule(ctx: Context, table: Relation, given: Props): void {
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

/** Makes a table one that refreshes. Returns whether it is loaded now. */
async function startRefreshing(
  ctx: Context,
  table: Relation,
  { head, frozenWhere }: Definition,
): Promise<boolean> {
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
  table.refresh = {
    ...resolveMode(ctx, table, bases),
    failures: 0,
    frozenWhere,
    head: table.interactive ? head.replace(/interactive\s+table/i, "dynamic table") : head,
  };
  table.text = refreshText(table);
  const loads = props.INITIALIZE !== "ON_SCHEDULE";
  if (loads) {
    await refreshSources(ctx, table);
    wake(ctx, refreshWarehouse(ctx, table));
    table.refresh.dataTimestamp = ctx.account.now();
  }
  if (table.refresh.mode !== "FULL") for (const base of bases) base.props.CHANGE_TRACKING = true;
  return loads;
}

const createDynamicTable: Statement = (p) => {
  const definition = parseDefinition(p, "DYNAMIC TABLE", ["TRANSIENT"]);
  const readers = {
    ...DYNAMIC_READERS,
    REFRESH_MODE: choice("AUTO, FULL, INCREMENTAL, ADAPTIVE"),
    INITIALIZE: choice("ON_CREATE, ON_SCHEDULE"),
  };
  return (ctx) =>
    createRelation(ctx, definition, {
      readers,
      keepsQuery: true,
      finish: (table) => startRefreshing(ctx, table, definition),
    });
};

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

function whenRefreshing(change: Change<Relation>): () => Change<Relation> {
  return () => (table, ctx) => {
    if (!table.refresh) throw invented(`Interactive table '${table.name}' has no TARGET_LAG.`);
    return change(table, ctx);
  };
}

function refreshActions(readers: Readers): Actions<Relation> {
  const refresh = whenRefreshing((table, ctx) => {
    if (ctx.session.inTransaction) throw invented("A refresh cannot run inside a transaction.", "002743");
    return refreshTable(ctx, table);
  });
  return {
    ...propertyActions<Relation>({
      readers: (table) => (table.refresh ? readers : {}),
      label: (table) => (table.refresh ? table.kind : "TABLE"),
      set(table, ctx, given) {
        if (given.TARGET_LAG && !given.SCHEDULER && table.props.SCHEDULER && ctx.quirks.lagEnablesScheduler)
          table.props.SCHEDULER = "ENABLE";
        checkSchedule(ctx, table, given);
      },
      unset(_table, _ctx, name) {
        if (["TARGET_LAG", "WAREHOUSE", "SCHEDULER"].includes(name)) throw invalidValue("null", name);
      },
    }),
    SUSPEND: whenRefreshing((table, ctx) => suspendTable(ctx, table, "USER")),
    RESUME: whenRefreshing((table, ctx) => resumeTable(ctx, table)),
    REFRESH: refresh,
    "REFRESH COPY SESSION": refresh,
  };
}

const freeze: Actions<Relation>[string] = (p) => {
  const predicate = p.group();
  return ({ refresh }) => (refresh!.frozenWhere = predicate);
};
const thaw =
  (): Change<Relation> =>
  ({ refresh }) =>
    (refresh!.frozenWhere = undefined);

export const dynamicTables: Statements = {
  "CREATE DYNAMIC TABLE": createDynamicTable,
  "CREATE INTERACTIVE TABLE": createInteractiveTable,
  "ALTER DYNAMIC TABLE": alterStatement<Relation>(
    "DYNAMIC TABLE",
    {
      ...refreshActions(DYNAMIC_READERS),
      ...renameRelation,
      ...swapRelations,
      ...clusteringActions,
      ...modifyColumnActions,
      ...policyActions,
      ...searchActions,
      "SET FROZEN WHERE": freeze,
      "SET IMMUTABLE WHERE": freeze,
      "UNSET FROZEN WHERE": thaw,
      "UNSET IMMUTABLE WHERE": thaw,
    },
    { check: checkRetention },
  ),
  "ALTER INTERACTIVE TABLE": alterStatement("INTERACTIVE TABLE", refreshActions(REFRESH_READERS)),
  "DROP DYNAMIC TABLE": dropStatement("DYNAMIC TABLE"),
};
