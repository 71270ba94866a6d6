// The stack's resources that advice can be about, with their live settings.
import { DYNAMIC_TABLES, WAREHOUSES } from "../../provider/model/listings";
import { liveFromRow } from "../../provider/model/clauses";
import { type Size, SIZES } from "../../provider/kinds/warehouses/warehouse-parts";
import { fullName, type Kind, type Spec } from "../../provider/model/kind";
import type { Account, Row } from "../../provider/model/world";
import { pulumiName, type SavedResource } from "../stack";

export interface Resource {
  urn: string;
  /** Its name in the program. */
  resource: string;
  kind: Kind;
  /** Its name in Snowflake. */
  name: string;
  spec: Spec;
}

export interface Warehouse extends Resource {
  interactive: boolean;
  /** Live, or the largest that a scaling task sets. */
  values: {
    size: Size;
    maxClusterCount: number;
    autoSuspend: number;
    generation?: string;
    scalingPolicy?: string;
    enableQueryAcceleration?: boolean;
    queryAccelerationMaxScaleFactor?: number;
  };
  /** The scaling tasks that set those largest values, where an edit has to go. */
  setBy: Partial<Record<string, Resource>>;
}

export interface DynamicTable extends Resource {
  row: Row;
}

export interface Subjects {
  warehouses: Warehouse[];
  tables: DynamicTable[];
}

const MAGNITUDES: Record<string, (value: unknown) => number> = {
  size: (size) => SIZES.indexOf(size as Size),
  maxClusterCount: Number,
};

function asWarehouse(resource: Resource, row: Row, scalingTasks: Resource[]): Warehouse {
  const values: Spec = {
    maxClusterCount: 1,
    ...liveFromRow<Spec>(resource.kind.properties, resource.name, row).values,
  };
  const setBy: Warehouse["setBy"] = {};
  for (const [property, magnitude] of Object.entries(MAGNITUDES)) {
    const [largest] = scalingTasks
      .filter(({ spec }) => spec.target === resource.name && spec[property] !== undefined)
      .sort((a, b) => magnitude(b.spec[property]) - magnitude(a.spec[property]));
    if (largest) [setBy[property], values[property]] = [largest, largest.spec[property]];
  }
  return {
    ...resource,
    interactive: row.type === "INTERACTIVE",
    values: values as Warehouse["values"],
    setBy,
  };
}

/** Leaves out what is no longer there, which is drift. */
export async function findSubjects(saved: readonly SavedResource[], account: Account): Promise<Subjects> {
  const resources = saved.flatMap(({ urn, state }): Resource[] =>
    state
      ? [
          {
            urn,
            resource: pulumiName(urn),
            kind: state.kind,
            name: fullName(state.kind, state.spec),
            spec: state.spec,
          },
        ]
      : [],
  );
  const ofKind = (...kinds: string[]): Resource[] =>
    resources.filter(({ kind }) => kinds.includes(kind.name));
  const subjects: Subjects = { warehouses: [], tables: [] };
  for (const resource of ofKind("Warehouse", "InteractiveWarehouse")) {
    const row = await account.find(WAREHOUSES, resource.name);
    if (row) subjects.warehouses.push(asWarehouse(resource, row, ofKind("ScalingTask")));
  }
  for (const resource of ofKind("DynamicTable")) {
    const row = await account.find(DYNAMIC_TABLES, resource.name);
    if (row) subjects.tables.push({ ...resource, row });
  }
  return subjects;
}
