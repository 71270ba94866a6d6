import { describe, expect, it } from "vitest";
import { HOUR, inSchema, MINUTE } from "./client";

describe("tasks", () => {
  it("guards a started graph, and runs it in order", async () => {
    const { mock, run, query, expectRefused } = await inSchema();
    await run(
      "CREATE TASK a SCHEDULE = '10 MINUTES' AS SELECT 1;",
      "CREATE TASK z FINALIZE = a AS SELECT 1",
      "CREATE TASK b AFTER a AS DELETE FROM nope",
      "CREATE TASK c AFTER b AS SELECT 1",
      ...["c", "b", "z", "a"].map((name) => `ALTER TASK ${name} RESUME`),
    );
    for (const sql of [
      "ALTER TASK a SET COMMENT = 'x'",
      "ALTER TASK c SUSPEND",
      "DROP TASK a",
      "CREATE TASK e AFTER c AS SELECT 1",
    ])
      await expectRefused(sql, "091421");
    await mock.advance(10 * MINUTE);
    expect(mock.taskHistory.map(({ name, state }) => `${name} ${state}`)).toEqual([
      "A SUCCEEDED",
      "B FAILED",
      "Z SUCCEEDED",
    ]);
    await mock.advance(3 * HOUR);
    expect(mock.taskHistory).toHaveLength(30);
    expect(await query("SHOW TASKS LIMIT 2")).toMatchObject([
      {
        state: "suspended",
        last_suspended_reason: "SUSPENDED_DUE_TO_ERRORS",
        definition: "SELECT 1",
        error_integration: "null",
      },
      { state: "started", allow_overlapping_execution: "null", task_relations: '{"Predecessors":["D.S.A"]}' },
    ]);
  });

  it("refuses what cannot run", async () => {
    const { run, expectRefused } = await inSchema();
    const scheduled = (schedule) => `CREATE TASK x SCHEDULE = '${schedule}' AS SELECT 1`;
    await run("CREATE TASK a AS SELECT 1");
    await expectRefused("ALTER TASK a RESUME", "091453");
    await expectRefused("CREATE TASK x AFTER nope AS SELECT 1", "091085");
    await expectRefused("CREATE TASK x SCHEDULE = '1 M' AFTER a AS SELECT 1", "091400");
    await expectRefused(
      "CREATE TASK x WAREHOUSE = w TARGET_COMPLETION_INTERVAL = '1 M' AS SELECT 1",
      "091857",
    );
    await expectRefused("CREATE TASK x AS BEGIN SELECT 1 END", "001003");
    await expectRefused(scheduled("USING CRON 0 0 * * * PST"), "091404");
    for (const bad of ["5M", "1 DAY", "USING CRON 0 0 * * 7 UTC", "USING CRON 60 0 * * * UTC"])
      await expectRefused(scheduled(bad), "091086");
  });

  it.each([
    ["30 1 3 11 * America/New_York", ["2030-11-03T05:30", "2030-11-03T06:30"]],
    ["30 2 9-11 3 * America/New_York", ["2030-03-09T07:30", "2030-03-11T06:30"]],
    ["0 0 L 2 * UTC", ["2030-02-28T00:00"]],
    ["0 0 1 JUL THUL UTC", ["2030-07-01T00:00", "2030-07-25T00:00"]],
    ["0 0 1 4/3 * UTC", ["2030-04-01T00:00", "2030-07-01T00:00", "2030-10-01T00:00"]],
  ])("fires %s at the right times of a year", async (cron, times) => {
    const { mock, run } = await inSchema();
    await run(`CREATE TASK a SCHEDULE = 'USING CRON ${cron}' AS SELECT 1`, "ALTER TASK a RESUME");
    await mock.advance(364 * 24 * HOUR);
    expect(mock.taskHistory.map(({ scheduledTime }) => scheduledTime.toISOString().slice(0, 16))).toEqual(
      times,
    );
  });

  it("runs a body that rebuilds a table on the task's warehouse", async () => {
    const { mock, run, row } = await inSchema();
    await run(
      "CREATE OR REPLACE TASK a WAREHOUSE = w AS CREATE OR REPLACE TABLE joined AS SELECT x.id, y.paid FROM t x JOIN t y ON x.id = y.id",
      "EXECUTE TASK a",
    );
    expect(mock.taskHistory).toMatchObject([{ state: "SUCCEEDED" }]);
    expect(await row("SHOW TABLES LIKE 'joined'")).toMatchObject({ rows: 2 });
  });
});

