import { objectId } from "../../model/ids";
import { fullName, idOf, type Kind, type Properties, type SpecOf } from "../../model/kind";
import { type Condition, hazard } from "../../model/steps";
import { attach } from "./attachments";
import { attachedTables, WAREHOUSES } from "../../model/listings";
import { owedTo } from "../../model/notes";
import { adopt } from "../../model/properties";
import { reference } from "../../model/values";

const UNLISTED =
  "This account does not name the tables in SHOW WAREHOUSES, so the attachment cannot be checked.";

const properties = {
  warehouse: {
    ...reference("warehouse", 1, ["InteractiveWarehouse"]),
    doc: "The interactive warehouse that caches it.",
    required: true,
  },
  table: {
    ...reference("relation", 3, ["InteractiveTable", "MaterializedView", "DynamicTable", "Table"]),
    doc: "The table or interactive view to keep warm.",
    required: true,
  },
  adopt,
} satisfies Properties;

export type AttachedTableSpec = SpecOf<typeof properties>;

/** Snowflake is said to skip a name that it cannot find without an error. */
function isListed({ warehouse, table }: AttachedTableSpec): Condition {
  return {
    description: `${table} to be attached`,
    async holds(account) {
      const row = await account.find(WAREHOUSES, warehouse);
      if (row && attachedTables(row)?.includes(table) !== false) return true;
      throw new Error(
        `Snowflake took the statement, but ${warehouse} does not list ${table}. Check that it exists.`,
      );
    },
  };
}

export const attachedTable: Kind<AttachedTableSpec> = {
  name: "AttachedTable",
  doc: "Keeps one table in the cache of an interactive warehouse.",
  objectType: "WAREHOUSE",
  namespace: "attachment",
  properties,
  listings: [WAREHOUSES],
  linkedBy: ["warehouse", "table"],

  // An interactive view is attached only where its base table is.
  comesAfter({ warehouse, table }, program) {
    const view = program.get(objectId("relation", String(table)));
    const bases = view?.kind === "MaterializedView" ? view.sources : [];
    return bases.map((base) => idOf(attachedTable, { warehouse, table: base }));
  },

  async observe(spec, world) {
    const row = await world.account.find(WAREHOUSES, spec.warehouse);
    if (!row) return undefined;
    const live = { name: fullName(attachedTable, spec), row, values: {} };
    const tables = attachedTables(row);
    if (!tables) return { ...live, uncertain: true, warnings: [UNLISTED] };
    if (tables.includes(spec.table)) return live;
    const { warehouses = [] } = await owedTo(spec.table, world);
    return warehouses.includes(spec.warehouse) ? { ...live, uncertain: true } : undefined;
  },

  create: (spec) => [{ ...attach(spec.warehouse, spec.table), confirmedBy: isListed(spec) }],
  alter: () => [],

  drop: ({ warehouse, table }) => [
    {
      sql: `ALTER WAREHOUSE ${warehouse} DROP TABLES (${table})`,
      hazards: [hazard("cold-cache", `${warehouse} no longer keeps ${table} warm.`)],
      touches: [objectId("warehouse", warehouse)],
    },
  ],
};
