import { generateKeyPairSync } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { startMock } from "../../mock";
import { connect, inSchema, NEW_YEAR, newMock } from "./client";

const keyPair = () =>
  generateKeyPairSync("rsa", {
    modulusLength: 2048,
    publicKeyEncoding: { type: "spki", format: "pem" },
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
  });

describe("logins", () => {
  it("sets the session's context, and leaves out what does not exist", async () => {
    const { mock } = await inSchema();
    mock.clearLog();
    await (await connect(mock, { warehouse: "w", database: "d", schema: "s" })).run("SHOW TABLES");
    await (await connect(mock, { warehouse: "nowhere" })).run("SHOW TABLES");
    expect(mock.log).toMatchObject([
      { warehouse: "W", schema: "D.S" },
      { warehouse: undefined, schema: undefined },
    ]);
    expect(mock.logins.at(-1)).toMatchObject({ user: "SNOWPLAN", warehouse: "nowhere" });
  });

  it("verifies each kind of secret", async () => {
    const { publicKey, privateKey } = keyPair();
    const mock = await newMock({ credentials: { password: "right", token: "right", publicKey } });
    for (const [good, bad, code] of [
      [{}, { password: "wrong" }, "390100"],
      [{}, { account: "other" }, "390100"],
      [{ authenticator: "OAUTH", token: "right" }, { token: "wrong" }, "390303"],
      [
        { authenticator: "PROGRAMMATIC_ACCESS_TOKEN", token: "right", password: undefined },
        { token: "wrong" },
        "394400",
      ],
      [{ authenticator: "SNOWFLAKE_JWT", privateKey }, { privateKey: keyPair().privateKey }, "390144"],
    ]) {
      expect((await connect(mock, good)).connection.isUp()).toBe(true);
      await expect(connect(mock, { ...good, ...bad })).rejects.toMatchObject({ code });
    }
  });

  it("reads a gzipped body", async () => {
    const mock = await newMock();
    const body = gzipSync(JSON.stringify({ data: { ACCOUNT_NAME: "snowplan-mock" } }));
    const reply = await fetch(`${mock.url}/session/v1/login-request`, {
      method: "POST",
      headers: { "Content-Encoding": "gzip" },
      body,
    });
    expect(await reply.json()).toMatchObject({ success: true });
  });
});

describe("statements", () => {
  it("sends numbers, dates and NULL as such, and takes binds", async () => {
    const { row, query } = await inSchema();
    const table = await row("SHOW TABLES");
    expect(table).toMatchObject({ rows: 2, retention_time: "1", search_optimization_bytes: null });
    expect(+table.created_on - +NEW_YEAR).toBeLessThan(1000);
    expect(await query("SELECT ? AS a, ? AS b", ["it's", 2])).toEqual([{ A: "it's", B: 2 }]);
  });

  it("refuses what it does not understand, and changes nothing", async () => {
    const { expectRefused, column } = await inSchema();
    await expectRefused("DROP TABLE t; SELECT 1", "000008");
    await expectRefused("DROP TABLE t NOW", "001003");
    await expectRefused("COMMENT ON TABLE t IS 'open", "001003");
    await expectRefused("CREATE OR ALTER HYBRID TABLE t (a INT PRIMARY KEY)", "000002");
    await expectRefused(`SELECT * FROM ${"(".repeat(5000)}SELECT 1${")".repeat(5000)}`, /nested/);
    expect(await column("SHOW TABLES;")).toEqual(["T"]);
  });

  it("answers garbled statements with a SQL error, never an internal one", async () => {
    const { mock } = await inSchema();
    const originals = [
      "CREATE OR REPLACE TABLE d.s.u ( a INT DEFAULT 1 , PRIMARY KEY ( a ) ) CLUSTER BY ( a ) AS SELECT id FROM d.s.t",
      "WITH c AS ( SELECT t . * FROM d.s.t ) SELECT a . id , COUNT ( * ) FROM c a JOIN c b USING ( id ) GROUP BY 1",
      "BEGIN LET n := 1 ; IF ( n > 0 ) THEN DELETE FROM d.s.t WHERE id = :n ; END IF ; END",
      "MERGE INTO d.s.t USING d.s.t x ON TRUE WHEN MATCHED THEN DELETE",
      "SHOW COLUMNS LIKE '%' IN TABLE d.s.t",
    ];
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...originals),
        fc.array(fc.nat(), { minLength: 1, maxLength: 4 }),
        async (sql, cuts) => {
          const words = sql.split(" ");
          for (const cut of cuts) words.splice(cut % words.length, 1);
          const code = await mock.execute(words.join(" ")).then(
            () => "000000",
            (error) => error.code ?? error.stack,
          );
          expect(code).toMatch(/^\d{6}$/);
        },
      ),
      { seed: 7, numRuns: 1500 },
    );
  });

  it("has a long statement polled", async () => {
    const { mock, column } = await inSchema({ quirks: { longStatementMs: 5 } });
    mock.latencyMs = 40;
    expect(await column("SHOW TABLES")).toEqual(["T"]);
  });

  it("round-trips awkward names, and folds them when the account says so", async () => {
    const { run, row, expectRefused } = await inSchema();
    await run(String.raw`CREATE TABLE "a.""b;é" (x INT) COMMENT = 'it''s \\ $$\n\u00e9'`);
    expect(await row("SHOW TABLES STARTS WITH 'a'")).toMatchObject({
      name: 'a."b;é',
      comment: "it's \\ $$\né",
    });
    await run("ALTER ACCOUNT SET QUOTED_IDENTIFIERS_IGNORE_CASE = TRUE", 'DESC TABLE "t"');
    await expectRefused('DESC TABLE "a.""b;é"', "002003");
  });
});

