import { expect, onTestFinished } from "vitest";
import { type MockOptions, startMock } from "../../mock";
import { loadDriver } from "../../provider/snowflake/driver";

export const NEW_YEAR = new Date("2030-01-01T00:00:00Z");
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

export async function newMock(options: MockOptions = {}) {
  const mock = await startMock({
    now: NEW_YEAR,
    ...options,
    quirks: { transitionMs: HOUR, ...options.quirks },
  });
  onTestFinished(() => mock.close());
  return mock;
}

/** A session of the real driver. */
export async function connect(mock, options = {}) {
  const connection = loadDriver().createConnection({
    accessUrl: mock.url,
    account: mock.env.SNOWFLAKE_ACCOUNT,
    username: mock.env.SNOWFLAKE_USER,
    password: mock.env.SNOWFLAKE_PASSWORD,
    ...options,
  });
  await new Promise((resolve, reject) => connection.connect((error) => (error ? reject(error) : resolve(0))));
  const query = (sqlText, binds?) =>
    new Promise<Record<string, unknown>[]>((resolve, reject) => {
      connection.execute({
        sqlText,
        binds,
        complete: (error, _statement, rows) => (error ? reject(error) : resolve(rows!)),
      });
    });
  return {
    mock,
    connection,
    query,
    /** Each column as its name and the driver's type. */
    describe: (sqlText) =>
      new Promise<string[]>((resolve, reject) => {
        const complete = (error, statement) =>
          error
            ? reject(error)
            : resolve(statement.getColumns().map((it) => `${it.getName()} ${it.getType()}`));
        connection.execute({ sqlText, describeOnly: true, complete });
      }),
    async run(...statements) {
      for (const sql of statements) await query(sql);
    },
    row: async (sql) => (await query(sql))[0],
    column: async (sql, name = "name") => (await query(sql)).map((row) => row[name]),
    expectRefused: (sql, cause: string | RegExp) =>
      expect(query(sql), sql).rejects.toMatchObject(
        typeof cause === "string" ? { code: cause } : { message: expect.stringMatching(cause) },
      ),
  };
}

/** A session in schema D.S, on warehouse W, with a table T of two rows. */
export async function inSchema(options?: MockOptions) {
  const session = await connect(await newMock(options));
  await session.run(
    "CREATE WAREHOUSE w",
    "CREATE DATABASE d",
    "CREATE SCHEMA s",
    "CREATE TABLE t (id INT NOT NULL, region VARCHAR(10), paid NUMBER(12,2))",
    "INSERT INTO t VALUES (1, 'EU', 5), (2, 'US', 7)",
  );
  return session;
}

export const dynamicTable = (name, lag, source = "t", options = "") =>
  `CREATE DYNAMIC TABLE ${name} TARGET_LAG = '${lag}' WAREHOUSE = w ${options} AS SELECT * FROM ${source}`;
