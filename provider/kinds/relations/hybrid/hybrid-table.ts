import { contentsOf, objectId } from "../../../model/ids";
import {
  type Change,
  fullName,
  type Kind,
  type Live,
  type Properties,
  renameStep,
  type SpecOf,
  type Wanted,
} from "../../../model/kind";
import { Refusal } from "../../../model/problems";
import type { Hazard, Step } from "../../../model/steps";
import type { World } from "../../../model/world";
import { parentName } from "../../../sql/identifiers";
import { clauses, inBrackets } from "../../../sql/literals";
import { addKey, awaitKey, describeBuild, dropKey, hasFailed, isBuilding } from "./builds";
import {
  afterRenames,
  diffHybridColumns,
  hybridColumnDefinition,
  hybridColumns,
  hybridRebuildReasons,
  liveHybridColumns,
} from "./columns";
import {
  canDropLast,
  diffChecks,
  diffKeys,
  type Entry,
  followed,
  isManaged,
  refuseIndexedDrop,
  renameConstraint,
} from "./key-changes";
import { columnsOf, type Key, KEY_PROPERTIES, keyClauses, keyProperties } from "./keys";
import { INDEXES, indexRow, liveKeys, withoutForeignKey } from "./live-keys";
import { detachReferrers, releaseUniqueKeys, restoreReferrers } from "./referrers";
import { validateHybridTable } from "./validation";
import { alterColumns, columnGovernance, dropColumns, refuseEmptyRequiredColumn } from "../columns";
import { computeWarehouse, existingWarehouse } from "../../warehouses/compute";
import { COLUMNS, SCHEMAS, TABLES } from "../../../model/listings";
import { alterPolicies, readPolicies, sameList, viewPolicyProperties } from "../policies";
import { adopt, allowDataLoss, comment, inSchema, rebuildOn } from "../../../model/properties";
import { createRelation, finishInterrupted, rebuildRelation, type RelationParts } from "../rebuild";
import { HYBRID_TABLE, relationOccupant, tableKindOf } from "../relation-types";
import {
  dataRetentionTimeInDays,
  markInheritedRetention,
  retentionHazards,
} from "../../containers/retention";
import { guardRows, losingRows, type Verb } from "../row-guard";
import { alterSettings, createClauses, liveFromRow } from "../../../model/clauses";
import { isYes, standardWarehouse } from "../../../model/values";

const properties = {
  ...inSchema,
  columns: hybridColumns,
  ...keyProperties,
  warehouse: {
    ...standardWarehouse,
    doc: "The standard warehouse that creates it and builds its indexes; by default the connection's.",
    change: "setting",
  },
  dataRetentionTimeInDays,
  comment,
  ...viewPolicyProperties,
  rebuildOn,
  adopt,
  allowDataLoss,
} satisfies Properties;

export type HybridTableSpec = SpecOf<typeof properties>;

function databaseOf(table: string): string {
  return parentName(parentName(table));
}

/** The listed count lags behind writes, and there is no UNDROP, so "empty" is confirmed by counting. */
function guardHybridRows(
  verb: Verb,
  name: string,
  live: Live<HybridTableSpec>,
  own: string | undefined,
): ReturnType<typeof guardRows> {
  const lastLook = async (world: World): Promise<Hazard[]> => {
    const warehouse = await existingWarehouse(world, [own], `Counting the rows of ${name}`);
    const count = (table: string): string => `SELECT COUNT(*) AS TOTAL FROM ${table}`;
    const [row] = await world.account.ask(objectId("relation", name), count, { warehouse });
    return losingRows(verb, name, { rows: row?.TOTAL });
  };
  return { ...guardRows(verb, TABLES, name, live), lastLook };
}

/** The rules see only the schemas that the program declares. */
async function refuseTransient(schema: string, world: World): Promise<void> {
  if (world.program.get(objectId("schema", schema))) return;
  if (!/TRANSIENT/.test(String((await world.account.find(SCHEMAS, schema))?.options))) return;
  const message = `${schema} is transient, and cannot hold a hybrid table. Use a permanent schema.`;
  throw new Refusal({ code: "invalid-combination", property: "schema", message });
}

const parts: RelationParts<HybridTableSpec> = {
  type: HYBRID_TABLE,
  restoreOthers: restoreReferrers,
  async define(spec, governance, world, replacing) {
    const name = fullName(hybridTable, spec);
    await refuseTransient(spec.schema, world);
    const columns = spec.columns.map((column) =>
      hybridColumnDefinition(column, columnGovernance(column, governance)),
    );
    const sql = clauses(
      replacing ? "CREATE OR REPLACE" : "CREATE",
      `HYBRID TABLE ${name} ${inBrackets([...columns, ...keyClauses(spec)])}`,
      createClauses(properties, spec),
      governance.policies,
      governance.tags,
    );
    const session = { warehouse: await computeWarehouse(world, spec.warehouse, `Creating ${name}`) };
    if (!replacing) return { sql, session };
    const { hazards, lastLook } = guardHybridRows("Rebuilding", name, replacing.live, spec.warehouse);
    return { sql, session, lastLook, hazards: [...hazards, ...(await retentionHazards(replacing, world))] };
  },
};

async function readUnfinishedBuilds(
  live: Live<HybridTableSpec>,
  world: World,
  wanted: Wanted,
): Promise<void> {
  const rows = await world.account.findAll(INDEXES, live.name);
  const faults = KEY_PROPERTIES.filter(wanted).flatMap((property) =>
    (live.values[property] ?? []).flatMap((key) => {
      const row = indexRow(rows, property, key, live.values.indexes ?? []);
      return row && (hasFailed(row) || isBuilding(row)) ? [describeBuild(property, key, row)] : [];
    }),
  );
  if (faults.length > 0) live.fault = [...(live.fault ? [live.fault] : []), ...faults].join("; ");
}

