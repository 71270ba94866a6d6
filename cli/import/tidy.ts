// Where a program should say less, or more, than what was read.
import { listedColumns } from "../../provider/kinds/relations/derived";
import { COLUMNS, WAREHOUSES } from "../../provider/model/listings";
import { cellText } from "../../provider/model/values";
import { scaledBy } from "../../provider/kinds/warehouses/warehouse-parts";
import { objectId } from "../../provider/model/ids";
import type { Spec } from "../../provider/model/kind";
import type { World } from "../../provider/model/world";
import { quoteName } from "../../provider/sql/identifiers";
import { splitDefinition } from "../../provider/sql/queries";
import type { Found } from "./found";
import { POLICY_KEYS } from "./read";

/** Columns of SHOW that tell of a setting for which no kind has a property. */
const UNEXPRESSED_SETTINGS = [
  "config",
  "error_integration",
  "success_integration",
  "target_completion_interval",
  "execute_as_user",
  "immutable_where",
  "backfill_from",
];
const UNEXPRESSED_IN_COLUMNS = { autoincrement: "AUTOINCREMENT", expression: "its expression" };

function tidyWarehouse({ spec }: Found): void {
  // Whether it runs just now is no wish for the future.
  delete spec.suspended;
  if (!spec.enableQueryAcceleration) delete spec.queryAccelerationMaxScaleFactor;
}

function tidyColumns({ kind, spec, live }: Found): void {
  const isQuerysOwn =
    kind.name === "InteractiveTable" &&
    spec.query &&
    !spec.maskingPolicies &&
    !listedColumns(splitDefinition(String(live.row.text))?.header ?? []);
  if (isQuerysOwn) delete spec.columns;
  for (const column of (spec.columns as (Spec | string)[] | undefined) ?? []) {
    if (typeof column === "object" && column.nullable) delete column.nullable;
  }
  for (const key of [spec.unique, spec.foreignKeys].flat() as (Spec | undefined)[]) {
    if (/^"?SYS_CONSTRAINT_/.test(String(key?.name))) delete key?.name;
  }
}

async function unexpressedIn({ kind, name, live }: Found, world: World): Promise<string[]> {
  const read = Object.values(kind.properties).map(({ column }) => column);
  const settings = UNEXPRESSED_SETTINGS.filter(
    (column) => !read.includes(column) && cellText(live.row[column]),
  );
  const columns = kind.name === "Table" ? await world.account.findAll(COLUMNS, name) : [];
  return [
    ...settings.map((column) => column.toUpperCase()),
    ...(/Finaliz/.test(String(live.row.task_relations)) ? ["its finalizer link"] : []),
    ...columns.flatMap((row) =>
      Object.entries(UNEXPRESSED_IN_COLUMNS)
        .filter(([column]) => cellText(row[column]))
        .map(([, what]) => `${what} on the column ${String(row.column_name)}`),
    ),
  ];
}

/** Snowflake does not keep which warehouse built a view or loaded a static table, and a rebuild will need one. */
async function buildWarehouse(found: readonly Found[], world: World): Promise<string | undefined> {
  const standard = (await world.account.list(WAREHOUSES, ""))
    .filter((row) => row.type !== "INTERACTIVE" && !String(row.name).startsWith("SYSTEM$"))
    .map((row) => quoteName(String(row.name)));
  const preferred = [
    world.connectionWarehouse(),
    ...found.flatMap(({ kind, name, spec }) =>
      kind.name === "Warehouse" ? name : (spec.warehouse as string),
    ),
  ];
  return [...preferred, ...standard].find((name) => name && standard.includes(name));
}

export async function tidy(found: readonly Found[], world: World): Promise<void> {
  const byId = new Map(found.map((it) => [it.id, it]));
  const builder = await buildWarehouse(found, world);
  for (const object of found) {
    const { kind, spec, remarks } = object;
    if (kind.namespace === "warehouse") tidyWarehouse(object);
    tidyColumns(object);
    if (kind.name === "ScalingTask") {
      const target = byId.get(objectId("warehouse", String(spec.target)));
      for (const key of scaledBy(spec)) delete target?.spec[key];
    }
    if (kind.name === "InteractiveTable" && !spec.targetLag)
      remarks.push(
        "Snowflake does not keep a static table's query. Add it before the first `up`, and nothing is reloaded.",
      );
    if (
      ["InteractiveTable", "MaterializedView", "HybridTable"].includes(kind.name) &&
      !spec.warehouse &&
      builder
    ) {
      spec.warehouse = builder;
      remarks.push(`Snowflake does not say which warehouse built it. A rebuild would run on ${builder}.`);
    }
    if (POLICY_KEYS.some((key) => spec[key])) spec.warehouse ??= builder;
    const unexpressed = await unexpressedIn(object, world);
    if (unexpressed.length > 0) remarks.push(`The program does not express ${unexpressed.join(", ")}.`);
  }
}
