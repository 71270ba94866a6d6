import { leavingLag } from "./lag-order";
import { z } from "zod";
import {
  type Change,
  fullName,
  type Kind,
  type Live,
  type Properties,
  type SpecOf,
  type Value,
} from "../../model/kind";
import { conflictIf } from "../../model/problems";
import { hazard, type Step } from "../../model/steps";
import type { World } from "../../model/world";
import { parseDataType, sameDataType } from "../../sql/data-types";
import { clauses } from "../../sql/literals";
import { resolvedKey } from "../../sql/queries";
import { clusterClause } from "./clustering";
import { computeWarehouse } from "../warehouses/compute";
import {
  columnList,
  movedSourcesReason,
  namesInQuery,
  outputColumns,
  queryProperty,
  readDefinition,
} from "./derived";
import type { Governance } from "./governance";
import { guardingLifecycle, storageLifecyclePolicy } from "./lifecycle-use";
import { INTERACTIVE_TABLES } from "../../model/listings";
import { liveColumns } from "./live-columns";
import { alterPolicies, joinPolicy, readPolicies, viewPolicyProperties } from "./policies";
import { adopt, allowDataLoss, comment, inSchema, rebuildOn, trigger } from "../../model/properties";
import {
  commentSteps,
  createRelation,
  finishInterrupted,
  rebuildRelation,
  type RelationParts,
} from "./rebuild";
import { readSchedulingState, refreshProperties, refreshSteps, refuseInteractiveRefresh } from "./refreshing";
import { INTERACTIVE_TABLE, relationOccupant } from "./relation-types";
import { guardRows } from "./row-guard";
import { alterSearchOptimization, readSearchOptimization, searchOptimization } from "./search-optimization";
import { alterSettings, createClauses, except, liveFromRow } from "../../model/clauses";
import { clusteringKey, lag } from "../../model/sql-values";
import { identifier, isYes, listOf, parsedText, standardWarehouse } from "../../model/values";
import { renameWithViews, viewsOnTop } from "./views-on-top";

const typedColumns: Value<{ name: string; type: string }[]> = {
  schema: listOf(
    z.strictObject({
      name: identifier.schema.describe("The column's name."),
      type: parsedText(parseDataType).describe("Such as `NUMBER(12,2)`."),
    }),
    1,
  ),
  equal: (live, declared) =>
    live.length === declared.length &&
    live.every(
      ({ name, type }, index) => name === declared[index]?.name && sameDataType(type, declared[index].type),
    ),
  mapNames: (columns, map) => columns.map((column) => ({ ...column, name: map("identifier", column.name) })),
};

const properties = {
  ...inSchema,
  query: { ...queryProperty, required: false, unreadable: "for a static table" },
  clusterBy: {
    ...clusteringKey(1),
    doc: "The clustering key: the columns that its queries filter on.",
    required: true,
    column: "cluster_by",
    change: "rebuild",
  },
  targetLag: {
    ...lag({ downstream: false }),
    doc: "How far it may fall behind. Left out, the table is static. Adding or removing it rebuilds the table.",
    keyword: "TARGET_LAG",
    column: "target_lag",
    absentIsUnset: true,
  },
  warehouse: {
    ...standardWarehouse,
    doc: "The standard warehouse that loads and refreshes it. Required with a lag.",
    keyword: "WAREHOUSE",
    column: "refresh_warehouse",
    unreadable: "for a static table",
  },
  ...refreshProperties,
  initializationWarehouse: {
    ...refreshProperties.initializationWarehouse,
    unreadable: "when it was unset by hand",
  },
  comment,
  columns: {
    ...typedColumns,
    doc: "Names and types for the query's columns, in order. Without a query, they make an empty table to stream into.",
    change: "rebuild",
  },
  ...viewPolicyProperties,
  joinPolicy,
  storageLifecyclePolicy,
  searchOptimization,
  rebuildOn,
  refreshOn: trigger(
    "Any new value reloads a static table with INSERT OVERWRITE, and refreshes any other now.",
  ),
  adopt,
  allowDataLoss,
} satisfies Properties;