describe("faults", () => {
  it.each(["unavailable", "lost-reply", "expired-token"])(
    "runs a statement once through %s",
    async (fault) => {
      const { mock, run, row } = await inSchema();
      mock.clearLog();
      mock.injectFault({ match: /^INSERT/, fault });
      await run("INSERT INTO t (id) VALUES (3)");
      expect(mock.log).toHaveLength(1);
      expect(await row("SELECT COUNT(*) AS n FROM t")).toEqual({ N: 3 });
    },
  );

  it("refuses the chosen statements without running them", async () => {
    const { mock, run, expectRefused, column } = await inSchema();
    mock.injectFault({ match: (sql) => sql.startsWith("CREATE"), skip: 1, fault: "refuse" });
    await run("CREATE TABLE a (x INT)");
    await expectRefused("CREATE TABLE b (x INT)", "003001");
    expect(mock.log.at(-1).error).toMatchObject({ code: "003001" });
    await run("CREATE TABLE c (x INT)");
    expect(await column("SHOW TABLES")).toEqual(["A", "C", "T"]);
  });

  it("ends a session on an expired login", async () => {
    const { mock, query, connection } = await inSchema();
    mock.injectFault({ match: /DROP/, fault: "expired-login" });
    await expect(query("DROP TABLE t")).rejects.toMatchObject({ code: 407002 });
    expect(connection.isUp()).toBe(false);
    expect(await mock.execute("SHOW TABLES IN ACCOUNT")).toHaveLength(1);
  });

  it("runs a statement that hangs, and tells listeners before any reply", async () => {
    const { mock, query } = await inSchema();
    mock.injectFault({ match: /DROP/, fault: "hang" });
    const heard = new Promise((resolve) => mock.onStatement(resolve));
    let answered = false;
    query("DROP TABLE t").then(
      () => (answered = true),
      () => undefined,
    );
    expect(await heard).toMatchObject({ sql: "DROP TABLE t" });
    expect(await query("SHOW TABLES")).toEqual([]);
    expect(answered).toBe(false);
  });
});

describe("the catalog file", () => {
  function newPath() {
    const folder = mkdtempSync(join(tmpdir(), "snowplan-mock-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    return join(folder, "catalog.json");
  }

  it("carries objects and their links to the next run, until a reset", async () => {
    const catalogFile = newPath();
    const { run } = await inSchema({ catalogFile });
    await run("CREATE INTERACTIVE WAREHOUSE i TABLES (t)");
    const next = await newMock({ catalogFile });
    expect(await next.execute("SHOW WAREHOUSES LIKE 'i'")).toMatchObject([{ tables: "D.S.T" }]);
    await next.reset();
    expect(await (await newMock({ catalogFile })).execute("SHOW WAREHOUSES")).toEqual([]);
  });

  it.each([
    (text) => text.slice(0, 50),
    (text) => text.replace('"grants"', '"other"'),
    () => "null",
    () => "",
  ])("leaves a damaged file as it is", async (damage) => {
    const catalogFile = newPath();
    await (await startMock({ catalogFile })).close();
    const damaged = damage(readFileSync(catalogFile, "utf8"));
    writeFileSync(catalogFile, damaged);
    await expect(startMock({ catalogFile })).rejects.toThrow(/damaged/);
    expect(readFileSync(catalogFile, "utf8")).toBe(damaged);
  });
});
