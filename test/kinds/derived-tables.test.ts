import { GOVERNANCE, ground, ORDERS_QUERY, SCHEMA, serving } from "./fixtures";
import { runCases } from "./runner";
import {
  clusteringCase,
  commentCase,
  joinPolicyCase,
  lifecycleCases,
  policyCases,
  renameCases,
  retentionCases,
  searchCases,
  setting,
} from "./shared-cases";

const rebuild = { rebuilds: true, hazards: ["recomputes"] };
const FILTERED = `${ORDERS_QUERY} WHERE region = 'EU'`;
const sharedCases = [
  { to: { query: "\r\n  -- rollup\r\n  select ID, region,paid from SHOP.serving.orders;" }, sql: [] },
  { to: { rebuildOn: "v2" }, ...rebuild },
];

const refreshCases = (alter) => [
  setting(alter, "targetLag", "90 seconds", "TARGET_LAG = '90 seconds'", "'1 hour'"),
  { from: { targetLag: "2 hours" }, to: { targetLag: "120 minutes" }, sql: [] },
  setting(alter, "warehouse", "night", "WAREHOUSE = NIGHT", "batch"),
  setting(alter, "initializationWarehouse", "night", "INITIALIZATION_WAREHOUSE = NIGHT", "batch"),
  { to: { suspended: true }, sql: [`${alter} $ SUSPEND`], drift: [`${alter} $ RESUME`] },
  { to: { refreshOn: 1 }, sql: [`${alter} $ REFRESH`], hazards: ["recomputes"] },
];

const DYNAMIC = "ALTER DYNAMIC TABLE";
const replacedDynamic = [
  `CREATE OR REPLACE DYNAMIC TABLE $ TARGET_LAG = '5 minutes' WAREHOUSE = batch AS ${ORDERS_QUERY}`,
];

runCases({
  kind: "DynamicTable",
  around: ground,
  setUp: GOVERNANCE,
  base: { name: "paid", schema: SCHEMA, warehouse: "batch", targetLag: "5 minutes", query: ORDERS_QUERY },
  drop: "DROP DYNAMIC TABLE $",
  cases: [
    ...sharedCases,
    ...renameCases(DYNAMIC, "PAID"),
    ...refreshCases(DYNAMIC),
    setting(DYNAMIC, "targetLag", "Downstream", "TARGET_LAG = DOWNSTREAM", "'1 hour'"),
    { to: { query: FILTERED }, ...rebuild, drift: replacedDynamic },
    { from: { query: FILTERED }, to: { query: FILTERED.replace("EU", "eu") }, ...rebuild },
    { to: { query: "WITH late AS (SELECT id FROM orders) SELECT id AS ride FROM late" }, ...rebuild },
    { to: { refreshMode: "full" }, ...rebuild, drift: replacedDynamic },
    { to: { transient: true }, ...rebuild, drift: replacedDynamic },
    { to: { columns: ["a", "b", "c"] }, ...rebuild, drift: replacedDynamic },
    { to: { initialize: "on_schedule" }, sql: [] },
    clusteringCase(DYNAMIC),
    commentCase(DYNAMIC),
    ...retentionCases(DYNAMIC),
    ...policyCases(DYNAMIC),
    ...lifecycleCases(DYNAMIC, {}, ["recomputes"]),
    ...searchCases(DYNAMIC),
  ],
});

const { columns } = ground.orders;
const STATIC = { targetLag: undefined };
const replacedInteractive = [
  `CREATE OR REPLACE INTERACTIVE TABLE $ CLUSTER BY (region) TARGET_LAG = '5 minutes' WAREHOUSE = batch AS ${ORDERS_QUERY}`,
];

runCases({
  kind: "InteractiveTable",
  around: ground,
  setUp: GOVERNANCE,
  base: {
    name: "live",
    schema: SCHEMA,
    warehouse: "batch",
    targetLag: "5 minutes",
    clusterBy: ["region"],
    query: ORDERS_QUERY,
  },
  drop: "DROP TABLE $",
  cases: [
    ...sharedCases,
    ...renameCases("ALTER TABLE", "LIVE"),
    ...refreshCases("ALTER INTERACTIVE TABLE"),
    { to: { query: FILTERED }, ...rebuild, drift: replacedInteractive },
    { to: { clusterBy: ["id", "region"] }, ...rebuild, drift: replacedInteractive },
    {
      to: { columns: [...columns.slice(0, 2), { name: "net", type: "NUMBER(12,2)" }] },
      ...rebuild,
      drift: replacedInteractive,
    },
    { from: { targetLag: "5 minutes" }, to: STATIC, ...rebuild, drift: replacedInteractive },
    { from: STATIC, to: { ...STATIC, query: FILTERED, allowDataLoss: true }, ...rebuild },
    { from: STATIC, to: { ...STATIC, warehouse: "night" }, sql: [] },
    {
      from: STATIC,
      to: { ...STATIC, refreshOn: "monday" },
      sql: [`INSERT OVERWRITE INTO $ ${ORDERS_QUERY}`],
      hazards: ["recomputes"],
    },
    { from: STATIC, to: { ...STATIC, columns, query: undefined }, ...rebuild },
    {
      to: { comment: "ends in \\" },
      sql: ["COMMENT ON TABLE $ IS 'ends in \\\\'"],
      drift: ["COMMENT ON TABLE $ IS 'by hand'"],
    },
    ...policyCases("ALTER TABLE", { columns }),
    joinPolicyCase,
    ...lifecycleCases("ALTER TABLE", STATIC),
    ...searchCases("ALTER TABLE"),
  ],
});

const VIEW = "ALTER MATERIALIZED VIEW";
const replacedView = [`CREATE OR REPLACE MATERIALIZED VIEW $ AS ${ORDERS_QUERY}`];

runCases({
  kind: "MaterializedView",
  around: serving,
  setUp: GOVERNANCE,
  base: { name: "totals", schema: SCHEMA, warehouse: "batch", query: ORDERS_QUERY },
  drop: "DROP MATERIALIZED VIEW $",
  cases: [
    ...sharedCases,
    ...renameCases(VIEW, "TOTALS"),
    { to: { query: FILTERED }, ...rebuild, drift: replacedView },
    { to: { interactive: true, query: "SELECT region FROM history" }, ...rebuild, drift: replacedView },
    { to: { columns: ["a", "b", "c"] }, ...rebuild, drift: replacedView },
    { to: { warehouse: "night" }, sql: [] },
    { to: { secure: true }, sql: [`${VIEW} $ SET SECURE`], drift: [`${VIEW} $ UNSET SECURE`] },
    { to: { suspended: true }, hazards: ["downtime"], drift: [`${VIEW} $ RESUME`] },
    clusteringCase(VIEW),
    commentCase(VIEW),
    ...policyCases("ALTER VIEW"),
  ],
});