export type InteractiveTableSpec = SpecOf<typeof properties>;

const REFRESH_KEYS = ["targetLag", "warehouse", "initializationWarehouse"];

function isStatic(live: Live<InteractiveTableSpec>, previous: InteractiveTableSpec | undefined): boolean {
  return !("targetLag" in live.values ? live.values.targetLag : previous?.targetLag);
}

async function loadSession(spec: InteractiveTableSpec, world: World): Promise<Step["session"]> {
  const purpose = `Loading ${fullName(interactiveTable, spec)}`;
  return { warehouse: await computeWarehouse(world, spec.warehouse, purpose), schema: spec.schema };
}

async function typedList(
  spec: InteractiveTableSpec,
  governance: Governance,
  world: World,
  replacing?: Change<InteractiveTableSpec>,
): Promise<string> {
  const declared = (replacing?.desired ?? spec).columns;
  if (!declared && governance.columns.size === 0) return "";
  const columns = declared ?? (await outputColumns(spec, world, replacing));
  return columnList(
    fullName(interactiveTable, spec),
    columns?.every(({ type }) => type) ? columns : undefined,
    governance,
  );
}

function replacementHazards({
  name,
  live,
  previous,
}: Change<InteractiveTableSpec>): Pick<Step, "hazards" | "lastLook"> {
  const guard = isStatic(live, previous)
    ? guardRows("Rebuilding", INTERACTIVE_TABLES, name, live)
    : undefined;
  return {
    ...guard,
    hazards: [hazard("recomputes", `Every row of ${name} is loaded again.`), ...(guard?.hazards ?? [])],
  };
}

const parts: RelationParts<InteractiveTableSpec> = {
  type: INTERACTIVE_TABLE,
  viewsOnTop,
  async define(spec, governance, world, replacing) {
    await refuseInteractiveRefresh(spec, world);
    const sql = clauses(
      replacing ? "CREATE OR REPLACE" : "CREATE",
      `INTERACTIVE TABLE ${fullName(interactiveTable, spec)}`,
      await typedList(spec, governance, world, replacing),
      clusterClause(spec.clusterBy),
      createClauses(properties, spec, spec.targetLag ? [...REFRESH_KEYS, "comment"] : ["comment"]),
      governance.tags,
      governance.policies,
      governance.lifecycle,
      spec.query && `AS ${spec.query}`,
    );
    return {
      sql,
      session: await loadSession(spec, world),
      ...(replacing && replacementHazards(replacing)),
    };
  },
};

async function reload({ name, desired }: Change<InteractiveTableSpec>, world: World): Promise<Step> {
  const hazards = [hazard("recomputes", `The rows of ${name} are replaced by what its query gives now.`)];
  return {
    sql: `INSERT OVERWRITE INTO ${name} ${desired.query}`,
    session: await loadSession(desired, world),
    hazards,
  };
}

