// Usage histories with a known cause. Each takes the mock and a warehouse's stored name.
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const GB = 2 ** 30;

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
export const ago = (mock, ms) => new Date(+mock.now() - ms);

/** Ten-second queries, one after another from two days ago. `fields` may depend on the query's number. */
export function queries(
  mock,
  warehouse_name,
  count,
  fields = (_at) => ({}),
  { every = 10_000, from = 2 * DAY } = {},
) {
  const rows = times(count, (at) => ({
    query_id: `${warehouse_name}-${from}-${at}`,
    warehouse_name,
    warehouse_size: "X-Small",
    start_time: ago(mock, from - at * every),
    execution_time: 10_000,
    total_elapsed_time: 10_000,
    ...fields(at),
  }));
  mock.fillUsage("QUERY_HISTORY", rows);
  return rows;
}

export function metering(mock, warehouse_name, hours, credits, attributed, from = 2 * DAY) {
  const row = (at) => ({
    warehouse_name,
    start_time: ago(mock, from - at * HOUR),
    credits_used: credits,
    credits_used_compute: credits,
    credits_attributed_compute_queries: attributed,
  });
  mock.fillUsage("WAREHOUSE_METERING_HISTORY", times(hours, row));
}

export function markEligible(mock, rows, seconds, upper_limit_scale_factor) {
  const eligible = ({ query_id, warehouse_name, start_time }) => ({
    query_id,
    warehouse_name,
    start_time,
    eligible_query_acceleration_time: seconds,
    upper_limit_scale_factor,
  });
  mock.fillUsage("QUERY_ACCELERATION_ELIGIBLE", rows.map(eligible));
}

export const taking = (seconds) => ({ execution_time: seconds * 1000, total_elapsed_time: seconds * 1000 });

/** Five days of 100-second scans without the service, then five with it. */
export function accelerated(mock, name, { seconds, credits, factor = 2 }) {
  for (let day = 0; day < 10; day++) {
    const from = (11 - day) * DAY;
    const served = {
      ...taking(seconds),
      query_acceleration_bytes_scanned: GB,
      query_acceleration_upper_limit_scale_factor: factor,
    };
    const rows = queries(mock, name, 4, () => (day < 5 ? taking(100) : served), { from });
    metering(mock, name, 1, 1, 1, from);
    if (day < 5) markEligible(mock, rows, 60, factor);
    else
      mock.fillUsage("QUERY_ACCELERATION_HISTORY", [
        { warehouse_name: name, start_time: ago(mock, from), credits_used: credits },
      ]);
  }
}

export const served = (cachedShare = 1) => ({
  ...taking(0.1),
  warehouse_type: "INTERACTIVE",
  bytes_scanned: GB,
  percentage_scanned_from_cache: cachedShare,
  query_parameterized_hash: "quick",
});

/** Some rerouted queries show the time of the abandoned attempt, and some only another type of warehouse. */
export const rerouted = (at, seconds) => ({
  ...served(0),
  ...taking(seconds),
  ...(at % 4 === 0 ? { fault_handling_time: 5000 } : { warehouse_type: "STANDARD", warehouse_size: "Large" }),
  query_parameterized_hash: "slow",
  query_text: "SELECT 'a private value'",
});

export function refreshes(mock, name, actions: string[], fields = {}) {
  const row = (refresh_action, at) => ({
    database_name: "SHOP",
    schema_name: "SERVING",
    name,
    refresh_action,
    data_timestamp: ago(mock, DAY - at * HOUR),
    refresh_end_time: ago(mock, DAY - at * HOUR - MINUTE),
    ...fields,
  });
  mock.fillUsage("DYNAMIC_TABLE_REFRESH_HISTORY", actions.map(row));
}
