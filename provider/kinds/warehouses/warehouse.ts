import type { Kind, Properties, SpecOf } from "../../model/kind";
import { conflictIf } from "../../model/problems";
import { clauses } from "../../sql/literals";
import { WAREHOUSES } from "../../model/listings";
import { alterSettings, createClauses } from "../../model/clauses";
import { choice, flag, integer } from "../../model/values";
import {
  autoSuspend,
  handedOver,
  leavingWarehouse,
  observeWarehouse,
  sharedProperties,
  type Size,
  validateClusterCounts,
  warehouseOccupant,
  withFittingMinimum,
} from "./warehouse-parts";

const properties = {
  ...sharedProperties("X6LARGE", 300),
  generation: {
    ...choice(["1", "2"], { GEN1: "1", GEN2: "2" }),
    doc: "The hardware generation.",
    keyword: "GENERATION",
    column: "generation",
  },
  scalingPolicy: {
    ...choice(["STANDARD", "ECONOMY"]),
    doc: "How eagerly it adds clusters.",
    keyword: "SCALING_POLICY",
    column: "scaling_policy",
    fresh: "STANDARD",
  },
  autoSuspend: {
    ...autoSuspend(1),
    doc: 'Idle seconds before it suspends, a duration such as `"5 minutes"`, or `"never"`.',
    keyword: "AUTO_SUSPEND",
    column: "auto_suspend",
    fresh: 600,
    spellFresh: "on-reset",
  },
  autoResume: {
    ...flag,
    doc: "Whether a query starts it. If so, it is created suspended.",
    keyword: "AUTO_RESUME",
    column: "auto_resume",
    fresh: true,
  },
  enableQueryAcceleration: {
    ...flag,
    doc: "Use the query acceleration service. Needs Enterprise Edition.",
    keyword: "ENABLE_QUERY_ACCELERATION",
    column: "enable_query_acceleration",
  },
  queryAccelerationMaxScaleFactor: {
    ...integer(0, 100),
    doc: "Most acceleration compute, as a multiple of the size; 0 is no limit.",
    keyword: "QUERY_ACCELERATION_MAX_SCALE_FACTOR",
    column: "query_acceleration_max_scale_factor",
  },
} satisfies Properties;

export type WarehouseSpec = SpecOf<typeof properties>;

const MOST_CLUSTERS: Partial<Record<Size, number>> = {
  LARGE: 160,
  XLARGE: 80,
  XXLARGE: 40,
  XXXLARGE: 20,
  X4LARGE: 10,
  X5LARGE: 10,
  X6LARGE: 10,
};

export const warehouse: Kind<WarehouseSpec> = {
  name: "Warehouse",
  doc: "A standard warehouse, for loads, refreshes and fallback.",
  objectType: "WAREHOUSE",
  namespace: "warehouse",
  properties,
  listings: [WAREHOUSES],

  validate(spec) {
    const { size = "XSMALL", maxClusterCount = 1, generation } = spec;
    const most = MOST_CLUSTERS[size] ?? Infinity;
    return [
      ...validateClusterCounts(spec),
      ...conflictIf(
        maxClusterCount > most,
        "maxClusterCount",
        `A warehouse of size ${size} has at most ${most} clusters. Lower it.`,
      ),
      ...conflictIf(
        generation === "2" && /^X[56]/.test(size),
        "generation",
        `Generation 2 has no size ${size}. Use generation 1.`,
      ),
    ];
  },

  observe: (spec, world, wanted) => observeWarehouse(warehouse, false, spec, world, wanted),
  occupant: warehouseOccupant,

  create(spec) {
    const initially = `INITIALLY_SUSPENDED = ${spec.autoResume === false ? "FALSE" : "TRUE"}`;
    return [{ sql: clauses(`CREATE WAREHOUSE ${spec.name}`, createClauses(properties, spec), initially) }];
  },

  dismiss: handedOver,
  alter(asked) {
    const change = withFittingMinimum(asked);
    return leavingWarehouse(
      properties,
      change,
      alterSettings(`ALTER WAREHOUSE ${change.name}`, properties, change),
    );
  },
};
