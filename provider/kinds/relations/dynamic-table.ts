import { fullName, type Kind, type Live, type Properties, type SpecOf, type Wanted } from "../../model/kind";
import { hazard } from "../../model/steps";
import type { Row, World } from "../../model/world";
import { clauses, literalValue } from "../../sql/literals";
import type { Token } from "../../sql/tokens";
import { alterClustering, clusterBy, clusterClause } from "./clustering";
import {
  columnNames,
  listedColumns,
  movedSourcesReason,
  nameList,
  queryProperty,
  readDefinition,
  validateColumnList,
} from "./derived";
import { guardingLifecycle, storageLifecyclePolicy } from "./lifecycle-use";
import { leavingLag, raiseReadersFirst } from "./lag-order";
import { DYNAMIC_TABLES, TABLES } from "../../model/listings";
import { alterPolicies, readPolicies, viewPolicyProperties } from "./policies";
import {
  adopt,
  allowDataLoss,
  comment,
  inSchema,
  rebuildOn,
  transient,
  trigger,
} from "../../model/properties";
import { createRelation, finishInterrupted, rebuildRelation, type RelationParts } from "./rebuild";
import { readSchedulingState, refreshProperties, refreshSteps, refuseInteractiveRefresh } from "./refreshing";
import { DYNAMIC_TABLE, relationOccupant, tableKindOf } from "./relation-types";
import {
  dataRetentionTimeInDays,
  markInheritedRetention,
  retentionHazards,
  validateRetention,
} from "../containers/retention";
import { alterSearchOptimization, readSearchOptimization, searchOptimization } from "./search-optimization";
import { alterSettings, createClauses, liveFromRow, setValue } from "../../model/clauses";
import { lag } from "../../model/sql-values";
import { choice, standardWarehouse } from "../../model/values";

const refreshMode = choice(["AUTO", "FULL", "INCREMENTAL", "ADAPTIVE"]);

const properties = {
  ...inSchema,
  query: queryProperty,
  targetLag: {
    ...lag({ downstream: true }),
    doc: 'How far it may fall behind, such as `"5 minutes"`, or `"downstream"`.',
    required: true,
    keyword: "TARGET_LAG",
    column: "target_lag",
  },
  warehouse: {
    ...standardWarehouse,
    doc: "The standard warehouse that refreshes it.",
    required: true,
    keyword: "WAREHOUSE",
    column: "warehouse",
  },
  ...refreshProperties,
  refreshMode: {
    ...refreshMode,
    doc: "How it is refreshed.",
    keyword: "REFRESH_MODE",
    fresh: "AUTO",
    change: "rebuild",
  },
  initialize: {
    ...choice(["ON_CREATE", "ON_SCHEDULE"]),
    doc: "When it is first filled.",
    keyword: "INITIALIZE",
    change: "creation",
  },
  transient: { ...transient, change: "rebuild" },
  clusterBy,
  dataRetentionTimeInDays,
  comment,
  columns: columnNames,
  ...viewPolicyProperties,
  storageLifecyclePolicy,
  searchOptimization,
  rebuildOn,
  refreshOn: trigger("Any new value refreshes it now."),
  adopt,
  allowDataLoss,
} satisfies Properties;

export type DynamicTableSpec = SpecOf<typeof properties>;

const parts: RelationParts<DynamicTableSpec> = {
  type: DYNAMIC_TABLE,
  async define(spec, governance, world, replacing) {
    const name = fullName(dynamicTable, spec);
    await refuseInteractiveRefresh(spec, world);
    const sql = clauses(
      replacing ? "CREATE OR REPLACE" : "CREATE",
      spec.transient && "TRANSIENT",
      `DYNAMIC TABLE ${name}`,
      await nameList(name, spec, { governance, world, replacing }),
      createClauses(properties, spec, [
        "targetLag",
        "warehouse",
        "initializationWarehouse",
        "refreshMode",
        "initialize",
      ]),
      clusterClause(spec.clusterBy),
      createClauses(properties, spec, ["dataRetentionTimeInDays", "comment"]),
      replacing && "COPY GRANTS",
      governance.policies,
      governance.tags,
      governance.lifecycle,
      `AS ${spec.query}`,
    );
    const step = { sql, session: { schema: spec.schema } };
    if (!replacing) return step;
    const isLeftEmpty = spec.initialize === "ON_SCHEDULE";
    const hazards = [
      hazard("recomputes", `Every row of ${name} is computed again, and the tables that read it reload.`),
      ...(isLeftEmpty ? [hazard("downtime", "It cannot be read until its first scheduled refresh.")] : []),
      ...(await retentionHazards(replacing, world)),
    ];
    return { ...step, hazards };
  },
};