export const interactiveTable: Kind<InteractiveTableSpec> = guardingLifecycle<InteractiveTableSpec>({
  name: "InteractiveTable",
  doc: "A table laid out for interactive warehouses: static, or refreshed within a lag.",
  objectType: INTERACTIVE_TABLE.objectType,
  namespace: "relation",
  properties,
  listings: [INTERACTIVE_TABLES],
  holdsData: (spec) => spec.targetLag === undefined,
  isLeftOutOfClone: (row, listing) => listing === INTERACTIVE_TABLES || isYes(row.is_interactive),

  validate: (spec) => [
    ...conflictIf(
      !spec.query && (!spec.columns || spec.targetLag || spec.refreshOn),
      "query",
      "It is required, except for a static table with columns that is streamed into.",
    ),
    ...conflictIf(
      spec.targetLag && !spec.warehouse,
      "warehouse",
      "A table with a targetLag needs a standard warehouse to refresh it.",
    ),
    ...conflictIf(
      !spec.targetLag && spec.initializationWarehouse,
      "initializationWarehouse",
      "A static table has none. Remove it, or add a targetLag.",
    ),
    ...conflictIf(
      !spec.targetLag && spec.suspended,
      "suspended",
      "A static table has no refreshes. Remove it, or add a targetLag.",
    ),
    ...conflictIf(
      spec.maskingPolicies?.length && !spec.columns,
      "columns",
      "Snowflake needs names and types to mask a column at creation. Give columns.",
    ),
  ],

  async observe(spec, world, wanted) {
    const name = fullName(interactiveTable, spec);
    const row = await world.account.find(INTERACTIVE_TABLES, name);
    if (!row) return undefined;
    const live = liveFromRow<InteractiveTableSpec>(properties, name, row);
    if (isStatic(live, spec)) delete live.values.warehouse;
    else readDefinition(live);
    // The docs say that it reads as empty once the first load is over.
    if (!live.values.initializationWarehouse) delete live.values.initializationWarehouse;
    await readSchedulingState(live, world, wanted);
    if (wanted("columns"))
      live.values.columns = (await liveColumns(name, world)).map(({ name: column, type }) => ({
        name: column,
        type,
      }));
    await Promise.all([
      readPolicies(INTERACTIVE_TABLE, live, spec, world, wanted),
      readSearchOptimization(live, world, wanted),
    ]);
    return live;
  },

  occupant: relationOccupant,
  create: (spec, world) => createRelation(parts, fullName(interactiveTable, spec), spec, world),

  dismiss({ previous, desired, live }, world) {
    // A list that is taken out changes nothing, unless it gave the query's columns other names.
    const liveNames = live.values.columns?.map(({ name }) => name).join();
    const keepsNames = (namesInQuery(desired.query ?? "")?.join() ?? liveNames) === liveNames;
    const unlisted = !desired.columns && keepsNames ? ["columns"] : [];
    if (!isStatic(live, previous) || desired.targetLag) return unlisted;
    const follow = (name: string): string => world.renamed("relation", name);
    const readsTheSame =
      previous?.query &&
      desired.query &&
      resolvedKey(previous.query, previous.schema, follow) === resolvedKey(desired.query, desired.schema);
    return [...unlisted, "warehouse", "suspended", ...(readsTheSame ? ["query"] : [])];
  },

  rebuildReasons(change) {
    const wasStatic = isStatic(change.live, change.previous);
    if (wasStatic !== !change.desired.targetLag)
      return [`it becomes ${wasStatic ? "auto-refresh" : "static"}`];
    return wasStatic ? [] : movedSourcesReason(change);
  },

  rename: (change, world) => renameWithViews(INTERACTIVE_TABLE, change, world),

  async rebuild(change, whole, world) {
    const spec = { ...whole, query: change.desired.query, ...(!whole.targetLag && { suspended: false }) };
    return leavingLag(INTERACTIVE_TABLES, change, await rebuildRelation(parts, change, spec, world));
  },

  async alter(change, world) {
    const { name, desired, changed } = change;
    await refuseInteractiveRefresh(desired, world, changed);
    return [
      ...(await finishInterrupted(parts, change, world)),
      ...leavingLag(
        INTERACTIVE_TABLES,
        change,
        alterSettings(`ALTER INTERACTIVE TABLE ${name}`, properties, {
          desired,
          changed: except(changed, "comment"),
        }),
      ),
      ...(changed.has("comment") ? commentSteps(INTERACTIVE_TABLE, name, desired.comment) : []),
      ...alterPolicies(INTERACTIVE_TABLE, change),
      ...alterSearchOptimization(INTERACTIVE_TABLE, change),
      ...(desired.targetLag
        ? refreshSteps(INTERACTIVE_TABLE, change)
        : changed.has("refreshOn")
          ? [await reload(change, world)]
          : []),
    ];
  },

  drop(spec, live) {
    const guard = isStatic(live, spec) && guardRows("Dropping", INTERACTIVE_TABLES, live.name, live);
    return [{ sql: `DROP TABLE IF EXISTS ${live.name}`, ...guard }];
  },
});
