import { may, mayReadDefinition } from "../access/requirements";
import type { Context } from "../account";
import { ACCOUNT_ID } from "../catalog/catalog";
import { TABLE_KINDS } from "../catalog/kinds";
import type { Column, Relation } from "../catalog/types";
import { onOff, type Result, type Row, tabulate, timestamp, trueFalse, yesNo } from "../result";
import { invalidReason } from "../sql/analysis";
import { typeAsJson } from "../sql/data-types";
import { formatLag } from "../sql/lag";
import { isHybrid } from "./constraints";
import { policyNameShown } from "./ddl";
import { refreshText } from "./dynamic-tables";
import type { Statement, Statements } from "./objects";
import { retentionDays } from "./retention";
import {
  commonCells,
  describeStatement,
  inScope,
  MAX_ROWS,
  parseLike,
  parseScope,
  shown,
  showStatement,
} from "./show";

export const BYTES_PER_ROW = 512;

function interactiveText({ base, query }: Relation, text: string, { quirks }: Context): string {
  const side = base ? quirks.interactiveViewText : quirks.interactiveTableText;
  const shown = side === "rewritten" ? text.replace(query!, () => `select * from (${query}\n)`) : text;
  return base && !quirks.interactiveViewKeyword ? shown.replace(/interactive\s+/i, "") : shown;
}

function textOf(relation: Relation, ctx: Context): string | undefined {
  const { quirks } = ctx;
  const hidden = quirks.emptyText || !mayReadDefinition(ctx, relation);
  if (hidden && relation.text !== undefined) return "";
  const text = relation.refresh && quirks.textFollowsAlter ? refreshText(relation) : relation.text;
  return relation.interactive && text ? interactiveText(relation, text, ctx) : text;
}

function storageCells(relation: Relation, { quirks }: Context): Row {
  const { clusterBy, kind, props } = relation;
  const rows = isHybrid(relation) && quirks.hybridRowCount === null ? null : relation.rows;
  return {
    cluster_by: clusterBy ? `${kind === "INTERACTIVE TABLE" ? "" : "LINEAR"}(${clusterBy.join(", ")})` : "",
    rows,
    bytes: rows && rows * BYTES_PER_ROW,
    automatic_clustering: onOff(clusterBy && !relation.reclusterSuspended),
    change_tracking: onOff(props.CHANGE_TRACKING || relation.refresh),
  };
}

function tableRow(table: Relation, ctx: Context): Row {
  const searched = table.search.length > 0;
  return {
    ...storageCells(table, ctx),
    kind: table.session !== undefined ? "TEMPORARY" : table.transient ? "TRANSIENT" : "TABLE",
    retention_time: String(retentionDays(table, ctx)),
    search_optimization: onOff(searched),
    search_optimization_progress: searched ? 100 : null,
    search_optimization_bytes: searched ? 0 : null,
    is_external: yesNo(table.kind === "EXTERNAL TABLE"),
    enable_schema_evolution: yesNo(table.props.ENABLE_SCHEMA_EVOLUTION),
    is_event: yesNo(table.kind === "EVENT TABLE"),
    is_hybrid: yesNo(table.kind === "HYBRID TABLE"),
    is_iceberg: yesNo(table.iceberg || table.kind === "ICEBERG TABLE"),
    is_dynamic: yesNo(table.refresh),
    is_immutable: "N",
    is_interactive: yesNo(table.interactive),
    row_timestamp: onOff(table.props.ROW_TIMESTAMP),
    error_logging: onOff(table.props.ERROR_LOGGING),
  };
}

