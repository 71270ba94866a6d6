// The changes that get a fault at each of their statements.
import { KNOBS, type Model } from "./model";
import { SPARE_NAME } from "./spare-name";

/** Both sides are laid over the plain stack. `"nothing"` is the program without resources. */
export interface Scenario {
  from?: Partial<Model> | "nothing";
  to: Partial<Model> | "nothing";
  /** Run before the change; `{live}` stands for that resource's name. */
  byHand?: string[];
  /** The change, or taking it back, drops what may hold data. */
  losesData?: boolean;
}

const HAND_MADE_VIEW = "CREATE MATERIALIZED VIEW {schema}.by_hand AS SELECT id FROM {orders}";

export const SCENARIOS: Record<string, Scenario> = {
  "resize a running interactive warehouse": { to: { apiSize: "small", apiComment: "driver's log" } },
  "rebuild a dynamic table": {
    to: { paidFilter: " WHERE id > 0" },
    byHand: [
      "ALTER WAREHOUSE {edge} ADD TABLES ({paid})",
      "ALTER DYNAMIC TABLE {paid} ADD SEARCH OPTIMIZATION ON EQUALITY(id)",
    ],
  },
  "rebuild an auto-refresh table": { to: { liveClustering: ["id"] } },
  "rebuild a static table under a view": { to: { historyClustering: ["id"] } },
  "rebuild an attached view": { to: { totalsFilter: " WHERE id > 0" } },
  "change a column under a view": {
    to: { ordersRegionLength: 20, ordersNote: "note" },
    losesData: true,
    byHand: [HAND_MADE_VIEW],
  },
  "rename a table under a view": { to: { orders: '"Orders"' }, byHand: [HAND_MADE_VIEW] },
  "rename and alter a warehouse": { to: { batch: "load_wh", batchSize: "small" } },
  "rename a schema": { to: { schema: '"v1.2"' } },
  "raise the lags of a chain": { to: { paidLag: "5 minutes", dailyLag: "90 minutes", liveLag: "2 hours" } },
  "move an attachment": { to: { liveAttachedTo: "edge" } },
  "change a root": { to: { rootSchedule: "USING CRON 0 8 * * * UTC" } },
  "change two children": { to: { leftBody: "BEGIN SELECT 1; SELECT ';'; END", rightWhen: "1 = 1" } },
  "add a child": { from: { leaf: false }, to: { leaf: true } },
  "drop a child": { to: { leaf: false } },
  "move a child to another graph": { to: { rightAfter: "other" } },
  "make a child a root": { to: { rightAfter: undefined } },
  "make a root a child": { from: { rightAfter: undefined }, to: { rightAfter: "root" } },
  "rename a root": { to: { root: "first" } },
  "rename a child": { to: { left: "west" } },
  "add a scaling task": { from: { scalingMinimum: undefined }, to: { scalingMinimum: 2 } },
  "change an alert": { to: { alertFilter: " WHERE id > 0", alertWarehouse: "batch" } },
  "rename an alert": { to: { alert: "returns" } },
  "change privileges": { to: { ordersPrivileges: ["UPDATE", "DELETE"] } },
  "move a grant and a role": { to: { readerReads: "paid", readerGivenTo: "sysadmin" } },
  "rename a role and change its grant": {
    to: { reader: '"Read, only"', ordersPrivileges: ["UPDATE", "DELETE"] },
  },
  "rename an integration": { to: { mail: "post" } },
  "drop a monitor": { to: { quota: undefined } },
  "add a replication group": { from: { group: undefined }, to: { group: "recovery" } },
  "rename and redirect a replication group": { to: { group: "standby", groupAccounts: ["acme.east"] } },
  "rebuild a hybrid table that another refers to": {
    from: { booking: true },
    to: { tripsRebuild: 1 },
    byHand: ["GRANT SELECT ON TABLE {trips} TO ROLE viewer"],
  },
  "move a foreign key to another key": {
    from: { booking: true, holdsReferTo: "code" },
    to: { holdsReferTo: "id" },
  },
  "change the keys of a hybrid table": {
    from: { booking: true, holdsIndexes: KNOBS.holdsIndexes[1], holdsChecks: KNOBS.holdsChecks[1] },
    to: {
      holdsIndexes: KNOBS.holdsIndexes[3],
      holdsUnique: KNOBS.holdsUnique[1],
      holdsChecks: KNOBS.holdsChecks[2],
    },
  },
  "rename and change a lifecycle policy": {
    from: { booking: true },
    to: { policy: "stale", policyBody: "n < 10", policyDays: 365 },
  },
  "raise a lag and rename its reader": { to: { paidLag: "90 minutes", daily: "weekly" } },
  "raise a lag and delete its reader": { to: { paidLag: "90 minutes", daily: undefined } },
  "move a task whose child has another predecessor": {
    from: { leafAfter: ["left", "right"] },
    to: { leftAfter: "other", leafAfter: ["left"] },
  },
  "move a task within its graph": { from: { leafAfter: ["left", "right"] }, to: { rightAfter: "left" } },
  "move both predecessors of a task": {
    from: { leafAfter: ["left", "right"] },
    to: { leftAfter: "other", rightAfter: "other" },
  },
  "put a root with a child under another": { from: { rightAfter: "other" }, to: { otherAfter: "root" } },
  "schedule a size": { from: { capacity: KNOBS.capacity[1] }, to: { capacityOf: "edge" } },
  "move a scheduled size": {
    from: { capacity: KNOBS.capacity[1], capacityOf: "edge" },
    to: { capacityOf: "night" },
  },
  "free a table's name and take it": { to: { orders: '"Orders"', archive: SPARE_NAME } },
  "free a schema's name and take it": { to: { schema: '"v1.2"', staging: SPARE_NAME } },
  "free an alert's name and take it": { to: { alert: "returns", secondAlert: SPARE_NAME } },
  "free a task's name and take it": { to: { left: "west", right: SPARE_NAME } },
  "swap two tables": { from: { archive: SPARE_NAME, historyMayReload: false }, to: { orders: '"Orders"' } },
  "swap a dynamic table and its reader": { from: { daily: SPARE_NAME }, to: { paid: "settled" } },
  "swap two warehouses": { from: { night: SPARE_NAME, batchSize: "small" }, to: { batch: "load_wh" } },
  "swap two schemas": { from: { staging: SPARE_NAME, historyMayReload: false }, to: { schema: '"v1.2"' } },
  "swap two roles": { from: { team: SPARE_NAME }, to: { reader: '"Read, only"' } },
  "swap two roots": { from: { other: SPARE_NAME }, to: { root: "first" } },
  "swap two children": { from: { right: SPARE_NAME }, to: { left: "west" } },
  "swap two alerts": { from: { secondAlert: SPARE_NAME }, to: { alert: "returns" } },
  "delete several": {
    from: { archive: "archive", staging: "staging" },
    to: {
      archive: undefined,
      staging: undefined,
      totals: false,
      leaf: false,
      readerReads: undefined,
      fallback: undefined,
      schemaComment: "driver's log",
    },
  },
  "deploy for the first time": { from: "nothing", to: { booking: true }, losesData: true },
  "delete everything": { from: { booking: true }, to: "nothing", losesData: true },
};
