import { Program } from "../../provider/model/program";
import { describe, expect, it } from "vitest";
import { checkRules } from "../../provider/kinds/rules";
import { interactive, resource, SCHEMA, settingsOf, standard } from "./program";

const grant = (role, privileges, on, others = {}) =>
  resource("Grant", `${role} ${on}`, { role, privileges, on, ...others });
const give = (role, to) => resource("RoleGrant", role, { role, to });
const group = (name, inputs = {}) =>
  resource("ReplicationGroup", name, {
    allowedDatabases: ["shop"],
    allowedAccounts: ["acme.west"],
    ...inputs,
  });
const monitor = (inputs) => resource("ResourceMonitor", "budget", { creditQuota: 10, ...inputs });

const ORDERS = `TABLE ${SCHEMA}.ORDERS`;
const served = [
  resource("FallbackWarehouse", "api", { warehouse: "api", fallback: "batch" }),
  grant("reader", "USAGE", "WAREHOUSE API"),
];
const mayFallBack = (role) => grant(role, "USAGE", "WAREHOUSE BATCH");
const reading = [
  resource("Role", "reader"),
  grant("reader", "SELECT", ORDERS),
  grant("reader", "USAGE", "DATABASE SHOP"),
];
const inDatabase = grant("reader", "SELECT", "FUTURE TABLES IN SHOP");
const WAREHOUSES = { objectTypes: ["DATABASES", "WAREHOUSES"] };
const holds = resource("HybridTable", "holds", {
  columns: [{ name: "id", type: "NUMBER" }],
  primaryKey: ["id"],
});

/** For each code: a program, and what the finding says, if there is one. */
const CASES = {
  "fallback-not-granted": [
    [served, "READER may use API but not its fallback"],
    [[...served, mayFallBack("reader")]],
    [[...served, mayFallBack("public")]],
    [[...served, mayFallBack("base"), give("base", "middle"), give("middle", "reader")]],
    [[...served, mayFallBack("app"), give("reader", "app")]],
    [
      [...served, mayFallBack("app"), give("reader", "app"), give("reader", "intern")],
      ": INTERN may use API",
    ],
    [
      [...served, mayFallBack("app"), give("reader", "app"), give("reader", { user: "ann" })],
      ": READER may use API",
    ],
    [[...served, give("reader", "sysadmin")], ": READER may use API"],
    [[...served, grant("reader", "MONITOR", "WAREHOUSE BATCH")], "Grant USAGE on BATCH"],
  ],
  "container-not-granted": [
    [reading, `READER cannot reach what is in SCHEMA ${SCHEMA}`],
    [[...reading, grant("reader", "USAGE", `SCHEMA ${SCHEMA}`)]],
    [[...reading, grant("reader", "USAGE", "FUTURE SCHEMAS IN SHOP")]],
    [[grant("outsider", "SELECT", ORDERS)]],
  ],
  "role-cycle": [
    [[give("a", "b"), give("b", "c"), give("c", "a")], "A itself inherits B"],
    [[give("a", "b"), give("b", "c"), give("a", "c"), give("c", { user: "a" })]],
  ],
  "wrong-privilege": [
    [
      [standard("batch"), grant("ops", "MANAGE ATTACHED TABLES", "WAREHOUSE BATCH")],
      'Warehouse "batch" has no privilege MANAGE ATTACHED TABLES',
    ],
    [[interactive("api"), grant("ops", "MANAGE ATTACHED TABLES", "WAREHOUSE API")]],
    [
      [resource("View", "orders", { query: "SELECT 1 AS one" }), grant("ops", "INSERT", ORDERS)],
      "It takes REFERENCES, SELECT",
    ],
  ],
  "overlapping-grants": [
    [
      [grant("a", "SELECT, INSERT", ORDERS), grant("a", "SELECT", `VIEW ${SCHEMA}.ORDERS`)],
      "also grants SELECT on",
    ],
    [[grant("a", "INSERT", ORDERS), grant("a", "SELECT", ORDERS), grant("b", "SELECT", ORDERS)]],
  ],
  "grant-option-conflict": [
    [
      [true, false].map((withGrantOption) => grant("a", "SELECT", ORDERS, { withGrantOption })),
      "opposite value",
    ],
    [[true, undefined].map((withGrantOption) => grant("a", "SELECT", ORDERS, { withGrantOption }))],
  ],
  "unlisted-privilege": [
    [[grant("a", "EXECUTE TASKS", "ACCOUNT")], "EXECUTE TASKS is not known on ACCOUNT"],
    [[grant("a", "EXECUTE MANAGED TASK", "ACCOUNT"), grant("a", "CREATE JOIN POLICY", `SCHEMA ${SCHEMA}`)]],
  ],
  "future-grant-hidden": [
    [
      [inDatabase, grant("writer", "INSERT", `FUTURE TABLES IN ${SCHEMA}`)],
      "READER gets no SELECT on new TABLES",
    ],
    [[inDatabase, grant("writer", "SELECT", `FUTURE VIEWS IN ${SCHEMA}`)]],
    [
      [
        inDatabase,
        ...["writer", "reader"].map((role) => grant(role, "SELECT", `FUTURE TABLES IN ${SCHEMA}`)),
      ],
    ],
  ],
  "monitor-without-threshold": [[[monitor({})], "Nothing happens"], [[monitor({ notifyAt: 80 })]]],
  "monitor-unused": [
    [[monitor({}), standard("batch")], "No warehouse"],
    [[monitor({}), standard("batch", { resourceMonitor: "budget" })]],
  ],
  "replication-edition": [
    [[group("a", WAREHOUSES)], "WAREHOUSES needs Business Critical"],
    [[group("a", WAREHOUSES)], undefined, { edition: "business critical" }],
    [[group("a")], undefined, { edition: "standard" }],
  ],
  "replicated-twice": [
    [[group("a"), group("b")], "also replicates SHOP to ACME.WEST"],
    [
      [group("a", WAREHOUSES), group("b", { ...WAREHOUSES, allowedDatabases: ["store"] })],
      "also holds account objects",
    ],
    [[group("a", WAREHOUSES), group("b", { allowedAccounts: ["acme.east"] })]],
  ],
  "replica-region": [
    [[group("a", WAREHOUSES), interactive("api")], "region of ACME.WEST"],
    [[group("a", WAREHOUSES), standard("batch")]],
  ],
  "replica-cold-cache": [
    [[group("a", WAREHOUSES), interactive("api")], "API resumes with a cold cache"],
    [[group("a"), interactive("api")]],
  ],
  "hybrid-not-replicated": [
    [[group("a"), holds], `lacks ${SCHEMA}.HOLDS`],
    [[group("a", { allowedDatabases: ["sho"] }), holds]],
  ],
};

describe.each(Object.entries(CASES))("%s", (code, cases) => {
  for (const [index, [entries, text, config]] of cases.entries()) {
    it(`${text ? `says "${text}"` : "is silent"} (${index + 1})`, () => {
      const context = {
        entries,
        program: new Program(entries),
        settings: settingsOf(config),
        connectionWarehouse: () => "BATCH",
      };
      const found = checkRules(context).filter((finding) => finding.code === code);
      expect(found[0]?.text).toEqual(text && expect.stringContaining(text));
    });
  }
});
