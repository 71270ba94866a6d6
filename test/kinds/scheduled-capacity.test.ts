import { serving } from "./fixtures";
import { runCases } from "./runner";

// One entry is always in force, so these cases do not depend on the hour.
const always = (capacity) => [{ schedule: "USING CRON 0 8 * * * UTC", ...capacity }];

runCases({
  kind: "ScheduledCapacity",
  around: serving,
  base: { target: "api", timetable: always({ minClusterCount: 2 }) },
  drop: "ALTER WAREHOUSE API SET MIN_CLUSTER_COUNT = 1",
  cases: [
    {
      to: { timetable: always({ minClusterCount: 3 }) },
      sql: ["ALTER WAREHOUSE API SET MIN_CLUSTER_COUNT = 3"],
      drift: ["ALTER WAREHOUSE API SET MIN_CLUSTER_COUNT = 4"],
    },
    { to: { timetable: always({ size: "small" }) }, hazards: ["downtime", "cold-cache", "billed-hour"] },
    { to: { target: "edge" } },
    {
      from: { target: "batch", timetable: always({ size: "small" }) },
      to: { target: "batch", timetable: always({ size: "large", maxClusterCount: 2 }) },
    },
    { to: { timetable: [{ schedule: "60 minutes", minClusterCount: 2 }] }, refused: "invalid-combination" },
  ],
});