function dynamicRow(table: Relation, ctx: Context): Partial<Row> {
  const { props } = table;
  const { quirks } = ctx;
  const {
    mode,
    modeReason,
    suspended,
    lastSuspendedOn,
    dataTimestamp,
    frozenWhere,
    executeAs,
    secondaryRoles,
    backfillFrom,
  } = table.refresh!;
  const frozen = (word: string): string | undefined =>
    frozenWhere && (quirks.frozenWhereColumn === "clause" ? `${word} WHERE (${frozenWhere})` : frozenWhere);
  return {
    ...storageCells(table, ctx),
    target_lag: props.TARGET_LAG ? formatLag(props.TARGET_LAG) : quirks.disabledSchedulerLag,
    refresh_mode: mode,
    refresh_mode_reason: modeReason,
    warehouse: props.WAREHOUSE,
    text: textOf(table, ctx),
    scheduling_state: suspended ? "SUSPENDED" : quirks.activeSchedulingState,
    last_suspended_on: timestamp(lastSuspendedOn),
    is_clone: trueFalse(table.cloned),
    is_replica: "false",
    is_iceberg: trueFalse(table.iceberg),
    execute_as_user: executeAs && (ctx.catalog.child(ACCOUNT_ID, "USER", executeAs)?.name ?? "INVALID"),
    secondary_role_names: secondaryRoles && String(secondaryRoles),
    backfill_from: backfillFrom,
    data_timestamp: timestamp(dataTimestamp),
    immutable_where: frozen("IMMUTABLE"),
    frozen_where: frozen("FROZEN"),
    initialization_warehouse: props.INITIALIZATION_WAREHOUSE ?? "",
    scheduler: props.SCHEDULER,
    configured_refresh_mode: props.REFRESH_MODE ?? "AUTO",
    ...(!may(ctx, "watch refreshes", table) && {
      warehouse: "",
      scheduling_state: "",
      last_suspended_on: null,
    }),
  };
}

function interactiveRow(table: Relation, ctx: Context): Partial<Row> {
  const { refresh, props } = table;
  if (!refresh) return storageCells(table, ctx);
  return {
    ...dynamicRow(table, ctx),
    ...(!ctx.quirks.initializationWarehouseShown && { initialization_warehouse: "" }),
    refresh_warehouse: props.WAREHOUSE,
    scheduling_state: refresh.suspended ? "SUSPENDED" : "ACTIVE",
    last_completed_refresh_state: refresh.lastFailure ?? "SUCCEEDED",
    latest_data_timestamp: timestamp(refresh.dataTimestamp),
  };
}

function viewRow(view: Relation, ctx: Context): Partial<Row> {
  const base = view.base && ctx.catalog.get(view.base.id);
  const [source_database_name, source_schema_name, source_table_name] = base
    ? ctx.catalog.pathOf(base)
    : (view.base?.path ?? []);
  const invalid = invalidReason(ctx, view);
  return {
    ...storageCells(view, ctx),
    reserved: "",
    text: textOf(view, ctx),
    is_secure: trueFalse(view.secure),
    is_materialized: trueFalse(view.base),
    source_database_name,
    source_schema_name,
    source_table_name: view.interactive && !ctx.quirks.interactiveViewSource ? "" : source_table_name,
    refreshed_on: new Date(view.createdOn),
    compacted_on: new Date(view.createdOn),
    invalid: trueFalse(invalid),
    invalid_reason: invalid,
    behind_by: "0s",
  };
}

function describe(relation: Relation, ctx: Context): Result {
  const inKey = (type: string, { name }: Column): string =>
    yesNo(relation.constraints.some((it) => it.type === type && it.columns.includes(name)));
  const mask = ({ name }: Column): string | undefined => {
    const use = relation.policies.find(({ kind, column }) => kind === "MASKING POLICY" && column === name);
    const policy = use && ctx.catalog.get(use.policy);
    return policy && (policyNameShown(ctx, policy) ?? "Unknown Policy!");
  };
  return tabulate(
    "name, type, kind, null?, default, primary key, unique key, check, expression, comment, policy name, privacy domain",
    relation.columns.map((column) => ({
      name: column.name,
      type: column.type + (column.collation ? ` COLLATE '${column.collation}'` : ""),
      kind: column.expression ? "VIRTUAL" : "COLUMN",
      expression: column.expression,
      "null?": yesNo(column.nullable),
      default: column.default ?? column.identity,
      "primary key": inKey("PRIMARY KEY", column),
      "unique key": inKey("UNIQUE", column),
      comment: column.comment || null,
      "policy name": mask(column),
    })),
  );
}

const showColumns: Statement = (p) => {
  const like = parseLike(p);
  const scope = parseScope(p, ["TABLE", "VIEW"]);
  if (scope.path) scope.level ??= "TABLE";
  return (ctx) => {
    const records: Partial<Row>[] = [];
    for (const relation of inScope<Relation>(ctx, "TABLE", scope, () => true)) {
      if (records.length >= MAX_ROWS) break;
      const place = commonCells(relation, ctx);
      for (const column of relation.columns.filter(({ name }) => like(name))) {
        records.push({
          ...place,
          table_name: relation.name,
          column_name: column.name,
          data_type: typeAsJson(column.type, column.nullable, column.collation),
          "null?": column.nullable ? "true" : "NOT_NULL",
          default: column.default ?? "",
          kind: column.expression ? "VIRTUAL_COLUMN" : "COLUMN",
          expression: column.expression ?? "",
          comment: column.comment ?? "",
          autoincrement: column.identity ?? "",
        });
      }
    }
    const columns = `table_name, schema_name, column_name, data_type, null?, default, kind, expression, comment,
      database_name, autoincrement, schema_evolution_record`;
    return shown(ctx, "COLUMNS", columns, records.slice(0, MAX_ROWS));
  };
};

