import { expect, test } from "vitest";
import { afterStart, HOUR, MINUTE, START, startShop } from "./fixtures";

const AGE_OFF = [
  "INSERT INTO cold SELECT * FROM hot WHERE seen < CURRENT_TIMESTAMP()",
  "DELETE FROM hot WHERE seen < CURRENT_TIMESTAMP()",
];

async function tiered(statements: string[], options?) {
  const shop = await startShop(options);
  await shop.run(
    "CREATE TABLE hot (id NUMBER, seen TIMESTAMP_LTZ)",
    "CREATE TABLE cold (id NUMBER, seen TIMESTAMP_LTZ)",
    "INSERT INTO hot VALUES (1, CURRENT_TIMESTAMP()), (2, DATEADD(millisecond, 3600500, CURRENT_TIMESTAMP()))",
    `CREATE TASK age_off SCHEDULE = '60 minutes' AS BEGIN ${statements.join("; ")}; END`,
    "ALTER TASK age_off RESUME",
  );
  const tiers = async () => [
    await shop.column("SELECT id FROM hot ORDER BY id"),
    await shop.column("SELECT id FROM cold ORDER BY id"),
  ];
  return { ...shop, tiers };
}

test.each([1, 2, 3, 4])(
  "a task that fails at statement %i of its transaction changes nothing",
  async (statement) => {
    const { mock, tiers } = await tiered(["BEGIN TRANSACTION", ...AGE_OFF, "COMMIT"]);
    mock.failInTask({ task: "s.age_off", statement });
    await mock.advance(HOUR);
    expect(await tiers()).toEqual([[1, 2], []]);
    await mock.advance(HOUR);
    expect(await tiers()).toEqual([[], [1, 2]]);
    expect(mock.taskHistory.map(({ state }) => state)).toEqual(["FAILED", "SUCCEEDED"]);
  },
);

test("without a transaction, the statements before the failure stand", async () => {
  const { mock, tiers } = await tiered(AGE_OFF);
  mock.failInTask({ task: "another", statement: 1 });
  mock.failInTask({ statement: 2 });
  await mock.advance(HOUR);
  expect(await tiers()).toEqual([[1, 2], [1]]);
});

test("a cutoff that is computed twice loses a row when time passes between statements", async () => {
  const { mock, tiers } = await tiered(AGE_OFF, { taskStatementMs: 1000 });
  await mock.advance(HOUR);
  expect(await tiers()).toEqual([[], [1]]);
});

test("a cutoff that is kept in a variable does not", async () => {
  const once = AGE_OFF.map((sql) => sql.replace("CURRENT_TIMESTAMP()", ":cutoff"));
  const { mock, tiers } = await tiered(["LET cutoff TIMESTAMP_LTZ := CURRENT_TIMESTAMP()", ...once], {
    taskStatementMs: 1000,
  });
  await mock.advance(HOUR);
  expect(await tiers()).toEqual([[2], [1]]);
});

const PIPELINE = [
  "CREATE TABLE t AS SELECT 1 AS n",
  "CREATE DYNAMIC TABLE d TARGET_LAG = '10 minutes' WAREHOUSE = wh AS SELECT 12 / n AS n FROM t",
  "CREATE INTERACTIVE TABLE live CLUSTER BY (n) TARGET_LAG = '30 minutes' WAREHOUSE = wh AS SELECT n FROM d",
];
const BOTH = "SELECT n FROM d UNION ALL SELECT n FROM live";

test("tables refresh by their lags", async () => {
  const { mock, run, column } = await startShop();
  await run(...PIPELINE, "UPDATE t SET n = 2");
  await mock.advance(9 * MINUTE);
  expect(await column(BOTH)).toEqual([12, 12]);
  await mock.advance(2 * MINUTE);
  expect(await column(BOTH)).toEqual([6, 12]);
  await mock.advance(20 * MINUTE);
  expect(await column(BOTH)).toEqual([6, 6]);
});

