// Snowflake's parameters: their defaults, their values and where they can be set.
import { list } from "../result";
import { literal } from "../sql/lexer";
import { boolean, choice, integer, type Reader, reference, text, withExamples } from "../sql/properties";
import { sizeUpTo } from "../sql/sizes";
import { metricSchedule } from "./metrics";

export interface Parameter {
  fallback: string | number | boolean;
  reader: Reader;
  /** Where it can be set, besides on the account. */
  levels: string[];
}

/** Parameters that differ only in name. */
function alike(
  names: string,
  fallback: Parameter["fallback"],
  reader: Reader,
  levels: string,
): Record<string, Parameter> {
  return Object.fromEntries(list(names).map((name) => [name, { fallback, reader, levels: list(levels) }]));
}

const CONTAINERS = "DATABASE, SCHEMA";
const STORAGE = `${CONTAINERS}, TABLE`;
const TASKS = `${CONTAINERS}, TASK`;
const SESSION = "SESSION, USER, TASK";
const taskSize = sizeUpTo("2X-Large");
const logLevel = choice("TRACE, DEBUG, INFO, WARN, ERROR, FATAL, OFF");
const like = (example: string): Reader => withExamples([literal(example)], (...given) => text(...given));

const OF_OBJECTS: Record<string, Parameter> = {
  ...alike("DATA_RETENTION_TIME_IN_DAYS", 1, integer(0, 90), STORAGE),
  ...alike("MAX_DATA_EXTENSION_TIME_IN_DAYS", 14, integer(0, 90), STORAGE),
  ...alike("DEFAULT_DDL_COLLATION, ICEBERG_DEFAULT_DDL_COLLATION", "", like("en-ci"), STORAGE),
  ...alike("DATA_METRIC_SCHEDULE", "60 MINUTE", metricSchedule, "TABLE"),
  ...alike("LOG_LEVEL", "OFF", logLevel, `${STORAGE}, ${SESSION}`),
  ...alike("LOG_EVENT_LEVEL", "OFF", logLevel, `${CONTAINERS}, ${SESSION}`),
  ...alike("TRACE_LEVEL", "OFF", choice("ALWAYS, ON_EVENT, PROPAGATE, OFF"), `${CONTAINERS}, ${SESSION}`),
  ...alike("METRIC_LEVEL", "NONE", choice("ALL, NONE"), `${CONTAINERS}, ${SESSION}`),
  ...alike("QUOTED_IDENTIFIERS_IGNORE_CASE", false, boolean, `${CONTAINERS}, ${SESSION}`),
  ...alike(
    `BASE_LOCATION_PREFIX, CATALOG, CATALOG_SYNC, CLASSIFICATION_PROFILE, DEFAULT_NOTEBOOK_COMPUTE_POOL_CPU,
    DEFAULT_NOTEBOOK_COMPUTE_POOL_GPU, DEFAULT_STREAMLIT_NOTEBOOK_WAREHOUSE, EXTERNAL_VOLUME`,
    "",
    text,
    CONTAINERS,
  ),
  ...alike(
    "ENABLE_CONSOLE_OUTPUT, REPLACE_INVALID_CHARACTERS, ROW_TIMESTAMP_DEFAULT",
    false,
    boolean,
    CONTAINERS,
  ),
  ...alike("ENABLE_DATA_COMPACTION", true, boolean, CONTAINERS),
  ...alike("STORAGE_SERIALIZATION_POLICY", "OPTIMIZED", choice("COMPATIBLE, OPTIMIZED"), CONTAINERS),
  ...alike("EVENT_TABLE", "", text, "DATABASE"),
  ...alike("PIPE_EXECUTION_PAUSED", false, boolean, "SCHEMA"),
  ...alike("ENABLE_USE_STABLE_PATH", true, boolean, "WAREHOUSE"),
  ...alike("FALLBACK_WAREHOUSE", "", reference("WAREHOUSE", "run on a warehouse"), "WAREHOUSE"),
  ...alike("MAX_CONCURRENCY_LEVEL", 8, integer(1), "WAREHOUSE"),
  ...alike("STATEMENT_QUEUED_TIMEOUT_IN_SECONDS", 0, integer(), `WAREHOUSE, ${SESSION}`),
  ...alike("STATEMENT_TIMEOUT_IN_SECONDS", 172800, integer(0, 604800), `WAREHOUSE, ${SESSION}`),
  ...alike("SERVERLESS_TASK_MAX_STATEMENT_SIZE", "X2Large", taskSize, TASKS),
  ...alike("SERVERLESS_TASK_MIN_STATEMENT_SIZE", "XSMALL", taskSize, TASKS),
  ...alike("SUSPEND_TASK_AFTER_NUM_FAILURES", 10, integer(), TASKS),
  ...alike("TASK_AUTO_RETRY_ATTEMPTS", 0, integer(0, 30), TASKS),
  ...alike("USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE", "Medium", taskSize, TASKS),
  ...alike("USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS", 30, integer(10, 604800), TASKS),
  ...alike("USER_TASK_TIMEOUT_MS", 3600000, integer(0, 604800000), TASKS),
  ...alike("NETWORK_POLICY", "", text, "USER"),
  ...alike("ENABLE_UNREDACTED_QUERY_SYNTAX_ERROR, PREVENT_UNLOAD_TO_INTERNAL_STAGES", false, boolean, "USER"),
};

