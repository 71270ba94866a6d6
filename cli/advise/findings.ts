// What the analysis gives, and what its rules share.
import { type Size, sizeUpTo } from "../../provider/kinds/warehouses/warehouse-parts";
import type { Settings } from "../../provider/model/settings";
import { storedName } from "../../provider/sql/identifiers";
import type { History } from "./history";
import type { Resource, Warehouse } from "./subjects";

export type Topic = "acceleration" | "spilling" | "queuing" | "idle" | "fallback" | "cache" | "full-refresh";

export interface Edit {
  property: string;
  from: unknown;
  to: unknown;
}

/** One without edits is something that the history shows and no property puts right. */
export interface Finding {
  topic: Topic;
  about: Resource;
  edits: Edit[];
  evidence: string[];
  /** What the edit costs, or what to do instead of one. */
  remark?: string;
}

export type Rule = (warehouse: Warehouse, history: History, settings: Settings) => Finding[];

export function rowsOf<Row extends { warehouse: string }>({ name }: Warehouse, rows: Row[]): Row[] {
  return rows.filter(({ warehouse }) => warehouse === storedName(name));
}

/** What happened at another size says nothing about this one. */
export function atItsSize<Row extends { warehouse: string; size: string }>(
  warehouse: Warehouse,
  rows: Row[],
): Row[] {
  return rowsOf(warehouse, rows).filter(({ size }) => sizeOf(size) === warehouse.values.size);
}

const sizeOf = (spelling: string): Size | null | undefined => sizeUpTo("X6LARGE").read?.(spelling);

/** A finding that changes some of a warehouse's values, or only reports if the program could not have them. */
export function changing(
  warehouse: Warehouse,
  values: Partial<Warehouse["values"]>,
  found: Omit<Finding, "about" | "edits">,
): Finding {
  const { kind, spec, setBy } = warehouse;
  const edits = Object.entries(values)
    .map(([property, to]) => ({ property, from: warehouse.values[property as keyof typeof values], to }))
    .filter(({ property, from, to }) => from !== to || spec[property] !== to);
  const isAllowed =
    edits.every(
      ({ property, to }) => to !== undefined && kind.properties[property]?.schema.safeParse(to).success,
    ) && !kind.validate?.({ ...spec, ...warehouse.values, ...values }).length;
  if (isAllowed) return { ...found, about: setBy[edits[0]!.property] ?? warehouse, edits };
  const remark = `Its \`${edits[0]!.property}\` can go no higher. Move some of the work to another warehouse.`;
  return { ...found, about: warehouse, edits: [], remark };
}

export function sum<Item>(items: readonly Item[], of: (item: Item) => number): number {
  return items.reduce((total, item) => total + of(item), 0);
}

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

export const rounded = (amount: number): string =>
  amount.toLocaleString("en", { maximumFractionDigits: amount < 10 ? 2 : 0 });

export function duration(seconds: number): string {
  if (seconds < 120) return `${rounded(seconds)} s`;
  return seconds < 7200 ? `${rounded(seconds / 60)} min` : `${rounded(seconds / 3600)} h`;
}
