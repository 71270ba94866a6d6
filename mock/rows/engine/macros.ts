// Snowflake functions that the translator leaves as they are, or translates to something with another meaning.

const asText = "CASE WHEN typeof(x) = 'JSON' THEN to_json(x) ->> '$' ELSE x::VARCHAR END";
const toTime = (type: string): string =>
  `(x) AS CASE WHEN try_cast(x::VARCHAR AS DOUBLE) IS NULL THEN sf_to_varchar(x)::${type}
    ELSE to_timestamp(x::VARCHAR::DOUBLE)::${type} END`;

/** By Snowflake's name, in the engine's dialect. A macro may use those above it. */
const MACROS: Record<string, string> = {
  TO_VARCHAR: `(x) AS ${asText}`,
  TO_CHAR: "(x) AS sf_to_varchar(x)",
  TO_TIMESTAMP_LTZ: toTime("TIMESTAMPTZ"),
  TO_TIMESTAMP_NTZ: toTime("TIMESTAMP"),
  TO_TIMESTAMP: toTime("TIMESTAMP"),
  DATEADD: "(part, n, x) AS x + (n::BIGINT || ' ' || part)::INTERVAL",
  DATEDIFF: "(part, a, b) AS date_diff(part, a::TIMESTAMP, b::TIMESTAMP)",
  CONVERT_TIMEZONE:
    "(zone, x) AS timezone(zone, x::TIMESTAMPTZ), (a, b, x) AS timezone(b, timezone(a, x::TIMESTAMP))",
  COUNT_IF: "(x) AS count(CASE WHEN x THEN 1 END)",
  APPROX_PERCENTILE: "(x, fraction) AS quantile_cont(x::DOUBLE, fraction)",
  EQUAL_NULL: "(a, b) AS a IS NOT DISTINCT FROM b",
  UUID_STRING: "() AS uuid()::VARCHAR",
  HASH_BITS: "(x) AS (hash(x)::HUGEINT - 9223372036854775808)::BIGINT",
  UNIFORM_WHOLE: "(low, high) AS (low + floor(random() * (high - low + 1)))::BIGINT",
  UNIFORM_REAL: "(low, high) AS low + random() * (high - low)",
  PARSE_JSON: "(x) AS json(x)",
  TRY_PARSE_JSON: "(x) AS try_cast(x AS JSON)",
  TRY_TO_GEOGRAPHY: "(x) AS x::VARCHAR",
  TRY_TO_GEOMETRY: "(x) AS x::VARCHAR",
  TO_VARIANT: "(x) AS to_json(x)",
  TO_JSON: "(x) AS to_json(x)::VARCHAR || ''",
  WITHOUT_NULLS: "(x) AS json_merge_patch('{}', x)",
  GET: `(x, key) AS json_extract(to_json(x), CASE WHEN typeof(key) = 'VARCHAR'
    THEN '/' || replace(replace(key::VARCHAR, '~', '~0'), '/', '~1') ELSE '$[' || key::BIGINT || ']' END)`,
  ARRAY_SIZE: "(x) AS json_array_length(to_json(x))::BIGINT",
  ARRAY_TO_STRING: "(x, separator) AS array_to_string(to_json(x) ->> '$[*]', separator)",
  GENERATOR: "(n) AS TABLE SELECT NULL AS nothing FROM range(n::BIGINT)",
  FLATTEN: `(x) AS TABLE SELECT 1::BIGINT AS "SEQ", CASE WHEN json_type(to_json(x)) = 'OBJECT' THEN e.key END AS "KEY",
    ltrim(e.fullkey, '$.') AS "PATH", CASE WHEN json_type(to_json(x)) = 'ARRAY' THEN e.key::BIGINT END AS "INDEX",
    e.value AS "VALUE", to_json(x) AS "THIS" FROM json_each(to_json(x)) e`,
  FLATTEN_OUTER: "(x) AS TABLE SELECT f.* FROM (SELECT 1) LEFT JOIN sf_flatten(x) f ON TRUE",
};

export const MACRO_DEFINITIONS = Object.entries(MACROS).map(
  ([name, body]) => `CREATE MACRO sf_${name}${body}`,
);

export const hasMacro = (name: string): boolean => Object.hasOwn(MACROS, name);

export const macro = (name: string, ...values: string[]): string => `sf_${name}(${values.join(", ")})`;

/** One of the engine's own functions is called `sf_native_<name>` while it passes through the translator. */
export const withNativeNames = (sql: string): string =>
  sql.replaceAll(/('[^']*'|"[^"]*")|\bsf_native_/gi, (_, kept: string | undefined) => kept ?? "");