const OF_SESSIONS: Record<string, Parameter> = {
  ...alike(
    `ABORT_DETACHED_QUERY, CLIENT_METADATA_REQUEST_USE_CONNECTION_CTX, CLIENT_RESULT_COLUMN_CASE_INSENSITIVE,
    CLIENT_SESSION_KEEP_ALIVE, ERROR_ON_NONDETERMINISTIC_UPDATE, JDBC_TREAT_TIMESTAMP_NTZ_AS_UTC,
    ODBC_TREAT_DECIMAL_AS_INT, STRICT_JSON_OUTPUT, TIMESTAMP_DAY_IS_ALWAYS_24H, TRANSACTION_ABORT_ON_ERROR`,
    false,
    boolean,
    SESSION,
  ),
  ...alike(
    `AUTOCOMMIT, ENABLE_UNLOAD_PHYSICAL_TYPE_OPTIMIZATION, ERROR_ON_NONDETERMINISTIC_MERGE,
    JDBC_TREAT_DECIMAL_AS_INT, JDBC_USE_SESSION_TIMEZONE, NOORDER_SEQUENCE_AS_DEFAULT, USE_CACHED_RESULT`,
    true,
    boolean,
    SESSION,
  ),
  ...alike("BINARY_INPUT_FORMAT, BINARY_OUTPUT_FORMAT", "HEX", choice("BASE64, HEX, UTF8, UTF-8"), SESSION),
  ...alike(
    "GEOGRAPHY_OUTPUT_FORMAT, GEOMETRY_OUTPUT_FORMAT",
    "GeoJSON",
    choice("WKT, WKB, EWKT, EWKB, GEOJSON"),
    SESSION,
  ),
  ...alike("DATE_INPUT_FORMAT, TIME_INPUT_FORMAT, TIMESTAMP_INPUT_FORMAT", "AUTO", like("YYYYMMDD"), SESSION),
  ...alike("DATE_OUTPUT_FORMAT", "YYYY-MM-DD", like("YYYYMMDD"), SESSION),
  ...alike("TIME_OUTPUT_FORMAT", "HH24:MI:SS", like("HH24MI"), SESSION),
  ...alike("TIMESTAMP_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM", like("YYYYMMDD"), SESSION),
  ...alike("TIMESTAMP_NTZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3", like("YYYYMMDD"), SESSION),
  ...alike("TIMESTAMP_LTZ_OUTPUT_FORMAT, TIMESTAMP_TZ_OUTPUT_FORMAT", "", like("YYYYMMDD"), SESSION),
  ...alike(
    "TIMESTAMP_TYPE_MAPPING",
    "TIMESTAMP_NTZ",
    choice("TIMESTAMP_LTZ, TIMESTAMP_NTZ, TIMESTAMP_TZ"),
    SESSION,
  ),
  ...alike("CLIENT_TIMESTAMP_TYPE_MAPPING", "TIMESTAMP_LTZ", choice("TIMESTAMP_LTZ, TIMESTAMP_NTZ"), SESSION),
  ...alike("TIMEZONE", "America/Los_Angeles", like("Europe/Oslo"), SESSION),
  ...alike("QUERY_TAG, S3_STAGE_VPCE_DNS_NAME", "", text, SESSION),
  ...alike("CLIENT_MEMORY_LIMIT", 1536, integer(), SESSION),
  ...alike("CLIENT_PREFETCH_THREADS", 4, integer(1, 10), SESSION),
  ...alike("CLIENT_RESULT_CHUNK_SIZE", 160, integer(16, 160), SESSION),
  ...alike("CLIENT_SESSION_KEEP_ALIVE_HEARTBEAT_FREQUENCY", 3600, integer(900, 3600), SESSION),
  ...alike("DEFAULT_NULL_ORDERING", "LAST", choice("FIRST, LAST"), SESSION),
  ...alike("HYBRID_TABLE_LOCK_TIMEOUT", 3600, integer(), SESSION),
  ...alike("JSON_INDENT", 2, integer(0, 16), SESSION),
  ...alike("LOCK_TIMEOUT", 43200, integer(), SESSION),
  ...alike("MULTI_STATEMENT_COUNT", 1, integer(), SESSION),
  ...alike("ROWS_PER_RESULTSET", 0, integer(), SESSION),
  ...alike("TRANSACTION_DEFAULT_ISOLATION_LEVEL", "READ COMMITTED", choice("READ COMMITTED"), SESSION),
  ...alike("TWO_DIGIT_CENTURY_START", 1970, integer(1900, 2100), SESSION),
  ...alike("UNSUPPORTED_DDL_ACTION", "ignore", choice("FAIL, IGNORE"), SESSION),
  ...alike("WEEK_OF_YEAR_POLICY", 0, integer(0, 1), SESSION),
  ...alike("WEEK_START", 0, integer(0, 7), SESSION),
  ...alike("SEARCH_PATH", "$current, $public", text, "SESSION, USER"),
  ...alike("SIMULATED_DATA_SHARING_CONSUMER", "", text, "SESSION, USER"),
};

const OF_ACCOUNT: Record<string, Parameter> = {
  ...alike("MIN_DATA_RETENTION_TIME_IN_DAYS", 0, integer(0, 90), "ACCOUNT"),
  ...alike("CORTEX_ENABLED_CROSS_REGION", "DISABLED", text, "ACCOUNT"),
  ...alike("CORTEX_MODELS_ALLOWLIST", "ALL", text, "ACCOUNT"),
  ...alike(
    `ALLOW_CLIENT_MFA_CACHING, ALLOW_ID_TOKEN, ENABLE_IDENTIFIER_FIRST_LOGIN, PERIODIC_DATA_REKEYING,
    PREVENT_UNLOAD_TO_INLINE_URL, REQUIRE_STORAGE_INTEGRATION_FOR_STAGE_CREATION,
    REQUIRE_STORAGE_INTEGRATION_FOR_STAGE_OPERATION`,
    false,
    boolean,
    "ACCOUNT",
  ),
};

/** In the order of SHOW PARAMETERS. */
export const PARAMETERS: Record<string, Parameter> = Object.fromEntries(
  Object.entries({ ...OF_OBJECTS, ...OF_SESSIONS, ...OF_ACCOUNT }).sort(([a], [b]) => (a < b ? -1 : 1)),
);
