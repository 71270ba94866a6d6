import { afterAll, describe, expect, it } from "vitest";
import { ATTRIBUTE_KINDS, attributesOf, readAttribute, startMock } from "../../mock";
import { COLUMN_ACTIONS } from "../../mock/statements/column-changes";
import { DYNAMIC_CREATION_READERS } from "../../mock/statements/dynamic-tables";
import { ALTER_ACTIONS } from "../../mock/statements/alterations";

const QUERY = "SELECT id, name FROM d.s.base";
const REFRESHES = "TARGET_LAG = '1 hour' WAREHOUSE = w";
const definition = { query: QUERY, warehouse: "w", targetLag: "1 hour" };

/** For each kind: its name, what follows the name in its CREATE, and the keyword that renames it. */
const SAMPLES = {
  WAREHOUSE: ["x", "", "WAREHOUSE"],
  "INTERACTIVE WAREHOUSE": ["x", "", "WAREHOUSE"],
  "ADAPTIVE WAREHOUSE": ["x", "", "WAREHOUSE"],
  DATABASE: ["x", "", "DATABASE"],
  SCHEMA: ["d.x", "", "SCHEMA"],
  TABLE: ["d.s.x", "(id INT, name VARCHAR) CLUSTER BY (id)", "TABLE"],
  "HYBRID TABLE": ["d.s.x", "(id INT PRIMARY KEY, name VARCHAR)", "TABLE"],
  "DYNAMIC TABLE": ["d.s.x", `${REFRESHES} CLUSTER BY (id) AS ${QUERY}`, "DYNAMIC TABLE"],
  "INTERACTIVE TABLE": ["d.s.x", `CLUSTER BY (id) AS ${QUERY}`, "TABLE"],
  "REFRESHING INTERACTIVE TABLE": ["d.s.x", `CLUSTER BY (id) ${REFRESHES} AS ${QUERY}`, "TABLE"],
  VIEW: ["d.s.x", `AS ${QUERY}`, "VIEW"],
  "MATERIALIZED VIEW": ["d.s.x", `(id, name) CLUSTER BY (id) AS ${QUERY}`, "MATERIALIZED VIEW"],
  TASK: ["d.s.x", "WAREHOUSE = w SCHEDULE = '1 HOUR' AS SELECT 1"],
  ALERT: ["d.s.x", "SCHEDULE = '5 MINUTE' IF (EXISTS (SELECT 1)) THEN SELECT 1"],
  "NOTIFICATION INTEGRATION": ["x", "TYPE = EMAIL ENABLED = TRUE"],
  "STORAGE LIFECYCLE POLICY": ["d.s.x", "AS (id INT) RETURNS BOOLEAN -> id < 0", "STORAGE LIFECYCLE POLICY"],
  ROLE: ["x", "", "ROLE"],
  "RESOURCE MONITOR": ["x", ""],
  "REPLICATION GROUP": [
    "x",
    "OBJECT_TYPES = DATABASES ALLOWED_DATABASES = d ALLOWED_ACCOUNTS = o.a",
    "REPLICATION GROUP",
  ],
};

const started = startMock();
afterAll(async () => (await started).close());
const execute = async (sql) => (await started).execute(sql);
const attributes = (kind, name = SAMPLES[kind][0]) => attributesOf(kind, { name, definition });

async function createSample(kind) {
  const [name, rest] = SAMPLES[kind];
  await (await started).reset();
  const create = (how) => execute(`${how} ${kind.replace("REFRESHING ", "")} ${name} ${rest}`);
  for (const sql of [
    "CREATE WAREHOUSE w",
    "CREATE DATABASE d",
    "CREATE SCHEMA s",
    "CREATE TABLE base (id INT, name VARCHAR)",
  ])
    await execute(sql);
  await create("CREATE");
  return create;
}

describe.each(ATTRIBUTE_KINDS)("the attributes of a %s", (kind) => {
  const [name, , renamedAs] = SAMPLES[kind];

  it("each change what is read back, and follow a rename", async () => {
    for (const [at, attribute] of attributes(kind).entries()) {
      await createSample(kind);
      const before = await readAttribute(execute, attribute).catch(() => "missing");
      for (const sql of attribute.set) await execute(sql);
      const set = await readAttribute(execute, attribute);
      expect(set, attribute.name).not.toEqual(before);
      expect(set, attribute.name).not.toEqual([]);
      if (!renamedAs) continue;
      await execute(`ALTER ${renamedAs} ${name} RENAME TO ${name}2`);
      const renamed = await readAttribute(execute, attributes(kind, `${name}2`)[at]);
      expect(JSON.stringify(renamed).replace("X2", "X"), attribute.name).toBe(JSON.stringify(set));
    }
  });
});

describe.each(ATTRIBUTE_KINDS.filter((kind) => /TABLE|VIEW|TASK|ALERT/.test(kind)))(
  "the attributes of a %s",
  (kind) => {
    it("are each lost in a plain replacement", async () => {
      for (const attribute of attributes(kind).filter((it) => it.name !== "RESUME")) {
        const create = await createSample(kind);
        for (const sql of attribute.set) await execute(sql);
        const set = await readAttribute(execute, attribute);
        await create("CREATE OR REPLACE");
        expect(await readAttribute(execute, attribute), attribute.name).not.toEqual(set);
      }
    });
  },
);

it("sets an attribute of a started task, and leaves it started", async () => {
  await createSample("TASK");
  await execute("ALTER TASK x RESUME");
  const config = attributesOf("TASK", { name: "d.s.x", started: true }).find(({ name }) => name === "CONFIG");
  for (const sql of config.set) await execute(sql);
  expect(await execute("SHOW TASKS")).toMatchObject([{ state: "started", config: '{"by": "hand"}' }]);
});

/** Actions that take something away, move the object, leave nothing behind or spell another action differently. */
const SETS_NOTHING_NEW = new RegExp(
  "^(UNSET|DROP|REMOVE|RENAME|SWAP|REFRESH|RESUME|RECLUSTER|ABORT|ENABLE$|DISABLE MANAGED|ALTER|MODIFY (CONSTRAINT|PRIMARY|FOREIGN)|TYPE|NOT NULL|SET DEFAULT)",
);
const ALTERED_AS = { "INTERACTIVE WAREHOUSE": "WAREHOUSE", "NOTIFICATION INTEGRATION": "INTEGRATION" };

it("forgets no action of the mock's ALTER statements", () => {
  const statements = ATTRIBUTE_KINDS.flatMap((kind) =>
    [false, true]
      .flatMap((started) => attributesOf(kind, { name: SAMPLES[kind][0], definition, started }))
      .flatMap(({ name, set }) => [...set, `ALTER ${kind} x ${name}`]),
  );
  const isListed = (keyword, action) =>
    statements.some((sql) => sql.startsWith(`ALTER ${keyword} `) && `${sql} `.includes(` ${action} `));
  const forgotten = ATTRIBUTE_KINDS.map((kind) => ALTERED_AS[kind] ?? kind).flatMap((keyword) =>
    [...(ALTER_ACTIONS.get(keyword) ?? []), ...(keyword === "TABLE" ? Object.keys(COLUMN_ACTIONS) : [])]
      .filter((action) => !SETS_NOTHING_NEW.test(action) && !isListed(keyword, action))
      .map((action) => `${keyword}: ${action}`),
  );
  expect(forgotten).toEqual([]);
  expect(attributes("DYNAMIC TABLE").map(({ name }) => name)).toEqual(
    expect.arrayContaining(Object.keys(DYNAMIC_CREATION_READERS)),
  );
});
