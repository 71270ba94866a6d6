// What standard and interactive warehouses share.
import type { Change, Kind, Live, Properties, Property, Spec, Value, Wanted } from "../../model/kind";
import { conflictIf, type Problem } from "../../model/problems";
import type { Program } from "../../model/program";
import { cellsEffect, type Step, withEffects } from "../../model/steps";
import { storedName } from "../../sql/identifiers";
import type { Cell, Row, World } from "../../model/world";
import { parseSeconds } from "../../sql/durations";
import { excerpt, TextError } from "../../sql/text-error";
import { WAREHOUSES } from "../../model/listings";
import { adopt, comment, name } from "../../model/properties";
import { liveFromRow, withParameters } from "../../model/clauses";
import { cellText, choice, integer, parsedScalar, readNumber, reference } from "../../model/values";

export const SIZES = [
  "XSMALL",
  "SMALL",
  "MEDIUM",
  "LARGE",
  "XLARGE",
  "XXLARGE",
  "XXXLARGE",
  "X4LARGE",
  "X5LARGE",
  "X6LARGE",
] as const;
export type Size = (typeof SIZES)[number];

const SIZE_ALIASES: [Size, string[]][] = [
  ["XSMALL", ["XS", "EXTRASMALL"]],
  ["SMALL", ["S"]],
  ["MEDIUM", ["M"]],
  ["LARGE", ["L"]],
  ["XLARGE", ["XL", "EXTRALARGE"]],
  ["XXLARGE", ["X2LARGE", "2XLARGE", "2XL", "XXL"]],
  ["XXXLARGE", ["X3LARGE", "3XLARGE", "3XL", "XXXL"]],
  ["X4LARGE", ["4XLARGE", "4XL"]],
  ["X5LARGE", ["5XLARGE", "5XL"]],
  ["X6LARGE", ["6XLARGE", "6XL"]],
];

export function sizeUpTo(largest: Size): Value<Size> {
  const sizes = SIZES.slice(0, SIZES.indexOf(largest) + 1);
  const aliases = SIZE_ALIASES.filter(([size]) => sizes.includes(size)).flatMap(([size, spellings]) =>
    spellings.map((spelling) => [spelling, size] as const),
  );
  return choice(sizes, Object.fromEntries(aliases));
}

/** Zero is never, which Snowflake reports as NULL. */
export function autoSuspend(leastSeconds: number): Value<number> {
  return {
    schema: parsedScalar((text) => {
      const seconds = /^never$/i.test(text) ? 0 : parseSeconds(text);
      if (seconds === 0 || seconds >= leastSeconds) return seconds;
      throw new TextError(
        `${excerpt(text)} is under the minimum of ${leastSeconds} seconds (24 hours). Raise it, or use "never".`,
      );
    }, "number | string"),
    render: (seconds) => (seconds === 0 ? "NULL" : String(seconds)),
    read: (cell) => readNumber(cellText(cell) ?? 0),
  };
}

type SharedProperties = { name: typeof name; adopt: typeof adopt; size: Property<Size> } & Record<
  | "minClusterCount"
  | "maxClusterCount"
  | "maxConcurrencyLevel"
  | "statementTimeoutInSeconds"
  | "statementQueuedTimeoutInSeconds",
  Property<number>
> &
  Record<"resourceMonitor" | "comment", Property<string>>;