/** `refresh_mode` is what Snowflake chose; what was asked for is elsewhere. */
function readRefreshMode(
  row: Row,
  header: Token[] | undefined,
  declared: string | undefined,
): string | null | undefined {
  if (declared !== undefined && declared !== "AUTO" && row.refresh_mode === declared) return declared;
  const index = header?.findIndex((token) => token.key === "REFRESH_MODE") ?? -1;
  const written = index < 0 ? undefined : header?.[index + 2];
  const asked =
    row.configured_refresh_mode || (written?.type === "string" ? literalValue(written.text) : written?.key);
  return asked ? refreshMode.read?.(asked) : undefined;
}

/** Transience and retention are only in SHOW TABLES, as is the word on whether it is really interactive. */
async function withTableRow(
  live: Live<DynamicTableSpec>,
  spec: DynamicTableSpec,
  world: World,
  wanted: Wanted,
): Promise<typeof live | undefined> {
  if (!wanted("transient") && !wanted("dataRetentionTimeInDays") && !spec.adopt) return live;
  const row = await world.account.find(TABLES, live.name);
  if (!row) return live;
  if (tableKindOf(row) === "interactive table") return undefined;
  if (row.kind !== undefined) setValue(live, "transient", row.kind === "TRANSIENT");
  Object.assign(live.values, liveFromRow({ dataRetentionTimeInDays }, live.name, row).values);
  await markInheritedRetention(live, world, wanted);
  return live;
}

export const dynamicTable: Kind<DynamicTableSpec> = guardingLifecycle<DynamicTableSpec>({
  name: "DynamicTable",
  doc: "A table that Snowflake keeps up to date with a query.",
  objectType: DYNAMIC_TABLE.objectType,
  namespace: "relation",
  properties,
  listings: [DYNAMIC_TABLES],
  validate: (spec) => [...validateRetention(spec), ...validateColumnList(spec.maskingPolicies?.length, spec)],

  async observe(spec, world, wanted) {
    const name = fullName(dynamicTable, spec);
    const row = await world.account.find(DYNAMIC_TABLES, name);
    const live = row && (await withTableRow(liveFromRow(properties, name, row), spec, world, wanted));
    if (!live) return undefined;
    const header = readDefinition(live);
    setValue(live, "refreshMode", readRefreshMode(row, header, spec.refreshMode));
    setValue(live, "columns", header && listedColumns(header));
    await readSchedulingState(live, world, wanted);
    await Promise.all([
      readPolicies(DYNAMIC_TABLE, live, spec, world, wanted),
      readSearchOptimization(live, world, wanted),
    ]);
    return live;
  },

  occupant: relationOccupant,
  create: (spec, world) => createRelation(parts, fullName(dynamicTable, spec), spec, world),
  rebuildReasons: movedSourcesReason,

  rebuild: async (change, whole, world) => [
    ...(await raiseReadersFirst(change, world)),
    ...leavingLag(DYNAMIC_TABLES, change, await rebuildRelation(parts, change, whole, world)),
  ],

  async alter(change, world) {
    const alter = `ALTER DYNAMIC TABLE ${change.name}`;
    await refuseInteractiveRefresh(change.desired, world, change.changed);
    return [
      ...(await finishInterrupted(parts, change, world)),
      ...(await raiseReadersFirst(change, world)),
      ...leavingLag(
        DYNAMIC_TABLES,
        change,
        alterSettings(alter, properties, change, await retentionHazards(change, world)),
      ),
      ...alterClustering(alter, change),
      ...alterPolicies(DYNAMIC_TABLE, change),
      ...alterSearchOptimization(DYNAMIC_TABLE, change),
      ...refreshSteps(DYNAMIC_TABLE, change),
    ];
  },
});
