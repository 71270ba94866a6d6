import { fullName, type Kind, type Properties, type SpecOf } from "../../model/kind";
import { type Hazard, hazard } from "../../model/steps";
import type { World } from "../../model/world";
import { clauses } from "../../sql/literals";
import {
  columnNames,
  listedColumns,
  movedSourcesReason,
  nameList,
  queryProperty,
  readDefinition,
  validateColumnList,
} from "./derived";
import { VIEWS } from "../../model/listings";
import { alterPolicies, joinPolicy, readPolicies, viewPolicyProperties } from "./policies";
import {
  adopt,
  alterSecure,
  changeTracking,
  comment,
  inSchema,
  rebuildOn,
  secure,
} from "../../model/properties";
import { createRelation, finishInterrupted, rebuildRelation, type RelationParts } from "./rebuild";
import { relationOccupant, VIEW } from "./relation-types";
import { alterSettings, createClauses, liveFromRow, setValue } from "../../model/clauses";
import { isYes, standardWarehouse } from "../../model/values";

const properties = {
  ...inSchema,
  query: { ...queryProperty, doc: "Its SELECT. Unqualified names resolve in its own schema." },
  secure,
  changeTracking,
  comment,
  columns: columnNames,
  ...viewPolicyProperties,
  joinPolicy,
  warehouse: {
    ...standardWarehouse,
    doc: "A standard warehouse for reading its policies, which a rebuild carries over.",
    change: "setting",
  },
  rebuildOn,
  adopt,
} satisfies Properties;

export type ViewSpec = SpecOf<typeof properties>;

function reloads(name: string, world: World): Hazard[] {
  return world.program
    .readersOf(name)
    .filter(({ spec }) => spec.targetLag !== undefined)
    .map((reader) => hazard("recomputes", `${reader.name} reads ${name}, and reloads at its next refresh.`));
}

const parts: RelationParts<ViewSpec> = {
  type: VIEW,
  async define(spec, governance, world, replacing) {
    const name = fullName(view, spec);
    const sql = clauses(
      replacing ? "CREATE OR REPLACE" : "CREATE",
      spec.secure && "SECURE",
      `VIEW ${name}`,
      await nameList(name, spec, { governance, world, replacing }),
      createClauses(properties, spec, ["changeTracking"]),
      replacing && "COPY GRANTS",
      createClauses(properties, spec, ["comment"]),
      governance.policies,
      governance.tags,
      `AS ${spec.query}`,
    );
    return { sql, session: { schema: spec.schema }, hazards: replacing && reloads(name, world) };
  },
};

export const view: Kind<ViewSpec> = {
  name: "View",
  doc: "A view. A new query replaces it in one statement, which keeps its grants and policies.",
  objectType: VIEW.objectType,
  namespace: "relation",
  properties,
  listings: [VIEWS],
  validate: (spec) => validateColumnList(spec.maskingPolicies?.length, spec),

  async observe(spec, world, wanted) {
    const name = fullName(view, spec);
    const row = await world.account.find(VIEWS, name);
    if (!row || isYes(row.is_materialized)) return undefined;
    const live = liveFromRow<ViewSpec>(properties, name, row);
    const header = readDefinition(live);
    setValue(live, "columns", header && listedColumns(header));
    await readPolicies(VIEW, live, spec, world, wanted);
    return live;
  },

  occupant: relationOccupant,
  create: (spec, world) => createRelation(parts, fullName(view, spec), spec, world),
  rebuildReasons: movedSourcesReason,
  rebuild: (change, whole, world) => rebuildRelation(parts, change, whole, world),

  async alter(change, world) {
    const alter = `ALTER VIEW ${change.name}`;
    return [
      ...(await finishInterrupted(parts, change, world)),
      ...alterSettings(alter, properties, change),
      ...alterSecure(alter, change),
      ...alterPolicies(VIEW, change),
    ];
  },
};