export function sharedProperties(largest: Size, mostClusters: number): SharedProperties {
  const clusterCount = { ...integer(1, mostClusters), fresh: 1, spellFresh: "on-reset" } as const;
  const timeout = { ...integer(0, 604_800), parameter: true };
  return {
    name,
    size: {
      ...sizeUpTo(largest),
      doc: "The size of each cluster.",
      keyword: "WAREHOUSE_SIZE",
      column: "size",
      fresh: "XSMALL",
      spellFresh: "always",
    },
    minClusterCount: {
      ...clusterCount,
      doc: "Clusters that always run. Leave it out if a scaling task sets it.",
      keyword: "MIN_CLUSTER_COUNT",
      column: "min_cluster_count",
    },
    maxClusterCount: {
      ...clusterCount,
      doc: "Most clusters under load. Above 1 needs Enterprise Edition.",
      keyword: "MAX_CLUSTER_COUNT",
      column: "max_cluster_count",
    },
    maxConcurrencyLevel: {
      ...integer(1, 1000),
      doc: "Statements that a cluster runs at once.",
      keyword: "MAX_CONCURRENCY_LEVEL",
      parameter: true,
    },
    statementTimeoutInSeconds: {
      ...timeout,
      doc: "When a running statement is cancelled. An interactive warehouse caps it at 5.",
      keyword: "STATEMENT_TIMEOUT_IN_SECONDS",
    },
    statementQueuedTimeoutInSeconds: {
      ...timeout,
      doc: "When a queued statement is cancelled; 0 is never.",
      keyword: "STATEMENT_QUEUED_TIMEOUT_IN_SECONDS",
    },
    resourceMonitor: {
      ...reference("resource-monitor", 1, ["ResourceMonitor"]),
      doc: "The monitor that limits its credits. Only ACCOUNTADMIN can assign one.",
      keyword: "RESOURCE_MONITOR",
      column: "resource_monitor",
    },
    comment,
    adopt,
  };
}

export interface ClusterCounts {
  minClusterCount?: number;
  maxClusterCount?: number;
}

export function validateClusterCounts({
  minClusterCount = 1,
  maxClusterCount = 1,
}: ClusterCounts): Problem[] {
  const message = `${minClusterCount} is above maxClusterCount, which is ${maxClusterCount}. Lower it, or raise the maximum.`;
  return conflictIf(minClusterCount > maxClusterCount, "minClusterCount", message);
}

export async function observeWarehouse<S extends { name: string }>(
  kind: Pick<Kind, "objectType" | "namespace" | "properties">,
  interactive: boolean,
  spec: S,
  world: World,
  wanted: Wanted,
): Promise<Live<S> | undefined> {
  const row = await world.account.find(WAREHOUSES, spec.name);
  if (!row || (row.type === "INTERACTIVE") !== interactive) return undefined;
  return withParameters(kind, liveFromRow<S>(kind.properties, spec.name, row), world, wanted);
}

export async function warehouseOccupant(warehouse: string, world: World): Promise<string | undefined> {
  const row = await world.account.find(WAREHOUSES, warehouse);
  return row && `${String(row.type).toLowerCase()} warehouse`;
}

/** The properties of its target that a scaling task sets. */
export function scaledBy(task: Spec): string[] {
  const keys = ["size", "minClusterCount", "maxClusterCount"].filter((key) => task[key] !== undefined);
  return task.action === undefined ? keys : [...keys, "suspended"];
}

export function scaledProperties(program: Program, warehouse: string): string[] {
  return program
    .ofKind("ScalingTask")
    .flatMap(({ spec }) => (spec.target === warehouse ? scaledBy(spec) : []));
}

/** A property handed to a scaling task keeps its live value. */
export function handedOver({ name: warehouse, desired }: Change<object>, world: World): string[] {
  return scaledProperties(world.program, warehouse).filter((key) => (desired as Spec)[key] === undefined);
}

/** A minimum that the program does not declare must come down with the maximum. */
export function withFittingMinimum<S extends ClusterCounts>(change: Change<S>): Change<S> {
  const { desired, live, changed } = change;
  const most = desired.maxClusterCount ?? 1;
  const isStranded =
    changed.has("maxClusterCount") &&
    !changed.has("minClusterCount") &&
    (live.values.minClusterCount ?? 1) > most;
  if (!isStranded) return change;
  return {
    ...change,
    desired: { ...desired, minClusterCount: most },
    changed: new Set([...changed, "minClusterCount"]),
  };
}

/** A scheduled capacity and a monitor's drop are planned from the warehouse as these steps leave it. */
export function leavingWarehouse(
  properties: Properties,
  { name, desired, changed }: Change<object>,
  steps: Step[],
  cells: Row = {},
): Step[] {
  const edited = [...changed].flatMap((key) => {
    const { column, fresh = null } = properties[key] ?? {};
    const value = ((desired as Spec)[key] ?? fresh) as Cell;
    return column
      ? [[column, key === "resourceMonitor" && value ? storedName(String(value)) : value] as const]
      : [];
  });
  return withEffects(steps, cellsEffect(WAREHOUSES, name, { ...Object.fromEntries(edited), ...cells }));
}
