import { objectId } from "../../model/ids";
import type { Kind, Properties, SpecOf } from "../../model/kind";
import { conflictIf } from "../../model/problems";
import { hazard, type Step } from "../../model/steps";
import type { World } from "../../model/world";
import { refuseInteractive } from "./compute";
import { WAREHOUSES } from "../../model/listings";
import { adopt } from "../../model/properties";
import { showParameters } from "../../model/clauses";
import { reference, standardWarehouse } from "../../model/values";

const properties = {
  warehouse: {
    ...reference("warehouse", 1, ["InteractiveWarehouse"]),
    doc: "The interactive warehouse.",
    required: true,
  },
  // Pinned: whether the setting follows a renamed warehouse is not documented.
  fallback: {
    ...standardWarehouse,
    doc: "The standard warehouse that reruns queries which take over 5 seconds.",
    required: true,
    pinned: true,
  },
  adopt,
} satisfies Properties;

export type FallbackWarehouseSpec = SpecOf<typeof properties>;

async function setFallback({ warehouse, fallback }: FallbackWarehouseSpec, world: World): Promise<Step[]> {
  await refuseInteractive(world, "fallback", fallback);
  const sql = `ALTER WAREHOUSE ${warehouse} SET FALLBACK_WAREHOUSE = ${fallback}`;
  return [{ sql, touches: [objectId("warehouse", warehouse)] }];
}

export const fallbackWarehouse: Kind<FallbackWarehouseSpec> = {
  name: "FallbackWarehouse",
  doc: "Where an interactive warehouse sends the queries that it cannot finish in 5 seconds.",
  objectType: "WAREHOUSE",
  namespace: "fallback",
  properties,
  listings: [WAREHOUSES],
  linkedBy: ["warehouse"],

  validate: (spec) =>
    conflictIf(
      spec.warehouse === spec.fallback,
      "fallback",
      "A warehouse cannot be its own fallback. Name a standard one.",
    ),

  async observe({ warehouse }, world) {
    const row = await world.account.find(WAREHOUSES, warehouse);
    if (row?.type !== "INTERACTIVE") return undefined;
    const parameters = await showParameters(
      { objectType: "WAREHOUSE", namespace: "warehouse" },
      warehouse,
      world,
    );
    const fallback = standardWarehouse.read?.(
      parameters.find(({ key }) => key === "FALLBACK_WAREHOUSE")?.value ?? null,
    );
    return fallback ? { name: warehouse, row, values: { fallback } } : undefined;
  },

  create: setFallback,
  alter: ({ desired, changed }, world) => (changed.has("fallback") ? setFallback(desired, world) : []),

  drop: ({ warehouse }) => [
    {
      sql: `ALTER WAREHOUSE ${warehouse} UNSET FALLBACK_WAREHOUSE`,
      hazards: [hazard("downtime", `Queries that take over 5 seconds on ${warehouse} now fail.`)],
      touches: [objectId("warehouse", warehouse)],
    },
  ],
};
