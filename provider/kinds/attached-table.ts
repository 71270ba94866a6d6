import { objectId } from "../plan/ids";
import { fullName, type Kind, type Properties, type SpecOf } from "../plan/kind";
import { type Condition, hazard } from "../plan/steps";
import { attach, attachedTables } from "./shared/attachments";
import { WAREHOUSES } from "./shared/listings";
import { adopt } from "./shared/properties";
import { reference } from "./shared/values";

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

  async observe(spec, world) {
    const row = await world.account.find(WAREHOUSES, spec.warehouse);
    const tables = row && attachedTables(row);
    if (!row || tables?.includes(spec.table) === false) return undefined;
    const live = { name: fullName(attachedTable, spec), row, values: {} };
    const warnings = [
      "This account does not name the tables in SHOW WAREHOUSES, so the attachment cannot be checked.",
    ];
    return tables ? live : { ...live, uncertain: true, warnings };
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
