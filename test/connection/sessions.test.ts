import { describe, expect, it, vi } from "vitest";
import { readSettings } from "../../provider/model/settings";
import { LOGIN, LOGOUT, QUERY, refusal, tappedMock } from "./wiretap";

const SHOW = "SHOW WAREHOUSES";
const CREATE = "CREATE DATABASE SHOP";

function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

describe("sessions", () => {
  it("are one per context, chosen at login", async () => {
    const tap = await tappedMock();
    for (const sql of [CREATE, 'CREATE SCHEMA SHOP."v1.2"', "CREATE WAREHOUSE BATCH"])
      await tap.mock.execute(sql);
    const connection = tap.connect({ config: { warehouse: "OF_CONNECTION" } });
    const contexts = [
      {},
      { warehouse: "BATCH", schema: 'SHOP."v1.2"' },
      { warehouse: '"BATCH"', schema: 'shop."v1.2"' },
    ];
    expect(tap.calls(LOGIN)).toEqual([]);
    await Promise.all([...contexts, ...contexts].map((context) => connection.execute(SHOW, context)));

    expect(
      tap.calls(LOGIN).map(({ query }) => [query.warehouse, query.databaseName, query.schemaName]),
    ).toEqual([
      [undefined, undefined, undefined],
      ["BATCH", "SHOP", '"v1.2"'],
    ]);
    expect(tap.calls(QUERY).map((call) => call.body.sqlText)).toEqual(Array(6).fill(SHOW));
    expect(tap.calls(LOGIN)[0].body.data.SESSION_PARAMETERS).toMatchObject({ QUERY_TAG: "pulumi-snowplan" });
    await connection.close();
    expect(tap.calls(LOGOUT)).toHaveLength(2);
    await expect(connection.execute(SHOW)).rejects.toMatchObject({ code: "CLOSED" });
  });

  it("end with their statement when isolated, even if it fails", async () => {
    const tap = await tappedMock();
    const connection = tap.connect();
    await connection.execute(CREATE, { isolated: true });
    await expect(connection.execute(CREATE, { isolated: true })).rejects.toMatchObject({ code: "002002" });
    expect([tap.calls(LOGIN).length, tap.calls(LOGOUT).length]).toEqual([2, 2]);
  });

  it("run no more statements at once than allowed, and finish them before closing", async () => {
    const tap = await tappedMock();
    const { open, opened } = gate();
    let [running, most] = [0, 0];
    tap.intercept(QUERY, async (_, forward) => {
      most = Math.max(most, ++running);
      await opened;
      return forward().finally(() => running--);
    });
    const connection = tap.connect({ concurrency: 3 });
    const all = Promise.all(Array.from({ length: 20 }, () => connection.execute(SHOW)));
    const closed = connection.close();
    await vi.waitUntil(() => running >= 3, 60_000);
    open();
    await closed;
    expect(await all).toHaveLength(20);
    expect(most).toBe(3);
  });

  it("cancel a statement at its deadline, and stay logged in", async () => {
    const tap = await tappedMock();
    const connection = tap.connect({ deadlineSeconds: 1 });
    tap.intercept(QUERY, (call) => (call.body.sqlText === CREATE ? gate().opened : undefined));
    await expect(connection.execute(CREATE)).rejects.toThrow(
      /DEADLINE[^]*CREATE DATABASE[^]*snowplan:deadlineSeconds/,
    );
    expect(tap.calls("/queries/v1/abort-request")[0].text).toContain(tap.calls(QUERY)[0].query.requestId);
    expect(tap.calls(LOGOUT)).toEqual([]);
  });
});

