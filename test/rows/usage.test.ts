import { expect, test } from "vitest";
import { afterStart, HOUR, MINUTE, START, startShop } from "./fixtures";

const USAGE = "SNOWFLAKE.ACCOUNT_USAGE";

test("a row shows only once its view's delay has passed", async () => {
  const { mock, column } = await startShop();
  const delays = {
    QUERY_HISTORY: 45 * MINUTE,
    TASK_HISTORY: 45 * MINUTE,
    AGGREGATE_QUERY_HISTORY: 3 * HOUR,
    QUERY_ACCELERATION_ELIGIBLE: 3 * HOUR,
    QUERY_ACCELERATION_HISTORY: 3 * HOUR,
    WAREHOUSE_METERING_HISTORY: 3 * HOUR,
    DYNAMIC_TABLE_REFRESH_HISTORY: 3 * HOUR,
  };
  for (const view of Object.keys(delays)) mock.fillUsage(view, [{}]);
  const counts = Object.keys(delays)
    .map((view) => `SELECT COUNT(*) FROM ${USAGE}.${view}`)
    .join(" UNION ALL ");
  for (const age of [45 * MINUTE - 1, 45 * MINUTE, 3 * HOUR - 1, 3 * HOUR]) {
    await mock.advance(+START + age - +mock.now());
    expect(await column(counts)).toEqual(Object.values(delays).map((delay) => Number(age >= delay)));
  }
  const attributed = `SELECT credits_attributed_compute_queries FROM ${USAGE}.WAREHOUSE_METERING_HISTORY`;
  expect(await column(attributed)).toEqual([null]);
  await mock.advance(3 * HOUR);
  expect(await column(attributed)).toEqual([0]);
});

test("objects and arrays are read with paths, and omitted columns are neutral", async () => {
  const { mock, rows } = await startShop();
  const errors = [
    { code: "000630", message: "it's late", count: 3 },
    { code: "1", message: "x", count: 1 },
  ];
  mock.fillUsage("AGGREGATE_QUERY_HISTORY", [
    { interval_start_time: afterStart(-4 * HOUR), calls: 10, total_elapsed_time: { p99: 250.5 }, errors },
    { INTERVAL_START_TIME: afterStart(-5 * HOUR) },
  ]);
  const view = `${USAGE}.AGGREGATE_QUERY_HISTORY`;
  const sql = `SELECT calls, total_elapsed_time:"p99"::FLOAT, execution_time:"p99.9"::FLOAT, ARRAY_SIZE(errors), interval_end_time`;
  expect(await rows(`${sql} FROM ${view} ORDER BY 1`)).toEqual([
    [1, 0, 0, 0, afterStart(-5 * HOUR + MINUTE)],
    [10, 250.5, 0, 2, afterStart(-4 * HOUR + MINUTE)],
  ]);
  expect(
    await rows(`SELECT SUM(e.value:"count"::NUMBER) FROM ${view} h, LATERAL FLATTEN(input => h.errors) e`),
  ).toEqual([[4]]);
  expect(await mock.execute(`SELECT * FROM ${view} WHERE calls = 10`)).toMatchObject([
    { ERRORS: errors, QUERY_TEXT: null },
  ]);
  await expect(rows(`SELECT fault_handling_time FROM ${view}`)).rejects.toMatchObject({ code: "000904" });
});

test.each([
  ["LOGIN_HISTORY", {}, /no usage view LOGIN_HISTORY/],
  ["AGGREGATE_QUERY_HISTORY", { fault_handling_time: 1 }, /no column FAULT_HANDLING_TIME/],
  ["AGGREGATE_QUERY_HISTORY", { total_elapsed_time: { p95: 1 } }, /no field "p95"/],
  ["QUERY_HISTORY", { start_time: "soon" }, /START_TIME is TIMESTAMP_LTZ/],
])("filling %s with %j is refused", async (view, row, message) => {
  const { mock } = await startShop();
  expect(() => mock.fillUsage(view, [row])).toThrow(message);
});

test("a table function has no delay, and limits its rows before the WHERE", async () => {
  const { mock, column } = await startShop();
  const query = (at) => ({
    warehouse_name: "WH",
    end_time: afterStart(-at * 1000),
    execution_status: at < 100 ? "SUCCESS" : "FAIL",
  });
  mock.fillUsage("QUERY_HISTORY", [
    ...Array.from({ length: 150 }, (_, at) => query(at)),
    { ...query(120), warehouse_name: "OTHER" },
  ]);
  const failures = (values) =>
    column(`SELECT COUNT(*) FROM TABLE(INFORMATION_SCHEMA.QUERY_HISTORY_BY_WAREHOUSE(WAREHOUSE_NAME => 'wh'${values}))
      WHERE execution_status = 'FAILED_WITH_ERROR'`);
  expect(await failures("")).toEqual([0]);
  expect(await failures(", RESULT_LIMIT => 10000")).toEqual([50]);
  expect(await failures(", END_TIME_RANGE_END => DATEADD(second, -140, CURRENT_TIMESTAMP())")).toEqual([10]);
  await expect(failures(", RESULT_LIMIT => 10001")).rejects.toThrow(/from 1 to 10000/);
  await expect(failures(", END_TIME_RANGE_START => DATEADD(day, -8, CURRENT_TIMESTAMP())")).rejects.toThrow(
    /7 days/,
  );
});

test("the task history has the mock's own runs, and the function also the next one", async () => {
  const { mock, run, rows } = await startShop();
  await run("CREATE TASK broken SCHEDULE = '30 minutes' AS SELECT 1 / 0", "ALTER TASK broken RESUME");
  await mock.advance(80 * MINUTE);
  const runs = (source) =>
    rows(`SELECT state, error_code, scheduled_time FROM ${source} ORDER BY scheduled_time`);
  const failure = (minutes) => ["FAILED", "100051", afterStart(minutes * MINUTE)];
  expect(await runs(`${USAGE}.TASK_HISTORY`)).toEqual([failure(30)]);
  expect(await runs("TABLE(INFORMATION_SCHEMA.TASK_HISTORY(TASK_NAME => 'broken'))")).toEqual([
    failure(30),
    failure(60),
    ["SCHEDULED", null, afterStart(90 * MINUTE)],
  ]);
});

test("acceleration is estimated for eligible queries only", async () => {
  const { mock, column } = await startShop();
  mock.fillUsage(
    "QUERY_HISTORY",
    ["big", "small"].map((query_id) => ({ query_id, total_elapsed_time: 100_000 })),
  );
  mock.fillUsage("QUERY_ACCELERATION_ELIGIBLE", [
    { query_id: "big", eligible_query_acceleration_time: 60, upper_limit_scale_factor: 3 },
  ]);
  const estimate = (id) => column(`SELECT PARSE_JSON(SYSTEM$ESTIMATE_QUERY_ACCELERATION('${id}'))`);
  expect(await estimate("big")).toEqual([
    {
      estimatedQueryTimes: { 1: 70, 2: 60, 3: 55 },
      originalQueryTime: 100,
      queryUUID: "big",
      status: "eligible",
      upperLimitScaleFactor: 3,
    },
  ]);
  expect(await estimate("small")).toMatchObject([{ estimatedQueryTimes: {}, status: "ineligible" }]);
  await expect(estimate("none")).rejects.toThrow(/not found/);
});
