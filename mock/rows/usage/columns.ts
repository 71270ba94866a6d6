// The documented columns of the usage views and of the table functions, grouped by type.
import { list } from "../../result";

/** Types by column name. STATISTICS is an OBJECT of `avg`, `p99` and the like. */
export type Types = Record<string, string>;

function typed(groups: Record<string, string>): Types {
  return Object.fromEntries(
    Object.entries(groups).flatMap(([type, names]) =>
      list(names.toUpperCase()).map((name) => [name, type === "NUMBER" ? "NUMBER(38,0)" : type]),
    ),
  );
}

function without(types: Types, names: string): Types {
  const omitted = list(names.toUpperCase());
  return Object.fromEntries(Object.entries(types).filter(([name]) => !omitted.includes(name)));
}

const HASHES = typed({
  VARCHAR: "query_hash, query_parameterized_hash",
  NUMBER: "query_hash_version, query_parameterized_hash_version",
});
const QUERY_CONTEXT = `query_text, database_name, schema_name, query_type, user_name, role_name, role_type,
  warehouse_name, warehouse_size, warehouse_type, query_tag, release_version, outbound_data_transfer_cloud,
  outbound_data_transfer_region, inbound_data_transfer_cloud, inbound_data_transfer_region`;
const MEASURES = `total_elapsed_time, bytes_scanned, bytes_written_to_result, rows_produced, rows_inserted,
  compilation_time, execution_time, queued_provisioning_time, queued_repair_time, queued_overload_time,
  transaction_blocked_time, outbound_data_transfer_bytes, inbound_data_transfer_bytes,
  external_function_total_invocations, external_function_total_sent_rows, external_function_total_received_rows,
  external_function_total_sent_bytes, external_function_total_received_bytes, query_acceleration_bytes_scanned,
  query_acceleration_partitions_scanned, query_acceleration_upper_limit_scale_factor`;
/** What the views have and the table function lacks. */
const VIEW_MEASURES = `bytes_written, bytes_read_from_result, rows_updated, rows_deleted, rows_unloaded,
  bytes_deleted, partitions_scanned, partitions_total, bytes_spilled_to_local_storage,
  bytes_spilled_to_remote_storage, bytes_sent_over_the_network, list_external_files_time, query_load_percent,
  child_queries_wait_time`;
const VIEW_IDS = "database_id, schema_id, warehouse_id";

export const QUERY_HISTORY = {
  ...typed({
    VARCHAR: `query_id, ${QUERY_CONTEXT}, execution_status, error_message, secondary_role_stats, query_retry_cause,
      user_type, user_database_name, user_database_id, user_schema_name, user_schema_id, agent_type`,
    TIMESTAMP_LTZ: "start_time, end_time",
    NUMBER: `${VIEW_IDS}, session_id, authn_event_id, cluster_number, error_code, transaction_id, ${MEASURES},
      ${VIEW_MEASURES}, rows_written_to_result, query_retry_time, fault_handling_time`,
    FLOAT: "percentage_scanned_from_cache, credits_used_cloud_services",
    BOOLEAN: "is_client_generated_statement",
    ARRAY: "bind_values",
  }),
  ...HASHES,
};

export const QUERY_HISTORY_FUNCTION = without(
  QUERY_HISTORY,
  `${VIEW_IDS}, ${VIEW_MEASURES}, percentage_scanned_from_cache, role_type, user_database_id, user_schema_id`,
);

export const AGGREGATE_QUERY_HISTORY = typed({
  TIMESTAMP_LTZ: "interval_start_time, interval_end_time",
  VARCHAR: `query_parameterized_hash, ${QUERY_CONTEXT}`,
  NUMBER: `calls, ${VIEW_IDS}, session_id, hybrid_table_requests_throttled_count`,
  BOOLEAN: "is_client_generated_statement",
  ARRAY: "errors",
  STATISTICS: `${MEASURES}, ${VIEW_MEASURES}, percentage_scanned_from_cache, credits_used_cloud_services`,
});

export const QUERY_ACCELERATION_ELIGIBLE = {
  ...typed({
    VARCHAR: "query_id, query_text, warehouse_name, warehouse_size",
    TIMESTAMP_LTZ: "start_time, end_time",
    NUMBER: "eligible_query_acceleration_time, upper_limit_scale_factor",
  }),
  ...HASHES,
};

export const QUERY_ACCELERATION_HISTORY = typed({
  TIMESTAMP_LTZ: "start_time, end_time",
  "NUMBER(38,9)": "credits_used",
  NUMBER: "warehouse_id",
  VARCHAR: "warehouse_name",
});

export const WAREHOUSE_METERING_HISTORY = {
  ...QUERY_ACCELERATION_HISTORY,
  ...typed({
    "NUMBER(38,9)": "credits_used_compute, credits_used_cloud_services, credits_attributed_compute_queries",
  }),
};

export const TASK_HISTORY = {
  ...typed({
    VARCHAR: `name, query_text, condition_text, schema_name, database_name, state, return_value, query_id, error_code,
      error_message, root_task_id, scheduled_from, config, graph_run_group_id, graph_id`,
    TIMESTAMP_LTZ: "scheduled_time, query_start_time, completed_time",
    NUMBER:
      "task_schema_id, task_database_id, graph_version, run_id, attempt_number, instance_id, spcs_job_id",
    OBJECT: "backfill_info",
  }),
  ...HASHES,
};

export const TASK_HISTORY_FUNCTION = {
  ...without(TASK_HISTORY, "task_schema_id, task_database_id, instance_id"),
  NEXT_SCHEDULED_TIME: "TIMESTAMP_LTZ",
};

const TABLE_NAMES = "name, schema_name, database_name, qualified_name";

export const DYNAMIC_TABLE_REFRESH_HISTORY = typed({
  VARCHAR: `${TABLE_NAMES}, state, state_code, state_message, query_id, refresh_action, reinit_reason, refresh_trigger`,
  TIMESTAMP_LTZ: "data_timestamp, refresh_start_time, refresh_end_time, completion_target",
  TIMESTAMP_NTZ: "graph_history_valid_from",
  NUMBER: "id, schema_id, database_id, target_lag_sec",
  OBJECT: "last_completed_dependency, statistics",
});

export const REFRESH_HISTORY_FUNCTION = without(DYNAMIC_TABLE_REFRESH_HISTORY, "id, schema_id, database_id");

export const DYNAMIC_TABLES = typed({
  VARCHAR: `${TABLE_NAMES}, target_lag_type, last_completed_refresh_state, last_completed_refresh_state_code,
    last_completed_refresh_state_message, executing_refresh_query_id`,
  NUMBER: "target_lag_sec, mean_lag_sec, maximum_lag_sec, time_above_target_lag_sec",
  FLOAT: "time_within_target_lag_ratio",
  TIMESTAMP_LTZ: "latest_data_timestamp",
  OBJECT: "scheduling_state, recommendations",
});
