import { may } from "../access/requirements";
import type { Context } from "../account";
import { ACCOUNT_ID } from "../catalog/catalog";
import type { Relation, Warehouse } from "../catalog/types";
import { invented, SqlError } from "../errors";

export const isInteractive = (warehouse: Warehouse): boolean =>
  warehouse.props.WAREHOUSE_TYPE === "INTERACTIVE";

export function warehouseNamed({ catalog }: Context, name: unknown): Warehouse | undefined {
  return typeof name === "string" ? catalog.child<Warehouse>(ACCOUNT_ID, "WAREHOUSE", name) : undefined;
}

export function resumed({ account }: Context): Partial<Warehouse> {
  return { running: true, suspending: undefined, resumedOn: account.now(), updatedOn: account.now() };
}

export function wake(ctx: Context, warehouse: Warehouse): void {
  if (warehouse.disabled) throw invented(`Warehouse '${warehouse.name}' is disabled.`, "000606", "57P03");
  if (warehouse.running) return;
  if (!warehouse.props.AUTO_RESUME) {
    throw invented(
      `Warehouse '${warehouse.name}' is suspended and does not resume by itself.`,
      "000606",
      "57P03",
    );
  }
  ctx.catalog.update(warehouse, resumed(ctx));
}

export function refuseInteractive(warehouse: Warehouse | undefined, work: string): void {
  if (warehouse && isInteractive(warehouse))
    throw invented(`${work} cannot run on interactive warehouse '${warehouse.name}'.`);
}

export function currentWarehouse(ctx: Context): Warehouse | undefined {
  return ctx.session.serverless ? undefined : warehouseNamed(ctx, ctx.session.warehouse);
}

/** The session's warehouse, for a statement that needs one. Undefined where compute is serverless. */
export function requireWarehouse(ctx: Context): Warehouse | undefined {
  const warehouse = currentWarehouse(ctx);
  if (ctx.session.serverless || (warehouse && may(ctx, "run on a warehouse", warehouse))) return warehouse;
  throw new SqlError(
    "000606",
    "57P03",
    "No active warehouse selected in the current session.  Select an active warehouse with the 'use warehouse' command.",
  );
}

/** Resumes the session's warehouse for a statement that needs one. `standardOnly` names work that needs a standard one. */
export function useCompute(ctx: Context, standardOnly?: string): void {
  const warehouse = requireWarehouse(ctx);
  if (standardOnly) refuseInteractive(warehouse, standardOnly);
  if (warehouse) wake(ctx, warehouse);
}

/** Time has passed, so suspensions and index builds are over. */
export function finishTransitions({ catalog }: Context): void {
  for (const warehouse of catalog.referring<Warehouse>("kind:WAREHOUSE")) warehouse.suspending = undefined;
  for (const table of catalog.referring<Relation>("kind:HYBRID TABLE")) {
    for (const index of table.indexes) index.building = undefined;
  }
}
