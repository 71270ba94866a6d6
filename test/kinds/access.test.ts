import { ground, SCHEMA, serving } from "./fixtures";
import { runCases } from "./runner";
import { commentCase } from "./shared-cases";

const ORDERS = `TABLE ${SCHEMA}.ORDERS`;
const roles = { reader: { kind: "Role", name: "reader" }, writer: { kind: "Role", name: "writer" } };

runCases({
  kind: "Role",
  around: {},
  base: { name: "reader" },
  drop: "DROP ROLE $",
  cases: [
    { to: { name: '"Night shift"' }, sql: ['ALTER ROLE READER RENAME TO "Night shift"'] },
    commentCase("ALTER ROLE"),
    { to: { allowDataLoss: true }, sql: [] },
  ],
});

runCases({
  kind: "RoleGrant",
  around: roles,
  setUp: ['CREATE USER "ann@example.com"', "CREATE USER STAFF", "CREATE ROLE STAFF"],
  base: { role: "reader", to: "staff" },
  drop: "REVOKE ROLE READER FROM ROLE STAFF",
  cases: [
    {
      to: { role: "writer" },
      sql: ["REVOKE ROLE READER FROM ROLE STAFF", "GRANT ROLE WRITER TO ROLE STAFF"],
      hazards: ["downtime"],
    },
    { to: { to: { user: '"ann@example.com"' } }, hazards: ["downtime"] },
    {
      to: { to: { user: "staff" } },
      sql: ["REVOKE ROLE READER FROM ROLE STAFF", "GRANT ROLE READER TO USER STAFF"],
      hazards: ["downtime"],
    },
    { to: { to: " role  Staff " }, sql: [] },
  ],
});

const moved = (on, privileges, sql) => ({
  to: { on, privileges },
  sql: [`REVOKE SELECT ON ${ORDERS} FROM ROLE READER`, `GRANT ${sql} TO ROLE READER`],
  hazards: ["downtime"],
});

runCases({
  kind: "Grant",
  around: { ...ground, api: serving.api, history: serving.history, ...roles },
  base: { role: "reader", on: ORDERS, privileges: ["SELECT"] },
  drop: `REVOKE SELECT ON ${ORDERS} FROM ROLE READER`,
  cases: [
    {
      to: { privileges: ["select", "Insert, update"] },
      sql: [`GRANT INSERT, UPDATE ON ${ORDERS} TO ROLE READER`],
      drift: [`REVOKE UPDATE ON ${ORDERS} FROM ROLE READER`],
    },
    {
      to: { privileges: "evolve_schema" },
      sql: [`REVOKE SELECT ON ${ORDERS} FROM ROLE READER`, `GRANT EVOLVE SCHEMA ON ${ORDERS} TO ROLE READER`],
      hazards: ["downtime"],
    },
    {
      to: { withGrantOption: true },
      sql: [`GRANT SELECT ON ${ORDERS} TO ROLE READER WITH GRANT OPTION`],
      drift: [`REVOKE GRANT OPTION FOR SELECT ON ${ORDERS} FROM ROLE READER`],
    },
    {
      from: { withGrantOption: true },
      to: { withGrantOption: false },
      sql: [`REVOKE GRANT OPTION FOR SELECT ON ${ORDERS} FROM ROLE READER`],
      drift: [`GRANT SELECT ON ${ORDERS} TO ROLE READER WITH GRANT OPTION`],
    },
    { to: { role: "writer" }, hazards: ["downtime"] },
    { to: { on: { type: "Table", name: 'shop."SERVING".orders' } }, sql: [] },
    { from: { on: `table ${SCHEMA}.history` }, to: { on: `interactive table ${SCHEMA}.history` }, sql: [] },
    moved("account", ["execute task"], "EXECUTE TASK ON ACCOUNT"),
    moved(
      "warehouse api",
      ["manage-attached-tables", "monitor"],
      "MANAGE ATTACHED TABLES, MONITOR ON WAREHOUSE API",
    ),
    moved(
      "Schema shop.serving",
      ["create  interactive table"],
      `CREATE INTERACTIVE TABLE ON SCHEMA ${SCHEMA}`,
    ),
    moved({ future: "views", in: SCHEMA }, ["SELECT"], `SELECT ON FUTURE VIEWS IN SCHEMA ${SCHEMA}`),
    moved("future dynamic_tables in shop", ["MONITOR"], "MONITOR ON FUTURE DYNAMIC TABLES IN DATABASE SHOP"),
    { to: { on: "warehouse batch" }, refused: "invalid-combination" },
  ],
});
