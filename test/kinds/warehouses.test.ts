import { serving } from "./fixtures";
import { runCases } from "./runner";
import { commentCase, setting } from "./shared-cases";

const ALTER = "ALTER WAREHOUSE";
const setUp = ["CREATE RESOURCE MONITOR CAP", "CREATE RESOURCE MONITOR OTHER"];

const sharedCases = [
  { to: { name: "renamed" }, sql: ["ALTER WAREHOUSE MAIN RENAME TO RENAMED"] },
  setting(ALTER, "minClusterCount", 2, "MIN_CLUSTER_COUNT = 2", "3"),
  setting(ALTER, "maxClusterCount", 6, "MAX_CLUSTER_COUNT = 6", "2"),
  {
    to: { minClusterCount: 8, maxClusterCount: 9 },
    sql: [`${ALTER} $ SET MIN_CLUSTER_COUNT = 8 MAX_CLUSTER_COUNT = 9`],
  },
  setting(ALTER, "maxConcurrencyLevel", 4, "MAX_CONCURRENCY_LEVEL = 4", "5"),
  setting(ALTER, "statementTimeoutInSeconds", 3, "STATEMENT_TIMEOUT_IN_SECONDS = 3", "4"),
  setting(ALTER, "statementQueuedTimeoutInSeconds", 30, "STATEMENT_QUEUED_TIMEOUT_IN_SECONDS = 30", "0"),
  setting(ALTER, "resourceMonitor", "cap", "RESOURCE_MONITOR = CAP", "other"),
  setting(ALTER, "autoResume", false, "AUTO_RESUME = FALSE", "TRUE"),
  setting(ALTER, "autoSuspend", "never", "AUTO_SUSPEND = NULL", "100000"),
  setting(ALTER, "autoSuspend", "2 days", "AUTO_SUSPEND = 172800", "NULL"),
  commentCase(ALTER),
];

runCases({
  kind: "Warehouse",
  around: {},
  setUp,
  base: { name: "main", maxClusterCount: 4 },
  drop: "DROP WAREHOUSE $",
  cases: [
    ...sharedCases,
    setting(ALTER, "size", "2x-large", "WAREHOUSE_SIZE = XXLARGE", "SMALL"),
    setting(ALTER, "generation", 1, "GENERATION = '1'", "'2'"),
    setting(ALTER, "scalingPolicy", "economy", "SCALING_POLICY = ECONOMY", "STANDARD"),
    setting(ALTER, "enableQueryAcceleration", false, "ENABLE_QUERY_ACCELERATION = FALSE", "TRUE"),
    setting(ALTER, "queryAccelerationMaxScaleFactor", 0, "QUERY_ACCELERATION_MAX_SCALE_FACTOR = 0", "8"),
  ],
});

runCases({
  kind: "InteractiveWarehouse",
  around: {},
  setUp,
  base: { name: "main", maxClusterCount: 4 },
  drop: "DROP WAREHOUSE $",
  cases: [
    ...sharedCases,
    {
      to: { size: "Small" },
      sql: [
        `${ALTER} $ SET COMMENT = '[snowplan:unfinished {"resume":true,"autoResume":true}]' AUTO_RESUME = FALSE`,
        `${ALTER} $ SUSPEND`,
        `${ALTER} $ SET WAREHOUSE_SIZE = SMALL`,
        `${ALTER} $ RESUME IF SUSPENDED`,
        `${ALTER} $ SET COMMENT = '' AUTO_RESUME = TRUE`,
      ],
      hazards: ["downtime", "cold-cache", "billed-hour"],
      drift: [
        "CREATE OR REPLACE INTERACTIVE WAREHOUSE $ WAREHOUSE_SIZE = LARGE MAX_CLUSTER_COUNT = 4 INITIALLY_SUSPENDED = FALSE",
      ],
    },
    {
      from: { suspended: true },
      to: { suspended: true, size: "Small" },
      sql: [`${ALTER} $ SET WAREHOUSE_SIZE = SMALL`],
    },
    { to: { suspended: true, size: "Small", comment: "big" }, hazards: ["downtime", "cold-cache"] },
    {
      to: { suspended: true },
      sql: [`${ALTER} $ SUSPEND`],
      hazards: ["downtime", "cold-cache"],
      drift: [`${ALTER} $ RESUME`],
    },
    {
      from: { suspended: true },
      to: { suspended: false },
      hazards: ["billed-hour"],
      drift: [`${ALTER} $ SUSPEND`],
    },
  ],
});

runCases({
  kind: "AttachedTable",
  around: { ...serving, recent: { ...serving.history, name: '"Recent, too"' } },
  base: { warehouse: "api", table: "shop.serving.history" },
  drop: "ALTER WAREHOUSE api DROP TABLES (shop.serving.history)",
  cases: [
    {
      to: { warehouse: "edge" },
      sql: [
        `${ALTER} API DROP TABLES (SHOP.SERVING.HISTORY)`,
        `${ALTER} EDGE ADD TABLES (SHOP.SERVING.HISTORY)`,
      ],
      hazards: ["cold-cache"],
    },
    { to: { table: 'shop.serving."Recent, too"' }, hazards: ["cold-cache"] },
  ],
});

runCases({
  kind: "FallbackWarehouse",
  around: serving,
  base: { warehouse: "api", fallback: "batch" },
  drop: "ALTER WAREHOUSE api UNSET FALLBACK_WAREHOUSE",
  cases: [
    setting(ALTER, "fallback", "night", "FALLBACK_WAREHOUSE = NIGHT", "batch"),
    {
      to: { warehouse: "edge" },
      sql: [`${ALTER} API UNSET FALLBACK_WAREHOUSE`, `${ALTER} EDGE SET FALLBACK_WAREHOUSE = BATCH`],
      hazards: ["downtime"],
    },
  ],
});
