import type { Context } from "../account";
import type { Props, Warehouse } from "../catalog/types";
import { compilation, invalidValue, invented, uncoded } from "../errors";
import type { Quirks } from "../quirks";
import {
  boolean,
  choice,
  integer,
  nullable,
  type Reader,
  type Readers,
  reference,
  text,
} from "../sql/properties";
import { sizeRank, SIZES, sizeUpTo } from "../sql/sizes";
import { isInteractive, warehouseNamed } from "./compute";
import { parameterReaders } from "./parameters";

const MIN_INTERACTIVE_AUTO_SUSPEND = 86400;
const MAX_INTERACTIVE_CLUSTERS = 10;
const SNOWPARK = "SNOWPARK-OPTIMIZED";

const generation: Reader = (raw, property) => {
  if (raw.type !== "string" || !["1", "2"].includes(raw.text)) throw invalidValue(raw.text, property);
  return raw.text;
};
const scalingPolicy = choice("STANDARD, ECONOMY");
const { FALLBACK_WAREHOUSE, ...sharedParameters } = parameterReaders("WAREHOUSE");
const SHARED: Readers = {
  ...sharedParameters,
  MIN_CLUSTER_COUNT: integer(1),
  MAX_CLUSTER_COUNT: integer(1),
  AUTO_SUSPEND: nullable(integer(-Infinity)),
  AUTO_RESUME: boolean,
  RESOURCE_MONITOR: reference("RESOURCE MONITOR", "assign a resource monitor"),
  COMMENT: text,
};

const WAREHOUSE_TYPE = choice(`STANDARD, ${SNOWPARK}, ADAPTIVE`);
const ADAPTIVE_ONLY: Readers = {
  MAX_QUERY_PERFORMANCE_LEVEL: sizeUpTo("4X-Large"),
  QUERY_THROUGHPUT_MULTIPLIER: integer(),
};

export const isAdaptive = (props: Props): boolean => props.WAREHOUSE_TYPE === "ADAPTIVE";

export function warehouseReaders(type: unknown, quirks: Quirks): Readers {
  if (type === "ADAPTIVE") {
    const shared = Object.entries(SHARED).filter(([name]) =>
      /^(STATEMENT_|RESOURCE_MONITOR|COMMENT)/.test(name),
    );
    return { ...Object.fromEntries(shared), ...ADAPTIVE_ONLY, WAREHOUSE_TYPE };
  }
  if (type === "INTERACTIVE") {
    const policy: Readers =
      quirks.interactiveScalingPolicy === "accepted" ? { SCALING_POLICY: scalingPolicy } : {};
    return {
      ...SHARED,
      ...policy,
      WAREHOUSE_SIZE: sizeUpTo("4X-Large"),
      FALLBACK_WAREHOUSE: FALLBACK_WAREHOUSE!,
    };
  }
  return {
    ...SHARED,
    WAREHOUSE_TYPE,
    WAREHOUSE_SIZE: sizeUpTo("6X-Large"),
    SCALING_POLICY: scalingPolicy,
    ENABLE_QUERY_ACCELERATION: boolean,
    QUERY_ACCELERATION_MAX_SCALE_FACTOR: integer(0, 100),
    GENERATION: generation,
    RESOURCE_CONSTRAINT: choice(
      "MEMORY_1X, MEMORY_1X_X86, MEMORY_16X, MEMORY_16X_X86, MEMORY_64X, MEMORY_64X_X86",
    ),
  };
}

/** The largest sizes have no second generation. */
export function generationOf({ WAREHOUSE_TYPE, GENERATION, WAREHOUSE_SIZE }: Props): string | null {
  if (WAREHOUSE_TYPE !== "STANDARD") return null;
  return String(GENERATION ?? (sizeRank(WAREHOUSE_SIZE) > sizeRank("4X-Large") ? 1 : 2));
}

