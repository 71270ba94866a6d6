// A fault at each statement of a change, and the run after it.
import assert from "node:assert/strict";
import { snapshot } from "../simulator/snapshot";
import { KNOBS, type Model, PLAIN, programOf } from "./model";
import { isRead, Rig } from "./rig";

/** `killed` stands for the end of the process: the statement ran, and nothing after it, not even the saving of state. */
export const FAULTS = ["refuse", "unavailable", "lost-reply", "expired-login", "killed"] as const;
export type Fault = (typeof FAULTS)[number];

export interface Scenario {
  from?: Partial<Model>;
  to: Partial<Model>;
  /** Run before the change; `{live}` stands for that resource's name. */
  byHand?: string[];
}

const HAND_MADE_VIEW = "CREATE MATERIALIZED VIEW {schema}.by_hand AS SELECT id FROM {orders}";

/** Every change that takes more than one statement. */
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
};

function prepared<T>(
  { from, to, byHand = [] }: Scenario,
  work: (rig: Rig, after: Model) => Promise<T>,
): Promise<T> {
  const before = { ...PLAIN, ...from };
  return Rig.using(before, {}, async (rig) => {
    for (const sql of byHand) await rig.byHand(before, sql);
    rig.mock.clearLog();
    return work(rig, { ...before, ...to });
  });
}

async function assertRunning({ mock }: Rig): Promise<void> {
  const [tasks = [], alerts = [], warehouses = []] = await Promise.all(
    ["TASKS IN ACCOUNT", "ALERTS IN ACCOUNT", "WAREHOUSES"].map((objects) => mock.execute(`SHOW ${objects}`)),
  );
  // What the failed run was still making was never started.
  const stopped = tasks.filter(
    ({ name, state }) => state !== "started" && !/^(FIRST|WEST|LEAF|MORNING)$/.test(String(name)),
  );
  assert.deepEqual(
    stopped.map(({ name }) => name),
    [],
    "a task is left suspended",
  );
  assert.ok(
    alerts.some(({ state }) => state === "started"),
    "the alert is left suspended",
  );
  const resting = warehouses.filter(
    ({ type, state }) => type === "INTERACTIVE" && /SUSPEND/.test(String(state)),
  );
  assert.deepEqual(resting, [], "a warehouse is left suspended");
}

async function runWithFault(rig: Rig, model: Model, fault: Fault, position: number): Promise<void> {
  const { mock, stack } = rig;
  let saved: Pick<typeof stack, "state" | "journal"> | undefined;
  if (fault === "killed") {
    let writes = 0;
    const isAfterKill = (sql: string): boolean => {
      if (saved) return true;
      if (!isRead(sql) && writes++ === position)
        saved = { state: new Map(stack.state), journal: stack.journal };
      return false;
    };
    mock.injectFault({ match: isAfterKill, fault: "refuse", times: Infinity });
  } else {
    mock.injectFault({ match: (sql) => !isRead(sql), skip: position, fault });
  }
  const failure: unknown = await stack.up(programOf(model)).then(
    () => undefined,
    (error: unknown) => error,
  );
  mock.clearFaults();
  if (saved) Object.assign(stack, saved);
  else if (fault !== "refuse") assert.equal(failure, undefined);
  else await assertRunning(rig);
}

export interface FaultTally {
  runs: number;
}

/** `every` thins out the statements, for a quick run. */
export async function runFaults(
  scenario: Scenario,
  faults: readonly Fault[],
  every = 1,
): Promise<FaultTally> {
  const [statements, expected] = await prepared(scenario, async (rig, model) => {
    await rig.stack.up(programOf(model));
    return [rig.writes(), await snapshot((sql) => rig.mock.execute(sql))] as const;
  });
  assert.ok(statements.length > 1, "the scenario takes fewer than two statements");
  const tally: FaultTally = { runs: 0 };
  for (const [position, statement] of statements.entries()) {
    const refreshes = Math.floor(position / every) % 2 === 0;
    const attempts = faults
      .filter((_, index) => (position + index) % every === 0)
      .map((fault) =>
        prepared(scenario, async (rig, model) => {
          try {
            await runWithFault(rig, model, fault, position);
            if (refreshes) await rig.stack.refresh();
            await rig.stack.up(programOf(model));
            assert.deepEqual(await snapshot((sql) => rig.mock.execute(sql)), expected);
            await rig.assertClean(model);
            await rig.assertNothingLost(model);
            tally.runs++;
          } catch (error) {
            throw new Error(
              `${fault} at ${statement}: ${(error as Error).message}\n${rig.writes().join("\n")}`,
              { cause: error },
            );
          }
        }),
      );
    await Promise.all(attempts);
  }
  return tally;
}
