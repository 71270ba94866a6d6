import { type Context, poll } from "../account";
import { fullName } from "../catalog/names";
import type { Warehouse } from "../catalog/types";
import { type Cell, type Row, tabulate, trueFalse, yesNo } from "../result";
import type { Statements } from "./objects";
import { commonCells, describeStatement, showStatement } from "./show";
import { generationOf, isAdaptive } from "./warehouse-properties";
import { attachedTables } from "./warehouses";

function columns({ account, quirks }: Context): string {
  const enterprise = (names: string): string => (account.edition === "enterprise" ? `${names},` : "");
  return `name, state, type, size, ${enterprise("min_cluster_count, max_cluster_count, started_clusters")} running,
    queued, is_default, is_current, auto_suspend, auto_resume, available, provisioning, quiescing, other, created_on,
    resumed_on, updated_on, owner, comment, enable_query_acceleration, query_acceleration_max_scale_factor,
    resource_monitor, actives, pendings, failed, suspended, uuid, ${enterprise("scaling_policy")} owner_role_type,
    resource_constraint, generation, query_throughput_multiplier, max_query_performance_level, disabled_reasons,
    tables${quirks.fallbackColumn ? ", fallback_warehouse" : ""}`;
}

function tablesCell(warehouse: Warehouse, ctx: Context): Cell {
  const names = attachedTables(ctx, warehouse).map((table) => fullName(ctx, table));
  if (names.length === 0) return null;
  return { names: names.join(","), bracketed: `[${names.join(", ")}]`, count: names.length }[
    ctx.quirks.attachedTablesColumn
  ];
}

/** What does not apply to it is NULL. */
function adaptiveRow({ name, props, disabled, updatedOn }: Warehouse, { session }: Context): Partial<Row> {
  return {
    state: disabled ? "DISABLED" : "ENABLED",
    type: props.WAREHOUSE_TYPE,
    running: 0,
    queued: 0,
    is_default: "N",
    is_current: yesNo(session.warehouse === name),
    updated_on: new Date(updatedOn),
    resource_monitor: props.RESOURCE_MONITOR ?? "null",
    query_throughput_multiplier: props.QUERY_THROUGHPUT_MULTIPLIER,
    max_query_performance_level: props.MAX_QUERY_PERFORMANCE_LEVEL,
    disabled_reasons: disabled ? "ALTER WAREHOUSE ... DISABLE" : null,
  };
}

function row(warehouse: Warehouse, ctx: Context): Partial<Row> {
  const { props, running } = warehouse;
  if (isAdaptive(props)) return adaptiveRow(warehouse, ctx);
  const { quirks } = ctx;
  const generation = generationOf(props);
  const share = (percent: number): string => (running ? String(percent) : "");
  const standardConstraint =
    generation && quirks.generationAsResourceConstraint ? `STANDARD_GEN_${generation}` : null;
  return {
    state: running ? "STARTED" : poll(warehouse.suspending) ? "SUSPENDING" : "SUSPENDED",
    type: props.WAREHOUSE_TYPE,
    size: props.WAREHOUSE_SIZE,
    min_cluster_count: props.MIN_CLUSTER_COUNT,
    max_cluster_count: props.MAX_CLUSTER_COUNT,
    started_clusters: running ? props.MIN_CLUSTER_COUNT : 0,
    running: 0,
    queued: 0,
    is_default: "N",
    is_current: yesNo(ctx.session.warehouse === warehouse.name),
    auto_suspend: props.AUTO_SUSPEND === 0 ? quirks.zeroAutoSuspend : props.AUTO_SUSPEND,
    auto_resume: trueFalse(props.AUTO_RESUME),
    available: share(100),
    provisioning: share(0),
    quiescing: share(0),
    other: share(0),
    resumed_on: new Date(warehouse.resumedOn),
    updated_on: new Date(warehouse.updatedOn),
    enable_query_acceleration: trueFalse(props.ENABLE_QUERY_ACCELERATION),
    query_acceleration_max_scale_factor: props.QUERY_ACCELERATION_MAX_SCALE_FACTOR,
    resource_monitor: props.RESOURCE_MONITOR ?? "null",
    actives: Number(running),
    pendings: 0,
    failed: 0,
    suspended: Number(!running),
    uuid: String(warehouse.id),
    scaling_policy: props.SCALING_POLICY ?? "STANDARD",
    resource_constraint:
      props.WAREHOUSE_TYPE === "SNOWPARK-OPTIMIZED"
        ? (props.RESOURCE_CONSTRAINT ?? "MEMORY_16X")
        : standardConstraint,
    generation,
    tables: tablesCell(warehouse, ctx),
    fallback_warehouse: props.FALLBACK_WAREHOUSE,
  };
}

export const warehouseListings: Statements = {
  ...showStatement("WAREHOUSES", { kind: "WAREHOUSE", columns, row, cutsOff: true }),
  ...describeStatement("WAREHOUSE", (warehouse, ctx) =>
    tabulate("created_on, name, kind", [{ ...commonCells(warehouse, ctx), kind: "WAREHOUSE" }]),
  ),
};