/** Fills in what is missing. The generation and query acceleration are decided here once, and do not follow later changes. */
export function fillDefaults({ quirks, account }: Context, props: Props): void {
  props.WAREHOUSE_TYPE ??= "STANDARD";
  if (isAdaptive(props)) {
    props.MAX_QUERY_PERFORMANCE_LEVEL ??= "X-Large";
    props.QUERY_THROUGHPUT_MULTIPLIER ??= 2;
    return;
  }
  props.WAREHOUSE_SIZE ??= props.WAREHOUSE_TYPE === SNOWPARK ? "Medium" : "X-Small";
  if (props.WAREHOUSE_TYPE === "STANDARD") props.GENERATION = generationOf(props);
  props.MIN_CLUSTER_COUNT ??= 1;
  props.MAX_CLUSTER_COUNT ??= 1;
  props.AUTO_RESUME ??= props.WAREHOUSE_TYPE !== "INTERACTIVE" || quirks.interactiveAutoResumeDefault;
  const automatic =
    account.edition === "enterprise" &&
    props.WAREHOUSE_TYPE === "STANDARD" &&
    (generationOf(props) === "2" || props.MAX_CLUSTER_COUNT !== 1);
  props.ENABLE_QUERY_ACCELERATION ??= automatic;
  props.QUERY_ACCELERATION_MAX_SCALE_FACTOR ??= automatic ? quirks.automaticScaleFactor : 8;
}

function combination(props: Props, first: string, second: string): Error {
  return uncoded(
    `invalid property combination '${first}'='${props[first]}' and '${second}'='${props[second]}'`,
  );
}

function checkEdition({ account }: Context, given: Props): void {
  if (account.edition === "enterprise") return;
  const refused = Object.keys(given).find(
    (name) =>
      /QUERY_ACCELERATION|SCALING_POLICY/.test(name) || (name.endsWith("CLUSTER_COUNT") && given[name] !== 1),
  );
  if (refused) throw compilation("001423", "22023", `invalid property '${refused}'; feature not enabled`);
}

function checkInteractive(ctx: Context, { name, props }: Warehouse, given: Props): void {
  if (typeof given.AUTO_SUSPEND === "number" && given.AUTO_SUSPEND < MIN_INTERACTIVE_AUTO_SUSPEND) {
    if (ctx.quirks.lowInteractiveAutoSuspend === "refused")
      throw invalidValue(given.AUTO_SUSPEND, "AUTO_SUSPEND");
    props.AUTO_SUSPEND = MIN_INTERACTIVE_AUTO_SUSPEND;
  }
  const fallback = warehouseNamed(ctx, given.FALLBACK_WAREHOUSE);
  if (fallback && (isInteractive(fallback) || fallback.name === name)) {
    throw invented(`The fallback warehouse '${fallback.name}' is not a standard warehouse.`);
  }
}

/** Checks a warehouse as it would be with the properties just given. */
export function checkProperties(ctx: Context, warehouse: Warehouse, given: Props): void {
  const { props } = warehouse;
  if (isAdaptive(props)) return ctx.account.requireEnterprise("ADAPTIVE WAREHOUSE");
  const rank = sizeRank(props.WAREHOUSE_SIZE);
  checkEdition(ctx, given);
  if (isInteractive(warehouse)) checkInteractive(ctx, warehouse, given);
  const cap = isInteractive(warehouse) ? MAX_INTERACTIVE_CLUSTERS : SIZES[rank]!.maxClusters;
  if (Number(props.MAX_CLUSTER_COUNT) > cap)
    throw invented(`MAX_CLUSTER_COUNT cannot be above ${cap} for this warehouse.`);
  if (Number(props.MIN_CLUSTER_COUNT) > Number(props.MAX_CLUSTER_COUNT)) {
    throw invented("MIN_CLUSTER_COUNT cannot be above MAX_CLUSTER_COUNT.");
  }
  if (generationOf(props) === "2" && rank > sizeRank("4X-Large"))
    throw combination(props, "GENERATION", "WAREHOUSE_SIZE");
  if (props.WAREHOUSE_TYPE !== SNOWPARK) {
    if (given.RESOURCE_CONSTRAINT) throw combination(props, "RESOURCE_CONSTRAINT", "WAREHOUSE_TYPE");
    return;
  }
  if (given.GENERATION) throw combination(props, "GENERATION", "WAREHOUSE_TYPE");
  const memory = String(props.RESOURCE_CONSTRAINT ?? "MEMORY_16X");
  const smallest = memory.includes("64X") ? "Large" : memory.includes("16X") ? "Medium" : "X-Small";
  if (rank < sizeRank(smallest))
    throw combination({ ...props, RESOURCE_CONSTRAINT: memory }, "RESOURCE_CONSTRAINT", "WAREHOUSE_SIZE");
}
