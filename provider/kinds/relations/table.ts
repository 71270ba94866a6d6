import { fullName, type Kind, type Properties, type SpecOf } from "../../model/kind";
import { clauses, inBrackets } from "../../sql/literals";
import { alterClustering, clusterBy, clusterClause } from "./clustering";
import {
  alterColumns,
  breaksViews,
  columnDefinition,
  columnGovernance,
  columnRebuildReasons,
  columns,
  diffColumns,
  dropColumns,
  refuseEmptyRequiredColumn,
  validateColumns,
} from "./columns";
import { guardingLifecycle, storageLifecyclePolicy } from "./lifecycle-use";
import { COLUMNS, TABLES } from "../../model/listings";
import { liveColumns } from "./live-columns";
import { alterPolicies, joinPolicy, readPolicies, viewPolicyProperties } from "./policies";
import {
  adopt,
  allowDataLoss,
  changeTracking,
  comment,
  inSchema,
  rebuildOn,
  transient,
} from "../../model/properties";
import { createRelation, finishInterrupted, rebuildRelation, type RelationParts } from "./rebuild";
import { relationOccupant, TABLE, tableKindOf } from "./relation-types";
import {
  dataRetentionTimeInDays,
  markInheritedRetention,
  retentionHazards,
  validateRetention,
} from "../containers/retention";
import { guardRows } from "./row-guard";
import { alterSearchOptimization, readSearchOptimization, searchOptimization } from "./search-optimization";
import { alterSettings, createClauses, liveFromRow, setValue } from "../../model/clauses";
import { isYes, standardWarehouse } from "../../model/values";
import { renameWithViews, restoringViews, viewsOnTop } from "./views-on-top";

const properties = {
  ...inSchema,
  columns,
  clusterBy,
  transient: { ...transient, change: "rebuild" },
  dataRetentionTimeInDays,
  changeTracking,
  comment,
  ...viewPolicyProperties,
  joinPolicy,
  storageLifecyclePolicy,
  searchOptimization,
  warehouse: {
    ...standardWarehouse,
    doc: "A standard warehouse for reading its policies and rebuilding the views on it.",
    change: "setting",
  },
  rebuildOn,
  adopt,
  allowDataLoss,
} satisfies Properties;

export type TableSpec = SpecOf<typeof properties>;

const parts: RelationParts<TableSpec> = {
  type: TABLE,
  viewsOnTop,
  async define(spec, governance, world, replacing) {
    const definitions = spec.columns.map((column) =>
      columnDefinition(column, columnGovernance(column, governance)),
    );
    const sql = clauses(
      replacing ? "CREATE OR REPLACE" : "CREATE",
      spec.transient && "TRANSIENT",
      `TABLE ${fullName(table, spec)} ${inBrackets(definitions)}`,
      clusterClause(spec.clusterBy),
      createClauses(properties, spec, ["dataRetentionTimeInDays", "changeTracking"]),
      replacing && "COPY GRANTS",
      createClauses(properties, spec, ["comment"]),
      governance.policies,
      governance.lifecycle,
      governance.tags,
    );
    if (!replacing) return { sql };
    const { hazards, lastLook } = guardRows("Rebuilding", TABLES, replacing.name, replacing.live);
    return { sql, lastLook, hazards: [...hazards, ...(await retentionHazards(replacing, world))] };
  },
};

export const table: Kind<TableSpec> = guardingLifecycle<TableSpec>({
  name: "Table",
  doc: "A standard table.",
  objectType: TABLE.objectType,
  namespace: "relation",
  properties,
  listings: [TABLES, COLUMNS],
  holdsData: () => true,
  isLeftOutOfClone: (row) => isYes(row.is_external),
  validate: (spec) => [...validateColumns(spec.columns), ...validateRetention(spec)],

  async observe(spec, world, wanted) {
    const name = fullName(table, spec);
    const [row, found] = await Promise.all([
      world.account.find(TABLES, name),
      wanted("columns") ? liveColumns(name, world) : [],
    ]);
    if (!row || tableKindOf(row) !== "table") return undefined;
    const live = liveFromRow<TableSpec>(properties, name, row);
    if (row.kind !== undefined) setValue(live, "transient", row.kind === "TRANSIENT");
    if (found.length > 0) live.values.columns = found;
    await Promise.all([
      markInheritedRetention(live, world, wanted),
      readPolicies(TABLE, live, spec, world, wanted),
      readSearchOptimization(live, world, wanted),
    ]);
    return live;
  },

  occupant: relationOccupant,
  create: (spec, world) => createRelation(parts, fullName(table, spec), spec, world),
  rebuildReasons: (change) => columnRebuildReasons(diffColumns(change)),
  rename: (change, world) => renameWithViews(TABLE, change, world),
  rebuild: (change, whole, world) => rebuildRelation(parts, change, whole, world),

  async alter(change, world) {
    const alter = `ALTER TABLE ${change.name}`;
    const diff = diffColumns(change);
    refuseEmptyRequiredColumn(change, diff);
    // Drops come last: a clustering key or a policy may still name the column, and a failure before loses nothing.
    const reshaping = [
      ...alterColumns(alter, diff),
      ...alterClustering(alter, change),
      ...alterPolicies(TABLE, change),
      ...alterSearchOptimization(TABLE, change),
      ...dropColumns(alter, change.name, diff),
    ];
    const views = breaksViews(diff) ? await viewsOnTop.find(change.live.name, world) : [];
    return [
      ...(await finishInterrupted(parts, change, world)),
      ...(await restoringViews(TABLE, change, views, reshaping, world)),
      ...alterSettings(alter, properties, change, await retentionHazards(change, world)),
    ];
  },

  drop: (_spec, live) => [
    { sql: `DROP TABLE IF EXISTS ${live.name}`, ...guardRows("Dropping", TABLES, live.name, live) },
  ],
});
