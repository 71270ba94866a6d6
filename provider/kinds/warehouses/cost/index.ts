// What the declared warehouses can cost in a month. docs/cost.md has the model.
import type { ScalingTaskSpec } from "../../scheduled/scaling-task";
import type { Settings } from "../../../model/settings";
import { append } from "../../../model/program";
import { type Metered, monthlyCredits } from "./monthly";
import { hundredths, type Range } from "./rates";

export { type Disruption, oneOffCost, type OneOffCost } from "./one-off";
export type { Range } from "./rates";

export interface CostEntry {
  kind: string;
  name: string;
  spec: Record<string, unknown>;
}

/** For a month, to two decimals. */
export interface Amounts {
  credits: Range;
  money: Range;
}

export interface WarehouseCost extends Amounts {
  name: string;
  interactive: boolean;
}

export interface Cost extends Amounts {
  currency: string;
  /** By name. */
  warehouses: WarehouseCost[];
  /** What the estimate leaves out, as phrases for a list. */
  omits: string[];
}

function amounts({ least, most }: Range, price: number): Amounts {
  return {
    credits: { least: hundredths(least), most: hundredths(most) },
    money: { least: hundredths(least * price), most: price && hundredths(most * price) },
  };
}

function omissions(entries: readonly CostEntry[], warehouses: readonly CostEntry[]): string[] {
  const declared = new Set<unknown>(warehouses.map(({ name }) => name));
  const usesOthers = ({ spec }: CostEntry): boolean =>
    [spec.warehouse, spec.initializationWarehouse, spec.fallback, spec.target].some(
      (name) => name !== undefined && !declared.has(name),
    );
  const isServerless = ({ kind, spec }: CostEntry): boolean =>
    ["Task", "ScalingTask", "Alert"].includes(kind) && spec.warehouse === undefined;
  const where: Record<string, (entry: CostEntry) => unknown> = {
    "warehouses that the stack uses but does not declare": usesOthers,
    "serverless tasks and alerts": isServerless,
    "the upkeep of materialized views": ({ kind }) => kind === "MaterializedView",
    "automatic clustering": ({ spec }) => Array.isArray(spec.clusterBy) && spec.clusterBy.length > 0,
    "search optimization": ({ spec }) => spec.searchOptimization,
    replication: ({ kind }) => kind === "ReplicationGroup",
    "the limits that resource monitors set": ({ spec }) => spec.resourceMonitor,
  };
  const present = Object.entries(where).filter(([, applies]) => entries.some(applies));
  return ["storage", "cloud services", "data transfer", ...present.map(([what]) => what)];
}

/** The specs are in normal form, as a program's entries and a stack's state hold them. */
export function estimateCost(entries: readonly CostEntry[], settings: Settings): Cost {
  const tasks = new Map<unknown, ScalingTaskSpec[]>();
  for (const { kind, spec } of entries) {
    const fires = kind === "ScalingTask" && spec.enabled !== false && spec.schedule !== undefined;
    if (fires) append(tasks, spec.target, spec as ScalingTaskSpec);
  }
  const declared = entries.filter(({ kind }) => kind === "Warehouse" || kind === "InteractiveWarehouse");
  const total = { least: 0, most: 0 };
  const warehouses = declared.map(({ kind, name, spec }) => {
    const interactive = kind === "InteractiveWarehouse";
    const credits = monthlyCredits({ ...spec, interactive } as Metered, tasks.get(name) ?? [], settings);
    total.least += credits.least;
    total.most += credits.most;
    return { name, interactive, ...amounts(credits, settings.creditPrice) };
  });
  return {
    ...amounts(total, settings.creditPrice),
    currency: settings.currency,
    warehouses: warehouses.sort((left, right) => (left.name < right.name ? -1 : 1)),
    omits: omissions(entries, declared),
  };
}