/** Keys that were made by hand go into the new table, as far as it has their columns. */
function withKeysByHand(
  change: Change<HybridTableSpec>,
  whole: HybridTableSpec,
  world: World,
): HybridTableSpec {
  const fits = (key: Key): boolean =>
    columnsOf(key).every((name) => whole.columns.some((column) => column.name === name));
  const byHand = KEY_PROPERTIES.filter((property) => !isManaged(change, property)).map((property) => [
    property,
    whole[property]?.map((key) => followed(key, change, world)).filter(fits),
  ]);
  return { ...whole, ...(Object.fromEntries(byHand) as Partial<HybridTableSpec>) };
}

async function buildSteps(
  { name, desired }: Change<HybridTableSpec>,
  added: Entry[],
  world: World,
): Promise<Step[]> {
  if (added.length === 0) return [];
  const warehouse = await computeWarehouse(world, desired.warehouse, `Building an index of ${name}`);
  // A failed build leaves its key in force, so the state must say that the key is ours.
  return added.map(([property, key]) => ({
    ...addKey(name, property, key, warehouse),
    achieves: "definition",
  }));
}

export const hybridTable: Kind<HybridTableSpec> = {
  name: "HybridTable",
  doc: "A row-oriented table with enforced keys, for single-row reads and writes. A failed index build is drift, and is built again.",
  objectType: HYBRID_TABLE.objectType,
  namespace: "relation",
  properties,
  listings: [TABLES, COLUMNS],
  holdsData: () => true,
  isLeftOutOfClone: (row, _listing, container) => container === "schema" && isYes(row.is_hybrid),
  validate: validateHybridTable,

  async observe(spec, world, wanted) {
    const name = fullName(hybridTable, spec);
    const row = await world.account.find(TABLES, name);
    if (!row || tableKindOf(row) !== "hybrid table") return undefined;
    const live = liveFromRow<HybridTableSpec>(properties, name, row);
    if (wanted("columns")) {
      const keys = await liveKeys(name, spec.indexes, world.account);
      Object.assign(live.values, keys, {
        columns: await liveHybridColumns(name, spec, keys.primaryKey, world),
      });
      await readUnfinishedBuilds(live, world, wanted);
    }
    await Promise.all([
      markInheritedRetention(live, world, wanted),
      readPolicies(HYBRID_TABLE, live, spec, world, wanted),
    ]);
    return live;
  },

  occupant: relationOccupant,
  create: (spec, world) => createRelation(parts, fullName(hybridTable, spec), spec, world),

  dismiss: ({ live, desired }) =>
    sameList(afterRenames(live.values.primaryKey ?? [], desired.columns), desired.primaryKey)
      ? ["primaryKey"]
      : [],

  rebuildReasons: (change) => [
    ...hybridRebuildReasons(diffHybridColumns(change)),
    ...diffChecks(change).added.map(
      ({ name }) => `the check ${name} can be defined only when the table is created`,
    ),
  ],

  async rename({ name, desired, renamedFrom = "" }, world) {
    if (databaseOf(renamedFrom) !== databaseOf(name)) {
      const message = `A hybrid table cannot move to another database. Declare a second one there, and copy the rows.`;
      throw new Refusal({ code: "cannot-change", property: "schema", message });
    }
    await refuseTransient(desired.schema, world);
    // The foreign keys of other tables follow it.
    return [{ ...renameStep(hybridTable, renamedFrom, name), touches: [contentsOf(databaseOf(name))] }];
  },

  async rebuild(change, declared, world) {
    const whole = withKeysByHand(change, declared, world);
    const { steps, referrers } = await detachReferrers(change, whole, world);
    return [...steps, ...(await rebuildRelation(parts, change, whole, world, { referrers }))];
  },

  async alter(change, world) {
    const { name } = change;
    const alter = `ALTER TABLE ${name}`;
    const [columns, keys] = [diffHybridColumns(change), await diffKeys(change, world)];
    refuseEmptyRequiredColumn(change, columns);
    refuseIndexedDrop(change, columns);
    const uniqueKeys = keys.removed.flatMap(([property, key]) => (property === "unique" ? [key] : []));
    const drops = [
      ...(await releaseUniqueKeys(uniqueKeys, change, world)),
      ...keys.removed.map(([property, key]) => ({
        ...dropKey(name, property, key),
        effects: property === "foreignKeys" ? withoutForeignKey(name, key) : [],
      })),
    ];
    const dropsLast = canDropLast(keys, change);
    return [
      ...(await finishInterrupted(parts, change, world)),
      ...(dropsLast ? [] : drops),
      ...diffChecks(change).steps,
      ...keys.renamed.map(({ from, to }) => renameConstraint(name, from.name, to.name)),
      ...alterColumns(alter, columns),
      ...alterPolicies(HYBRID_TABLE, change),
      ...dropColumns(alter, name, columns),
      ...alterSettings(alter, properties, change, await retentionHazards(change, world)),
      ...keys.building.map((entry) => awaitKey(name, ...entry)),
      ...(await buildSteps(change, keys.added, world)),
      ...(dropsLast ? drops : []),
    ];
  },

  drop: (spec, live) => [
    {
      sql: `DROP TABLE IF EXISTS ${live.name}`,
      ...guardHybridRows("Dropping", live.name, live, spec.warehouse),
    },
  ],
};
