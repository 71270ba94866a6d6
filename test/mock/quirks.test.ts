import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { QUIRKS } from "../../mock";
import { connect, dynamicTable, newMock } from "./client";

/** Touches every point on which the mock can take sides. */
const TOUR = [
  "CREATE DATABASE d",
  "CREATE WAREHOUSE w AUTO_SUSPEND = 0",
  "CREATE WAREHOUSE f",
  "CREATE INTERACTIVE WAREHOUSE i FALLBACK_WAREHOUSE = f",
  "ALTER WAREHOUSE f RENAME TO g",
  "SHOW PARAMETERS IN WAREHOUSE i",
  "CREATE INTERACTIVE WAREHOUSE j AUTO_SUSPEND = 1",
  "ALTER WAREHOUSE i SET SCALING_POLICY = STANDARD",
  "CREATE TABLE t (id INT, name VARCHAR)",
  "DESC TABLE t",
  "CREATE INTERACTIVE TABLE a CLUSTER BY (id) TARGET_LAG = '1 hour' WAREHOUSE = w INITIALIZATION_WAREHOUSE = w AS SELECT * FROM t",
  "CREATE TASK peek WAREHOUSE = i AS SELECT * FROM a",
  "SHOW WAREHOUSES",
  "EXECUTE TASK peek",
  "ALTER WAREHOUSE i ADD TABLES (nope)",
  "ALTER WAREHOUSE i ADD TABLES (t)",
  ...Array.from({ length: 11 }, (_, n) => [
    `CREATE INTERACTIVE TABLE n${n} (id INT) CLUSTER BY (id)`,
    `ALTER WAREHOUSE i ADD TABLES (n${n})`,
  ]).flat(),
  "CREATE OR REPLACE INTERACTIVE TABLE n0 (id INT) CLUSTER BY (id)",
  "CREATE OR REPLACE INTERACTIVE TABLE n1 (id INT) CLUSTER BY (id) COPY GRANTS",
  "CREATE OR REPLACE TABLE n2 (id INT)",
  "SHOW WAREHOUSES",
  "ALTER INTERACTIVE TABLE a SET TARGET_LAG = DOWNSTREAM",
  "ALTER TABLE a ADD SEARCH OPTIMIZATION",
  "REVOKE SELECT ON INTERACTIVE TABLE a FROM ROLE public",
  "SHOW INTERACTIVE TABLES",
  dynamicTable("b", "1 hour", "t", "FROZEN WHERE (id < 0)"),
  dynamicTable("c", "1 hour", "b"),
  "ALTER DYNAMIC TABLE b SET TARGET_LAG = '1 day'",
  "ALTER DYNAMIC TABLE c SET SCHEDULER = DISABLE",
  "SHOW DYNAMIC TABLES",
  "ALTER DYNAMIC TABLE c SET TARGET_LAG = '2 days'",
  "CREATE HYBRID TABLE h (id INT PRIMARY KEY, n INT)",
  "ALTER TABLE h ADD UNIQUE (n)",
  "CREATE TASK k SCHEDULE = '1 M' AS SELECT 1;",
  "SHOW TASKS",
  "ALTER TASK k RESUME",
  "CREATE OR REPLACE TASK k AS SELECT 2",
  "CREATE ALERT l SCHEDULE = '1 M' IF (EXISTS (SELECT 1)) THEN SELECT 1",
  "ALTER ALERT l RESUME",
  "ALTER ALERT l SET COMMENT = 'x'",
  "SHOW HYBRID TABLES",
  "CREATE INTERACTIVE MATERIALIZED VIEW mv (id) CLUSTER BY (id) AS SELECT id FROM n3",
  "SHOW MATERIALIZED VIEWS",
  "CREATE VIEW v AS SELECT id FROM t",
  "CREATE OR ALTER VIEW v AS SELECT id, name FROM t",
  "CREATE DATABASE ROLE reader",
  "GRANT SELECT ON TABLE t TO DATABASE ROLE reader",
  'CREATE ROLE "my-role"',
  `GRANT DATABASE ROLE reader TO ROLE "my-role"`,
  `GRANT USAGE ON SCHEMA public TO ROLE "my-role"`,
  "SHOW GRANTS OF DATABASE ROLE reader",
  "SHOW GRANTS ON TABLE t",
  "CREATE MASKING POLICY m AS (v VARCHAR) RETURNS VARCHAR -> '*'",
  "ALTER TABLE t MODIFY COLUMN name SET MASKING POLICY m",
  "SELECT '😀', nope FROM t",
  "CREATE TABLE src (id INT, code VARCHAR(2))",
  "CREATE INTERACTIVE TABLE star CLUSTER BY (id) TARGET_LAG = '1 hour' WAREHOUSE = w AS SELECT * FROM src",
  "CREATE DYNAMIC TABLE named TARGET_LAG = '1 hour' WAREHOUSE = w AS SELECT code FROM src",
  "ALTER TABLE src ADD COLUMN extra INT",
  "ALTER TABLE src ALTER code SET DATA TYPE VARCHAR(3)",
  "ALTER INTERACTIVE TABLE star REFRESH",
  "ALTER DYNAMIC TABLE named REFRESH",
  "ALTER WAREHOUSE g SUSPEND",
  'USE ROLE "my-role"',
  "DESC TABLE t",
  "SELECT * FROM TABLE(INFORMATION_SCHEMA.POLICY_REFERENCES(REF_ENTITY_NAME => 't', REF_ENTITY_DOMAIN => 'table'))",
];

async function transcript(quirks) {
  const mock = await newMock({ quirks });
  const answers = [];
  for (const sql of TOUR) answers.push(await mock.execute(sql).catch((error) => error.message));
  for (const warehouse of [undefined, "g"]) {
    const { describe, column } = await connect(mock, { warehouse });
    answers.push(
      await describe("SELECT 1").catch((error) => error.code),
      await column("SHOW WAREHOUSES", "state"),
    );
  }
  return JSON.stringify([answers, mock.history]);
}

it.each(Object.entries(QUIRKS))("answers differently on each side of %s", async (name, sides) => {
  const transcripts = await Promise.all([...sides, sides[0]].map((side) => transcript({ [name]: side })));
  expect(new Set(transcripts).size).toBe(sides.length);
});

it("documents every quirk", () => {
  const manual = readFileSync("docs/mock.md", "utf8");
  expect(Object.keys(QUIRKS).filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

it("names a quirk that it does not know", async () => {
  await expect(newMock({ quirks: { nope: true } })).rejects.toThrow(/Unknown quirk "nope"/);
});
