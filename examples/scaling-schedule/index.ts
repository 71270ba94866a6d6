import * as sf from "pulumi-snowplan";

const schema = new sf.Schema("scaling", { database: new sf.Database("operations") });
// No minClusterCount here: the schedule sets it.
const target = new sf.InteractiveWarehouse("portal", { maxClusterCount: 6 });
new sf.FallbackWarehouse("portal", { warehouse: target, fallback: new sf.Warehouse("portal-fallback") });

new sf.ScalingSchedule("portal", {
  schema,
  target,
  timeZone: "Europe/Paris",
  windows: [
    { days: "weekdays", from: "08:00", to: "20:00", minClusterCount: 4 },
    { days: "fri-sat", from: "21:00", to: "00:30", minClusterCount: 2 },
  ],
});
