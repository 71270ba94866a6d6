// Everything that can be set on an object by hand, as data, for tests of tools that replace or rename objects.
import type { Cell, Row } from "../result";
import type { Attribute, Subject, Witness } from "./model";
import {
  ofAlert,
  ofContainer,
  ofIntegration,
  ofLifecyclePolicy,
  ofReplicationGroup,
  ofResourceMonitor,
  ofRole,
  ofTask,
  ofWarehouse,
} from "./others";
import {
  ofDynamicTable,
  ofHybridTable,
  ofInteractiveTable,
  ofMaterializedView,
  ofTable,
  ofView,
} from "./relations";

const LISTS = {
  WAREHOUSE: (subject) => ofWarehouse(subject, "STANDARD"),
  "INTERACTIVE WAREHOUSE": (subject) => ofWarehouse(subject, "INTERACTIVE"),
  "ADAPTIVE WAREHOUSE": (subject) => ofWarehouse(subject, "ADAPTIVE"),
  DATABASE: (subject) => ofContainer(subject, "DATABASE"),
  SCHEMA: (subject) => ofContainer(subject, "SCHEMA"),
  TABLE: ofTable,
  "HYBRID TABLE": ofHybridTable,
  "DYNAMIC TABLE": ofDynamicTable,
  "INTERACTIVE TABLE": (subject) => ofInteractiveTable(subject, false),
  "REFRESHING INTERACTIVE TABLE": (subject) => ofInteractiveTable(subject, true),
  VIEW: ofView,
  "MATERIALIZED VIEW": ofMaterializedView,
  TASK: ofTask,
  ALERT: ofAlert,
  "NOTIFICATION INTEGRATION": ofIntegration,
  "STORAGE LIFECYCLE POLICY": ofLifecyclePolicy,
  ROLE: ofRole,
  "RESOURCE MONITOR": ofResourceMonitor,
  "REPLICATION GROUP": ofReplicationGroup,
} satisfies Record<string, (subject: Subject) => Attribute[]>;

export type AttributeKind = keyof typeof LISTS;
export const ATTRIBUTE_KINDS = Object.keys(LISTS) as AttributeKind[];

/** Each is to be set alone, on an object that has none of the others. The order does not depend on the subject. */
export function attributesOf(kind: AttributeKind, subject: Subject): Attribute[] {
  if (!Object.hasOwn(LISTS, kind))
    throw new Error(`No attributes are listed for ${kind}. Choose from: ${ATTRIBUTE_KINDS.join(", ")}.`);
  return LISTS[kind](subject);
}

/** The cells that show an attribute now. Compare them before and after a change. */
export async function readAttribute(
  execute: (sql: string) => Promise<Row[]>,
  { read, where = {}, column }: Witness,
): Promise<Cell[]> {
  const rows = (await execute(read)).filter((row) =>
    Object.entries(where).every(([name, value]) => row[name] === value),
  );
  return rows.map((row) => {
    if (!(column in row)) throw new Error(`${read} has no column ${column}.`);
    return row[column]!;
  });
}
