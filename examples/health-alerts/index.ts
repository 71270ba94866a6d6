import * as sf from "pulumi-snowplan";

const schema = new sf.Schema("health", { database: new sf.Database("telemetry") });
const batch = new sf.Warehouse("ingest", { autoSuspend: 60 });
const target = new sf.InteractiveWarehouse("search");
new sf.FallbackWarehouse("search", { warehouse: target, fallback: batch });

const events = new sf.Table("events", { schema, columns: [{ name: "kind", type: "VARCHAR" }] });
const counts = new sf.DynamicTable("counts", {
  schema,
  warehouse: batch,
  targetLag: "10 minutes",
  refreshMode: "INCREMENTAL",
  query: sf.sql`SELECT kind, COUNT(*) AS events FROM ${events} GROUP BY kind`,
});
const tidy = new sf.Task("tidy", {
  schema,
  schedule: "60 minutes",
  body: sf.sql`DELETE FROM ${events} WHERE kind IS NULL`,
});

new sf.HealthAlerts("ops", {
  schema,
  emails: ["oncall@example.com"],
  hybridThrottling: { maxRequests: 50 },
  latency: { target, maxP99Ms: 500 },
  errorRate: { target, maxPercent: 1 },
  fallbackRate: { target, maxPercent: 2 },
  queuing: { target, maxPercent: 5 },
  refreshFailure: { tables: [counts] },
  lagBreach: { tables: [counts], maxLag: "20 minutes" },
  taskFailure: { tasks: [tidy] },
});