export const relationListings: Statements = {
  ...showStatement<Relation>("TABLES", {
    kind: "TABLE",
    history: true,
    row: tableRow,
    columns: `created_on, name, database_name, schema_name, kind, comment, cluster_by, rows, bytes, owner,
      retention_time, automatic_clustering, change_tracking, search_optimization, search_optimization_progress,
      search_optimization_bytes, is_external, enable_schema_evolution, owner_role_type, is_event, is_hybrid,
      is_iceberg, is_dynamic, is_immutable, is_interactive, row_timestamp, error_logging`,
  }),
  ...showStatement<Relation>("OBJECTS", {
    kind: "TABLE",
    includes: () => true,
    row: (relation, ctx) => ({
      ...tableRow(relation, ctx),
      kind: TABLE_KINDS.includes(relation.kind) ? "TABLE" : "VIEW",
    }),
    columns: `created_on, name, database_name, schema_name, kind, comment, cluster_by, rows, bytes, owner,
      retention_time, owner_role_type, is_hybrid, is_dynamic, is_iceberg, is_interactive`,
  }),
  ...showStatement<Relation>("DYNAMIC TABLES", {
    kind: "DYNAMIC TABLE",
    row: dynamicRow,
    includes: ({ refresh, interactive }, { quirks }) =>
      refresh !== undefined && (!interactive || quirks.interactiveListedAsDynamic),
    columns: ({
      quirks,
    }) => `created_on, name, database_name, schema_name, cluster_by, rows, bytes, owner, target_lag,
      refresh_mode, refresh_mode_reason, warehouse, comment, text, automatic_clustering, scheduling_state,
      last_suspended_on, is_clone, is_replica, is_iceberg, data_timestamp, owner_role_type, execute_as_user,
      secondary_role_names, insert_only_inputs, immutable_where, initialization_warehouse, backfill_from, scheduler,
      frozen_where${quirks.configuredRefreshModeColumn ? ", configured_refresh_mode" : ""}`,
  }),
  ...showStatement<Relation>("INTERACTIVE TABLES", {
    kind: "INTERACTIVE TABLE",
    row: interactiveRow,
    columns: `created_on, name, database_name, schema_name, cluster_by, rows, bytes, owner, target_lag,
      refresh_warehouse, comment, text, scheduling_state, owner_role_type, initialization_warehouse,
      last_completed_refresh_state, latest_data_timestamp`,
  }),
  ...showStatement<Relation>("HYBRID TABLES", {
    kind: "HYBRID TABLE",
    row: storageCells,
    columns: "created_on, name, database_name, schema_name, owner, rows, bytes, comment, owner_role_type",
  }),
  ...showStatement<Relation>("VIEWS", {
    kind: "VIEW",
    row: viewRow,
    columns: `created_on, name, reserved, database_name, schema_name, owner, comment, text, is_secure,
      is_materialized, owner_role_type, change_tracking`,
  }),
  ...showStatement<Relation>("MATERIALIZED VIEWS", {
    kind: "MATERIALIZED VIEW",
    row: viewRow,
    onStandard: "materializedViewsOnStandard",
    cutsOff: true,
    unpaged: true,
    columns: `created_on, name, reserved, database_name, schema_name, cluster_by, rows, bytes, source_database_name,
      source_schema_name, source_table_name, refreshed_on, compacted_on, owner, invalid, invalid_reason, behind_by,
      comment, text, is_secure, automatic_clustering, owner_role_type`,
  }),
  "SHOW COLUMNS": showColumns,
  ...describeStatement("OBJECT", describe, "TABLE"),
  ...describeStatement("OBJECT", describe, "VIEW"),
  ...describeStatement("DYNAMIC TABLE", describe),
  ...describeStatement("INTERACTIVE TABLE", describe),
  ...describeStatement("MATERIALIZED VIEW", describe),
  ...describeStatement("EVENT TABLE", describe),
  ...describeStatement("EXTERNAL TABLE", describe),
  ...describeStatement("ICEBERG TABLE", describe),
};
