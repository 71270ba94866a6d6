import { ground, SCHEMA, serving } from "./fixtures";
import { runCases } from "./runner";
import { paused, scheduledCases } from "./shared-cases";

const TASK = "ALTER TASK";
const root = (name) => ({ kind: "Task", name, schema: SCHEMA, schedule: "1 hour", body: "SELECT 1" });
const parameter = (key, value, keyword, byHand) => ({
  to: { [key]: value },
  sql: paused(TASK, `SET ${keyword} = ${value}`),
  drift: paused(TASK, `SET ${keyword} = ${byHand}`),
});
const child = (...after) => ({ after, schedule: undefined });
const underRoot = (...statements) => [
  `${TASK} SHOP.SERVING.FIRST SUSPEND`,
  ...statements,
  `${TASK} SHOP.SERVING.FIRST RESUME`,
];

runCases({
  kind: "Task",
  around: {
    ...ground,
    first: root("first"),
    second: root("second"),
    middle: { ...root("middle"), ...child("first") },
  },
  base: {
    name: "tidy",
    schema: SCHEMA,
    schedule: "60 minutes",
    body: "DELETE FROM shop.serving.orders WHERE id < 0",
  },
  drop: "DROP TASK $",
  cases: [
    ...scheduledCases(TASK),
    { to: { schedule: "1 H" }, sql: [] },
    { to: { body: "BEGIN\n  SELECT 1;\n  SELECT 'end;';\nEND;" }, drift: paused(TASK, "MODIFY AS SELECT 2") },
    {
      to: { when: "1 = 1 -- always" },
      sql: paused(TASK, "MODIFY WHEN 1 = 1"),
      drift: paused(TASK, "REMOVE WHEN"),
    },
    { from: { when: "1 = 1" }, to: {}, sql: paused(TASK, "REMOVE WHEN") },
    { to: child("first"), drift: underRoot(`${TASK} $ ADD AFTER shop.serving.middle`) },
    {
      from: child("first"),
      to: child("middle", "first"),
      sql: underRoot(`${TASK} $ ADD AFTER SHOP.SERVING.MIDDLE`),
    },
    { from: child("middle"), to: child("second") },
    {
      from: child("middle"),
      to: { ...child("middle"), body: "SELECT 2" },
      sql: underRoot(`${TASK} $ MODIFY AS SELECT 2`),
    },
    {
      from: child("middle"),
      to: { ...child("middle"), enabled: false },
      sql: underRoot(`${TASK} $ SUSPEND`),
    },
    { from: child("middle"), to: { ...child("middle"), name: "renamed" }, rebuilds: true },
    parameter("overlapPolicy", "ALLOW_CHILD_OVERLAP", "OVERLAP_POLICY", "NO_OVERLAP"),
    parameter("userTaskTimeoutMs", 60000, "USER_TASK_TIMEOUT_MS", 5),
    parameter("suspendTaskAfterNumFailures", 0, "SUSPEND_TASK_AFTER_NUM_FAILURES", 5),
    parameter("taskAutoRetryAttempts", 2, "TASK_AUTO_RETRY_ATTEMPTS", 5),
    parameter(
      "userTaskManagedInitialWarehouseSize",
      "XSMALL",
      "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE",
      "LARGE",
    ),
    { from: { userTaskManagedInitialWarehouseSize: "small" }, to: { warehouse: "batch" } },
  ],
});

const rewritten = (body) => paused(TASK, `MODIFY AS ${body}`);

runCases({
  kind: "ScalingTask",
  around: {
    ...serving,
    api: { kind: "InteractiveWarehouse", name: "api" },
    edge: { kind: "InteractiveWarehouse", name: "edge" },
  },
  base: {
    name: "morning",
    schema: SCHEMA,
    target: "api",
    schedule: "USING CRON 0 8 * * * UTC",
    maxClusterCount: 3,
  },
  drop: "DROP TASK $",
  cases: [
    ...scheduledCases(TASK),
    {
      to: { target: "edge" },
      sql: rewritten("ALTER WAREHOUSE EDGE SET MAX_CLUSTER_COUNT = 3"),
      drift: rewritten("ALTER WAREHOUSE api SET MAX_CLUSTER_COUNT = 3"),
    },
    ...[
      { minClusterCount: 2 },
      { maxClusterCount: 4 },
      { size: "small" },
      { action: "suspend" },
      { action: "resume" },
    ].map((to) => ({
      to,
      drift: rewritten("alter warehouse api set max_cluster_count = 3"),
    })),
  ],
});

runCases({
  kind: "Alert",
  around: ground,
  base: {
    name: "refunds",
    schema: SCHEMA,
    schedule: "60 minutes",
    condition: "SELECT 1 FROM shop.serving.orders",
    action: "SELECT 1",
  },
  drop: "DROP ALERT $",
  cases: [
    ...scheduledCases("ALTER ALERT"),
    {
      to: { condition: "SELECT 1\nFROM shop.serving.orders\nWHERE paid < 0 -- refunds" },
      drift: paused("ALTER ALERT", "MODIFY CONDITION EXISTS (SELECT 2)"),
    },
    {
      to: { action: "BEGIN\n  SELECT 1;\n  SELECT 2;\nEND;" },
      drift: paused("ALTER ALERT", "MODIFY ACTION SELECT 3"),
    },
  ],
});
