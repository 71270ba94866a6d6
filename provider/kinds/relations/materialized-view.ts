import { fullName, type Kind, type Live, type Properties, type SpecOf } from "../../model/kind";
import { hazard } from "../../model/steps";
import { clauses } from "../../sql/literals";
import { followClonedBase } from "../containers/cloning";
import { alterClustering, clusterBy, clusterClause } from "./clustering";
import { computeWarehouse } from "../warehouses/compute";
import {
  columnNames,
  listedColumns,
  movedSourcesReason,
  nameList,
  queryProperty,
  readDefinition,
  validateColumnList,
} from "./derived";
import { MATERIALIZED_VIEWS } from "../../model/listings";
import { alterPolicies, readPolicies, viewPolicyProperties } from "./policies";
import { adopt, alterSecure, comment, inSchema, rebuildOn, secure } from "../../model/properties";
import {
  createRelation,
  finishInterrupted,
  rebuildRelation,
  type RelationParts,
  switchRefreshes,
} from "./rebuild";
import { MATERIALIZED_VIEW, relationOccupant } from "./relation-types";
import { alterSettings, createClauses, liveFromRow, setValue } from "../../model/clauses";
import { flag, isYes, standardWarehouse } from "../../model/values";

const INVALID = "Snowflake marked it invalid";

const properties = {
  ...inSchema,
  query: queryProperty,
  interactive: {
    ...flag,
    doc: "Required on an interactive table, and allowed only there.",
    fresh: false,
    absentIsUnset: true,
    change: "rebuild",
  },
  warehouse: {
    ...standardWarehouse,
    doc: "The standard warehouse that builds it; by default the connection's. Its upkeep is serverless.",
    change: "setting",
  },
  secure,
  clusterBy,
  suspended: {
    ...flag,
    doc: "Stop its upkeep. It cannot be queried meanwhile.",
    fresh: false,
    setAfterCreate: true,
  },
  comment,
  columns: columnNames,
  ...viewPolicyProperties,
  rebuildOn,
  adopt,
} satisfies Properties;

export type MaterializedViewSpec = SpecOf<typeof properties>;

export function isInvalid({ fault }: Live<MaterializedViewSpec>): boolean {
  return fault?.startsWith(INVALID) ?? false;
}

export const materializedViewParts: RelationParts<MaterializedViewSpec> = {
  type: MATERIALIZED_VIEW,
  async define(spec, governance, world, replacing) {
    const name = fullName(materializedView, spec);
    const sql = clauses(
      replacing ? "CREATE OR REPLACE" : "CREATE",
      spec.secure && "SECURE",
      spec.interactive && "INTERACTIVE",
      `MATERIALIZED VIEW ${name}`,
      replacing && "COPY GRANTS",
      await nameList(name, spec, { governance, world, replacing, required: Boolean(spec.clusterBy?.length) }),
      createClauses(properties, spec),
      governance.policies,
      clusterClause(spec.clusterBy),
      governance.tags,
      `AS ${spec.query}`,
    );
    const session = {
      warehouse: await computeWarehouse(world, spec.warehouse, `Building ${name}`),
      schema: spec.schema,
    };
    return {
      sql,
      session,
      hazards: replacing && [hazard("recomputes", `Every row of ${name} is computed again.`)],
    };
  },
};

export const materializedView: Kind<MaterializedViewSpec> = {
  name: "MaterializedView",
  doc: "A materialized view, standard or interactive. One that Snowflake marked invalid is drift, and is rebuilt.",
  objectType: MATERIALIZED_VIEW.objectType,
  namespace: "relation",
  properties,
  listings: [MATERIALIZED_VIEWS],
  isLeftOutOfClone: (row) => /^[^(']*\bINTERACTIVE\s+MATERIALIZED\b/i.test(String(row.text)),
  validate: (spec) => validateColumnList(spec.clusterBy?.length || spec.maskingPolicies?.length, spec),

  async observe(spec, world, wanted) {
    const name = fullName(materializedView, spec);
    const row = await world.account.find(MATERIALIZED_VIEWS, name);
    if (!row) return undefined;
    const live = liveFromRow<MaterializedViewSpec>(properties, name, row);
    const header = readDefinition(live);
    const keys = header?.map((token) => token.key);
    setValue(live, "interactive", keys?.slice(0, keys.indexOf("MATERIALIZED")).includes("INTERACTIVE"));
    setValue(live, "columns", header && listedColumns(header));
    // A suspended view also reads as invalid; only the reason tells the two apart.
    const isSuspended = isYes(row.invalid) && /\bmanually\b/i.test(String(row.invalid_reason));
    if (row.invalid !== undefined) setValue(live, "suspended", isSuspended);
    if (isYes(row.invalid) && !isSuspended)
      live.fault = clauses(`${INVALID}.`, String(row.invalid_reason ?? ""));
    followClonedBase(live, spec);
    await readPolicies(MATERIALIZED_VIEW, live, spec, world, wanted);
    return live;
  },

  occupant: relationOccupant,
  create: (spec, world) =>
    createRelation(materializedViewParts, fullName(materializedView, spec), spec, world),
  rebuildReasons: (change) => [...(isInvalid(change.live) ? [INVALID] : []), ...movedSourcesReason(change)],
  rebuild: (change, whole, world) => rebuildRelation(materializedViewParts, change, whole, world),

  async alter(change, world) {
    const { name, desired, changed } = change;
    const alter = `ALTER MATERIALIZED VIEW ${name}`;
    const hazards = desired.suspended
      ? [hazard("downtime", `${name} cannot be queried while suspended.`)]
      : [];
    return [
      ...(await finishInterrupted(materializedViewParts, change, world)),
      ...alterSettings(alter, properties, change),
      ...alterSecure(alter, change),
      ...alterClustering(alter, change),
      ...alterPolicies(MATERIALIZED_VIEW, change),
      ...(changed.has("suspended")
        ? [{ ...switchRefreshes(MATERIALIZED_VIEW, name, desired.suspended), hazards }]
        : []),
    ];
  },
};
