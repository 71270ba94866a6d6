import { objectId } from "../../model/ids";
import { hazard, type Step } from "../../model/steps";
import { expectedName, type Row, type World } from "../../model/world";
import { quoteName, splitNameList } from "../../sql/identifiers";
import { unlessUnreadable } from "../../sql/text-error";
import { WAREHOUSES } from "../../model/listings";

/** Undefined where the account lacks the `tables` column, or gives only a count in it. */
export function attachedTables({ tables }: Row): string[] | undefined {
  if (tables === null || /^0?$/.test(String(tables))) return [];
  return typeof tables === "string" ? unlessUnreadable(() => splitNameList(tables)) : undefined;
}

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
    const warehouse = expectedName(world, "warehouse", quoteName(String(row.name)));
    const isDeclared =
      world.program.get(objectId("attachment", `${warehouse} / ${declaredAs}`)) !== undefined;
    return row.type === "INTERACTIVE" && (attachedTables(row)?.includes(table) ?? isDeclared)
      ? [warehouse]
      : [];
  });
}
