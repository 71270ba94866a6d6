import { objectId } from "../../model/ids";
import { hazard, type Step } from "../../model/steps";
import type { World } from "../../model/world";
import { quoteName } from "../../sql/identifiers";
import { attachedTables, WAREHOUSES } from "../../model/listings";

export function attach(warehouse: string, table: string): Step {
  return {
    sql: `ALTER WAREHOUSE ${warehouse} ADD TABLES (${table})`,
    hazards: [hazard("cold-cache", `Queries on ${table} are slow until ${warehouse} has warmed it.`)],
    touches: [objectId("warehouse", warehouse)],
  };
}

/** Where the listing does not name the tables, the program's own attachments are all that is known. */
export async function warehousesServing(table: string, declaredAs: string, world: World): Promise<string[]> {
  const rows = await world.account.list(WAREHOUSES, "");
  return rows.flatMap((row) => {
    const warehouse = quoteName(String(row.name));
    const isDeclared =
      world.program.get(objectId("attachment", `${warehouse} / ${declaredAs}`)) !== undefined;
    return row.type === "INTERACTIVE" && (attachedTables(row)?.includes(table) ?? isDeclared)
      ? [warehouse]
      : [];
  });
}