describe("a dropped session", () => {
  it.each(["390111", "390112"])("is replaced once for all its statements after %s", async (code) => {
    const tap = await tappedMock();
    const connection = tap.connect();
    await connection.execute(SHOW);
    tap.intercept(QUERY, () => (tap.calls(LOGIN).length === 1 ? refusal(code) : undefined));
    tap.intercept("/session/token-request", () => refusal("390114"));
    const names = ["A", "B", "C", "D"];
    await Promise.all(names.map((name) => connection.execute(`CREATE DATABASE ${name}`)));
    expect(tap.calls(LOGIN)).toHaveLength(2);
    expect((await tap.mock.execute("SHOW DATABASES")).map((row) => row.name)).toEqual(
      expect.arrayContaining(names),
    );
  });

  it("is not replaced without end", async () => {
    const tap = await tappedMock();
    tap.intercept(QUERY, () => refusal("390111"));
    await expect(tap.connect().execute(SHOW)).rejects.toMatchObject({ code: "407002", statement: SHOW });
    expect(tap.calls(LOGIN)).toHaveLength(2);
  });

  it.each([
    [
      "was accepted",
      { success: true, code: "333333", data: { queryId: "q", getResultUrl: "/queries/q/result" } },
    ],
    ["lost its reply", "hang up"],
  ])("does not repeat a statement that %s", async (_, firstReply) => {
    const tap = await tappedMock();
    tap.intercept("/queries/q/result", () => refusal("390111"));
    tap.intercept(QUERY, (_call, forward) => {
      if (tap.calls(LOGIN).length > 1) return undefined;
      return tap.calls(QUERY).length === 1 ? forward().then(() => firstReply) : refusal("390111");
    });
    const connection = tap.connect();
    await expect(connection.execute(CREATE)).rejects.toThrow(
      /SESSION_LOST[^]*may or may not have taken effect/,
    );
    expect(tap.calls(LOGIN)).toHaveLength(1);
    expect(await connection.execute("SHOW DATABASES LIKE 'SHOP'")).toHaveLength(1);
  });

  it("includes one that logged in before its schema existed", async () => {
    const tap = await tappedMock();
    const connection = tap.connect();
    await connection.execute(SHOW, { schema: "SHOP.SERVING" });
    for (const sql of [CREATE, "CREATE SCHEMA SHOP.SERVING"]) await tap.mock.execute(sql);
    await connection.execute("CREATE TABLE T (ID NUMBER)", { schema: "SHOP.SERVING" });
    expect(await tap.mock.execute("SHOW TABLES IN SCHEMA SHOP.SERVING")).toHaveLength(1);
  });
});

describe("a Snowflake that has gone silent", () => {
  it("fails a read at its own deadline, with those that wait behind it, while DDL goes on", async () => {
    const tap = await tappedMock();
    const connection = tap.connect({ concurrency: 3, readDeadlineSeconds: 1 });
    const { open, opened } = gate();
    tap.intercept(QUERY, (_, forward) => opened.then(forward));
    tap.intercept("/queries/v1/abort-request", () => opened);
    const created = connection.execute(CREATE);
    const reads = [SHOW, "DESCRIBE TABLE T", ...Array(50).fill(SHOW)].map((sql) => connection.execute(sql));
    for (const read of await Promise.allSettled(reads))
      expect(read.reason.message).toMatch(/DEADLINE[^]*snowplan:readDeadlineSeconds/);
    expect(tap.calls(QUERY)).toHaveLength(3);
    open();
    await created;
  });

  it("is reported within two minutes by default", () => {
    const secondsToCancelAndLogOut = 10;
    expect(readSettings(() => undefined).readDeadlineSeconds + secondsToCancelAndLogOut).toBeLessThan(120);
  });
});