test("a refresh that fails keeps the old rows, and the fifth failure suspends the table", async () => {
  const { mock, run, column, rows } = await startShop();
  await run(...PIPELINE, "UPDATE t SET n = 0");
  await mock.advance(2 * HOUR);
  expect(await column(BOTH)).toEqual([12, 12]);
  const history =
    "TABLE(INFORMATION_SCHEMA.DYNAMIC_TABLE_REFRESH_HISTORY(NAME_PREFIX => 'shop.s.', ERROR_ONLY => TRUE))";
  expect(
    await rows(`SELECT name, state, state_code, COUNT(*) FROM ${history} GROUP BY ALL ORDER BY 1`),
  ).toEqual([
    ["D", "FAILED", "100051", 5],
    ["LIVE", "UPSTREAM_FAILED", null, 1],
  ]);
  const state = `SELECT scheduling_state:state::VARCHAR, last_completed_refresh_state, latest_data_timestamp,
    maximum_lag_sec, time_above_target_lag_sec FROM TABLE(shop.INFORMATION_SCHEMA.DYNAMIC_TABLES(NAME => 'd'))`;
  expect(await rows(state)).toEqual([["SUSPENDED", "FAILED", START, 7200, 6600]]);
});

test("an alert sees the time since its last success, and its action reads the condition's rows", async () => {
  const { mock, run, rows } = await startShop();
  await run(
    "CREATE TABLE events (id NUMBER, seen TIMESTAMP_LTZ)",
    "CREATE TABLE log (id NUMBER, seen TIMESTAMP_LTZ, noticed TIMESTAMP_LTZ)",
    "INSERT INTO events SELECT column1, DATEADD(minute, column2, CURRENT_TIMESTAMP()) FROM VALUES (1, 5), (2, 25)",
    `CREATE ALERT fresh SCHEDULE = '10 minutes' IF (EXISTS (SELECT * FROM events WHERE seen <= SNOWFLAKE.ALERT.SCHEDULED_TIME()
        AND seen > COALESCE(SNOWFLAKE.ALERT.LAST_SUCCESSFUL_SCHEDULED_TIME(), '2000-01-01'::TIMESTAMP_LTZ)))
      THEN INSERT INTO log SELECT *, CURRENT_TIMESTAMP() FROM TABLE(RESULT_SCAN(SNOWFLAKE.ALERT.GET_CONDITION_QUERY_UUID()))`,
    "ALTER ALERT fresh RESUME",
  );
  await mock.advance(40 * MINUTE);
  expect(mock.history.map(({ state }) => state)).toEqual([
    "TRIGGERED",
    "CONDITION_FALSE",
    "TRIGGERED",
    "CONDITION_FALSE",
  ]);
  expect(await rows("SELECT * FROM log ORDER BY id")).toEqual([
    [1, afterStart(5 * MINUTE), afterStart(10 * MINUTE)],
    [2, afterStart(25 * MINUTE), afterStart(30 * MINUTE)],
  ]);
});

test("an alert mails what its condition found", async () => {
  const { mock, run } = await startShop();
  await run(
    "CREATE NOTIFICATION INTEGRATION mail TYPE = EMAIL ENABLED = TRUE",
    `CREATE ALERT low SCHEDULE = '10 minutes' IF (EXISTS (SELECT 'nuts' AS item UNION ALL SELECT 'bolts')) THEN BEGIN
      LET items VARCHAR := (SELECT LISTAGG(item, ', ') WITHIN GROUP (ORDER BY item)
        FROM TABLE(RESULT_SCAN(SNOWFLAKE.ALERT.GET_CONDITION_QUERY_UUID())));
      CALL SYSTEM$SEND_EMAIL('mail', 'ops@example.com', 'Stock', 'Low: ' || :items);
    END`,
    "ALTER ALERT low RESUME",
  );
  await mock.advance(10 * MINUTE);
  expect(mock.emails).toMatchObject([{ body: "Low: bolts, nuts", sentAt: afterStart(10 * MINUTE) }]);
});