describe("scripting", () => {
  it("retries a resize until the warehouse has suspended", async () => {
    const { run, row } = await inSchema();
    await run("CREATE INTERACTIVE WAREHOUSE i INITIALLY_SUSPENDED = FALSE", "USE WAREHOUSE w");
    const block = `DECLARE tries INT DEFAULT 0; BEGIN
      ALTER WAREHOUSE i SUSPEND;
      FOR n IN 1 TO 5 DO
        BEGIN
          tries := tries + 1;
          ALTER WAREHOUSE i SET WAREHOUSE_SIZE = SMALL;
          BREAK;
        EXCEPTION WHEN STATEMENT_ERROR THEN
          IF (SQLCODE <> 90094 OR n = 5) THEN RAISE; ELSEIF (NOT n > 1) THEN NULL; ELSE CALL SYSTEM$WAIT(1); END IF;
        END;
      END FOR;
      RETURN 'tries: ' || tries;
    END`;
    expect(await row(`EXECUTE IMMEDIATE $$${block}$$`)).toEqual({ "anonymous block": "tries: 3" });
  });

  it("rolls back and raises again", async () => {
    const { row, expectRefused } = await inSchema();
    await expectRefused(
      `BEGIN LET n := 3; BEGIN TRANSACTION; INSERT INTO t (id) VALUES (:n); DELETE FROM nope; COMMIT;
      EXCEPTION WHEN OTHER THEN ROLLBACK; RAISE; END`,
      "002003",
    );
    expect(await row("SELECT COUNT(*) AS n FROM t")).toEqual({ N: 2 });
  });
});

it("fires an alert on its condition, and records its email", async () => {
  const { mock, run, row, expectRefused } = await inSchema();
  await run(
    "CREATE NOTIFICATION INTEGRATION mail TYPE = EMAIL ENABLED = TRUE ALLOWED_RECIPIENTS = ('a@example.com')",
    `CREATE OR REPLACE ALERT a WAREHOUSE = w SCHEDULE = '5 MINUTE' IF( EXISTS( SELECT 1 FROM t ))
      THEN CALL SYSTEM$SEND_EMAIL('mail', 'a@example.com', 'Rows', 'T has rows')`,
    "ALTER ALERT a RESUME",
  );
  await mock.advance(5 * MINUTE);
  await run("DELETE FROM t");
  await mock.advance(5 * MINUTE);
  expect(mock.history.map(({ state }) => state)).toEqual(["TRIGGERED", "CONDITION_FALSE"]);
  expect(mock.emails).toMatchObject([{ recipients: ["a@example.com"], subject: "Rows" }]);
  expect(await row("SHOW ALERTS")).toMatchObject({ condition: "SELECT 1 FROM t", state: "started" });
  await expectRefused("CALL SYSTEM$SEND_EMAIL('mail', 'b@example.com', 's', 'b')", /not allowed/);
});

it("runs a serving layer written by hand, comments and all", async () => {
  const { mock, run, row, column } = await inSchema();
  await run(
    "CREATE INTERACTIVE TABLE IF NOT EXISTS sales CLUSTER BY (region) AS SELECT * FROM t",
    "CREATE INTERACTIVE TABLE sums CLUSTER BY (id) TARGET_LAG = '20 minutes' WAREHOUSE = w AS SELECT id, SUM(paid) FROM t GROUP BY id",
    "CREATE INTERACTIVE MATERIALIZED VIEW IF NOT EXISTS totals AS SELECT region, SUM(paid) AS total FROM sales GROUP BY region",
    "CREATE DYNAMIC TABLE leaf TARGET_LAG = DOWNSTREAM WAREHOUSE = w AS SELECT id FROM t",
    "CREATE DYNAMIC TABLE driver TARGET_LAG = '1 hour' WAREHOUSE = w AS SELECT 1 one FROM leaf, t LIMIT 0",
    "CREATE OR REPLACE VIEW both_tiers AS SELECT id FROM t UNION ALL SELECT id FROM leaf",
    "CREATE OR REPLACE INTERACTIVE WAREHOUSE api WITH MAX_CLUSTER_COUNT = 4",
    "ALTER WAREHOUSE api ADD TABLES (totals, sales, sums)",
    "ALTER WAREHOUSE api DROP TABLES (sums)",
    `CREATE OR REPLACE TASK grow WAREHOUSE = w -- runs here; scales another
       SCHEDULE = 'USING CRON 7 6 * * * UTC'
     AS ALTER WAREHOUSE api -- the target
       SET MIN_CLUSTER_COUNT = 3; -- until the evening`,
    "ALTER TASK IF EXISTS grow RESUME",
  );
  await mock.advance(7 * HOUR);
  expect(await row("SHOW WAREHOUSES LIKE '%api%'")).toMatchObject({
    min_cluster_count: 3,
    tables: "D.S.TOTALS,D.S.SALES",
  });
  expect(await column("DESC TABLE sums")).toEqual(["ID", "SUM(PAID)"]);
  // Once for the first load of its reader, then once an hour.
  expect(mock.history.filter(({ name }) => name === "LEAF")).toHaveLength(1 + 7);
});