describe("a token that expires during the run", () => {
  const inShop = (warehouse) => ({ warehouse, schema: "SHOP.SERVING" });

  async function expiring() {
    const tap = await tappedMock();
    for (const what of ["DATABASE SHOP", "SCHEMA SHOP.SERVING", "WAREHOUSE A", "WAREHOUSE B"])
      await tap.mock.execute(`CREATE ${what}`);
    const expire = () => tap.intercept(LOGIN, () => refusal("390318", "OAuth access token expired."));
    const warehouseOf = (sql) => tap.mock.log.findLast((entry) => entry.sql === sql).warehouse;
    return { tap, connection: tap.connect(), expire, warehouseOf };
  }

  it("leaves a session for each later statement, and the long one undisturbed", async () => {
    const { tap, connection, expire, warehouseOf } = await expiring();
    const { open, opened } = gate();
    const LOAD = "CREATE TABLE LOADED (ID NUMBER)";
    tap.intercept(QUERY, (call, forward) => (call.body.sqlText === LOAD ? opened.then(forward) : undefined));
    await connection.execute(SHOW);
    const loading = connection.execute(LOAD, inShop("A"));
    await vi.waitUntil(() => tap.calls(QUERY).length === 2, 60_000);
    expire();

    const later = ["B", "B", undefined, "B", undefined].map((warehouse, index) => ({
      sql: `CREATE TABLE T${index} (ID NUMBER)`,
      warehouse,
    }));
    await Promise.all([
      ...later.map(({ sql, warehouse }) => connection.execute(sql, inShop(warehouse))),
      connection.execute(SHOW),
    ]);
    open();
    await loading;
    expect(await tap.mock.execute("SHOW TABLES IN SCHEMA SHOP.SERVING")).toHaveLength(6);
    expect([LOAD, later[0].sql, later[3].sql].map(warehouseOf)).toEqual(["A", "B", "B"]);
    await connection.close();
    expect(tap.calls(LOGOUT)).toHaveLength(2);
  });

  it("runs nothing on an interactive warehouse that it made in such a session", async () => {
    const { connection, expire, warehouseOf } = await expiring();
    await connection.execute(SHOW, inShop("A"));
    expire();
    for (const name of ["API", "API_2"])
      await connection.execute(`CREATE INTERACTIVE WAREHOUSE ${name}`, { isolated: true });
    await connection.execute("CREATE ROLE READER");
    expect(warehouseOf("CREATE ROLE READER")).toBe("A");
  });

  it("keeps its session through a context that does not exist", async () => {
    const { connection, expire } = await expiring();
    await connection.execute(SHOW);
    expire();
    await expect(connection.execute(SHOW, inShop("MISSING"))).rejects.toThrow("USE WAREHOUSE MISSING");
    expect(await connection.execute(SHOW)).toHaveLength(2);
  });

  it("is the error when no session is left", async () => {
    const { tap, connection, expire } = await expiring();
    await Promise.all([connection.execute(SHOW), connection.execute(SHOW, inShop("A"))]);
    expire();
    tap.intercept(QUERY, () => refusal("390111"));
    await expect(connection.execute(SHOW, inShop("B"))).rejects.toMatchObject({ code: "390318" });
  });
});

describe("results", () => {
  it("are plain values that lose nothing", async () => {
    const cells = [
      ["fixed", 0, "42", 42],
      ["fixed", 0, "9007199254740993", "9007199254740993"],
      ["fixed", 2, "1.50", 1.5],
      ["fixed", 0, null, null],
      ["boolean", 0, "1", true],
      ["text", 0, "NULL", "NULL"],
      ["timestamp_ltz", 3, "1700000000.123", "2023-11-14T22:13:20.123Z"],
      ["date", 0, "1", "1970-01-02T00:00:00.000Z"],
      ["time", 0, "3661", "01:01:01"],
      ["variant", 0, '{"n":9007199254740993}', '{"n":9007199254740993}'],
      ["binary", 0, "CAFE", "cafe"],
    ];
    const tap = await tappedMock();
    tap.intercept(QUERY, async (_, forward) => {
      const reply = (await forward()) as { data: { parameters: object[] } };
      // The driver honours a session parameter such as JS_TREAT_INTEGER_AS_BIGINT only when the result repeats it.
      const asked = Object.entries(tap.calls(LOGIN)[0].body.data.SESSION_PARAMETERS as object);
      reply.data.parameters.push(...asked.map(([name, value]) => ({ name, value })));
      const rowtype = cells.map(([type, scale], i) => ({ name: `c${i}`, type, scale, nullable: true }));
      return {
        ...reply,
        data: { ...reply.data, rowtype, rowset: [cells.map((cell) => cell[2])], returned: 1, total: 1 },
      };
    });
    const connection = tap.connect();
    expect(Object.values((await connection.execute(SHOW))[0])).toEqual(cells.map((cell) => cell[3]));
    await connection.close();
    expect(tap.calls("/telemetry/send")).toEqual([]);
  });

  it("of a refused statement give the code, the statement and a hint", async () => {
    const tap = await tappedMock();
    const sql = `ALTER DATABASE MISSING SET COMMENT = '${"x".repeat(5_000)}'`;
    const error = await tap
      .connect()
      .execute(sql)
      .catch((error) => error);
    expect(error).toMatchObject({
      name: "SnowflakeError",
      code: "002003",
      sqlState: "02000",
      statement: sql,
    });
    expect(error.message).toMatch(
      /does not exist[^]*ALTER DATABASE MISSING[^]*characters left out[^]*Hint: /,
    );
    expect(error.message.length).toBeLessThan(3_000);
    expect(tap.calls(QUERY)).toHaveLength(1);
  });
});
