// Which warehouse a statement of ours runs on.
import { objectId } from "../../model/ids";
import { Refusal } from "../../model/problems";
import type { World } from "../../model/world";
import { quoteName } from "../../sql/identifiers";
import { clauses } from "../../sql/literals";
import { WAREHOUSES } from "../../model/listings";
import { isYes } from "../../model/values";

export async function refuseInteractive(
  world: World,
  property: string,
  warehouse: string | undefined,
): Promise<void> {
  if (!warehouse || world.program.get(objectId("warehouse", warehouse))?.kind === "Warehouse") return;
  if ((await world.account.find(WAREHOUSES, warehouse))?.type !== "INTERACTIVE") return;
  const message = `${warehouse} is interactive: it stops statements after 5 seconds and bills by the hour. Use a standard warehouse.`;
  throw new Refusal({ code: "interactive-compute", property, message });
}

function noWarehouse(purpose: string, condition?: string): Refusal {
  const message = `${clauses(purpose, "needs a standard warehouse", condition)}. Set warehouse on the resource, or snowflake:warehouse for the connection.`;
  return new Refusal({ code: "no-warehouse", property: "warehouse", message });
}

/** For a load or a build, whose cost should land where the user expects it. */
export async function computeWarehouse(
  world: World,
  own: string | undefined,
  purpose: string,
): Promise<string> {
  const warehouse = own ?? world.connectionWarehouse();
  if (!warehouse) throw noWarehouse(purpose);
  await refuseInteractive(world, "warehouse", warehouse);
  return warehouse;
}

/** One that exists now, for the plan's own reads. Failing the named ones, the stack's or the user's default. */
export async function existingWarehouse(
  world: World,
  preferred: (string | null | undefined)[],
  purpose: string,
): Promise<string> {
  const rows = (await world.account.list(WAREHOUSES, "")).filter((row) => row.type !== "INTERACTIVE");
  const existing = new Set(rows.map((row) => quoteName(String(row.name))));
  const candidates = [
    ...preferred,
    world.connectionWarehouse(),
    ...world.program.ofKind("Warehouse").map(({ name }) => name),
    ...rows.filter((row) => isYes(row.is_default)).map((row) => quoteName(String(row.name))),
  ];
  const warehouse = candidates.find((name) => name && existing.has(name));
  if (!warehouse) throw noWarehouse(purpose, "that exists already");
  return warehouse;
}
