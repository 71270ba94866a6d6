// One stack, in which each warehouse and table has a history of its own.
import { afterAll, beforeAll, expect, test } from "vitest";
import { readHistory } from "../../cli/advise/history";
import { makeReport } from "../../cli/advise/report";
import { adviceView } from "../../cli/advise/view";
import { withRun } from "../../cli/open-run";
import { asMarkdown } from "../../cli/report/markdown";
import { asText } from "../../cli/report/text";
import { startMock } from "../../mock";
import { SnowflakeError } from "../../provider/snowflake/errors";
import { SimulatedStack } from "../../tools/simulator/stack";
import { savedStack } from "../cli/support";
import {
  accelerated,
  DAY,
  GB,
  HOUR,
  markEligible,
  metering,
  MINUTE,
  queries,
  refreshes,
  rerouted,
  served,
  taking,
  times,
} from "./histories";

const standard = (values = {}) => ({
  kind: "Warehouse",
  generation: "1",
  enableQueryAcceleration: false,
  ...values,
});
const withService = (factor) =>
  standard({ enableQueryAcceleration: true, queryAccelerationMaxScaleFactor: factor });
const interactive = (values = {}) => ({ kind: "InteractiveWarehouse", ...values });
const table = (query, values = {}) => ({
  kind: "DynamicTable",
  schema: "SHOP.SERVING",
  warehouse: "READER",
  targetLag: "1 hour",
  query,
  ...values,
});
const STEADY = "SELECT id FROM source";
const VOLATILE = "SELECT id, RANDOM() AS pick FROM source";

const spills =
  (fields = {}) =>
  (at) => ({ ...(at % 3 === 0 && { bytes_spilled_to_local_storage: 4 * GB }), ...fields });
const waits =
  (fields = {}) =>
  () => ({ queued_overload_time: 5000, ...fields });
const hourly = { every: HOUR };

function pausing(mock, name, fields = () => ({})) {
  queries(mock, name, 25, fields, hourly);
  metering(mock, name, 25, 0.17, 0.003);
}

/** By name: the resource, its history, and the edits that must follow. `null` is a finding with no edit. */
const CASES: Record<string, [object, (mock, name) => unknown, (object | null)[]]> = {
  unused: [standard(), () => undefined, []],
  healthy: [standard(), (mock, name) => [queries(mock, name, 400), metering(mock, name, 2, 0.6, 0.55)], []],

  spilling: [standard(), (mock, name) => queries(mock, name, 30, spills()), [{ size: "SMALL" }]],
  spilling_remotely: [
    standard(),
    (mock, name) => queries(mock, name, 90, (at) => ({ bytes_spilled_to_remote_storage: at < 3 ? GB : 0 })),
    [{ size: "SMALL" }],
  ],
  spilled_once: [standard(), (mock, name) => queries(mock, name, 3, spills()), []],
  spilled_crumbs: [
    standard(),
    (mock, name) => queries(mock, name, 30, () => ({ bytes_spilled_to_remote_storage: 9000 })),
    [],
  ],
  spilled_long_ago: [standard(), (mock, name) => queries(mock, name, 30, spills(), { from: 8 * DAY }), []],
  spilled_when_smaller: [standard({ size: "SMALL" }), (mock, name) => queries(mock, name, 30, spills()), []],
  spilling_at_largest: [
    standard({ size: "X6LARGE" }),
    (mock, name) => queries(mock, name, 30, spills({ warehouse_size: "6X-Large" })),
    [null],
  ],

  queuing: [standard(), (mock, name) => queries(mock, name, 30, waits()), [{ maxClusterCount: 2 }]],
  queuing_briefly: [
    standard(),
    (mock, name) => queries(mock, name, 30, waits({ queued_overload_time: 20 })),
    [],
  ],
  queuing_to_start: [
    standard(),
    (mock, name) => queries(mock, name, 30, () => ({ queued_provisioning_time: 5000 })),
    [],
  ],
  queuing_thriftily: [
    standard({ maxClusterCount: 3, scalingPolicy: "ECONOMY" }),
    (mock, name) => queries(mock, name, 30, waits()),
    [{ scalingPolicy: "STANDARD" }],
  ],
  queuing_with_room: [
    standard({ maxClusterCount: 3 }),
    (mock, name) => queries(mock, name, 30, waits()),
    [null],
  ],
  queuing_behind_spills: [
    standard(),
    (mock, name) => queries(mock, name, 30, spills(waits()())),
    [{ size: "SMALL" }, null],
  ],
  queuing_at_most: [
    interactive({ maxClusterCount: 10 }),
    (mock, name) => queries(mock, name, 30, waits({ ...served(), cluster_number: 10 })),
    [null],
  ],
  scaled: [standard(), (mock, name) => queries(mock, name, 30, waits({ cluster_number: 4 })), []],

  idle: [standard({ autoSuspend: 600 }), pausing, [{ autoSuspend: 60 }]],
  idle_cached: [
    standard({ autoSuspend: 600 }),
    (mock, name) => pausing(mock, name, () => ({ bytes_scanned: GB, percentage_scanned_from_cache: 0.9 })),
    [{ autoSuspend: 300 }],
  ],
  idle_already_cut: [standard({ autoSuspend: 60 }), pausing, []],
  idle_forever: [
    standard({ autoSuspend: "never" }),
    (mock, name) => metering(mock, name, 24, 1, 0),
    [{ autoSuspend: 60 }],
  ],
  idle_in_short_pauses: [
    standard(),
    (mock, name) => [
      queries(mock, name, 300, undefined, { every: MINUTE }),
      metering(mock, name, 5, 1, 0.17),
    ],
    [],
  ],
  idle_behind_a_long_query: [
    standard(),
    (mock, name) => pausing(mock, name, (at) => (at === 0 ? taking(25 * 3600) : {})),
    [],
  ],

  eligible: [
    standard(),
    (mock, name) =>
      markEligible(
        mock,
        queries(mock, name, 5, () => taking(300)),
        240,
        20,
      ),
    [{ enableQueryAcceleration: true, queryAccelerationMaxScaleFactor: 8 }],
  ],
  eligible_a_little: [
    standard(),
    (mock, name) =>
      markEligible(
        mock,
        queries(mock, name, 50, () => taking(300)),
        15,
        20,
      ),
    [],
  ],
  paying_off: [withService(8), (mock, name) => accelerated(mock, name, { seconds: 40, credits: 0.5 }), []],
  not_paying_off: [
    withService(8),
    (mock, name) => accelerated(mock, name, { seconds: 97, credits: 0.5 }),
    [{ enableQueryAcceleration: false }],
  ],
  held_back: [
    withService(2),
    (mock, name) => accelerated(mock, name, { seconds: 60, credits: 0.5, factor: 6 }),
    [{ queryAccelerationMaxScaleFactor: 6 }],
  ],
  unlimited: [
    withService(0),
    (mock, name) => accelerated(mock, name, { seconds: 60, credits: 0.5, factor: 6 }),
    [],
  ],

  serving_well: [
    interactive(),
    (mock, name) => queries(mock, name, 40, (at) => served(at < 2 ? 0.1 : 0.99), hourly),
    [],
  ],
  cold: [
    interactive(),
    (mock, name) => queries(mock, name, 40, () => served(0.4), hourly),
    [{ size: "SMALL" }],
  ],
  falling_back: [
    interactive(),
    (mock, name) => queries(mock, name, 40, (at) => (at % 2 ? served() : rerouted(at, 7))),
    [{ size: "SMALL" }],
  ],
  falling_far_back: [
    interactive(),
    (mock, name) => queries(mock, name, 40, (at) => (at % 2 ? served() : rerouted(at, 90))),
    [null],
  ],
  fell_back_twice: [
    interactive(),
    (mock, name) => queries(mock, name, 40, (at) => (at < 2 ? rerouted(at, 7) : served())),
    [],
  ],
  fell_back_when_smaller: [
    interactive({ size: "SMALL" }),
    (mock, name) =>
      queries(mock, name, 40, (at) => (at < 20 ? rerouted(at, 7) : { ...served(), warehouse_size: "Small" })),
    [],
  ],
  cold_and_falling_back: [
    interactive(),
    (mock, name) => queries(mock, name, 40, (at) => (at % 2 ? rerouted(at, 7) : served(0.4)), hourly),
    [{ size: "SMALL" }],
  ],

  incremental: [
    table(STEADY),
    (mock, name) => refreshes(mock, name, ["REINITIALIZE", ...times(9, () => "INCREMENTAL")]),
    [],
  ],
  fell_to_full: [
    table(VOLATILE),
    (mock, name) =>
      refreshes(
        mock,
        name,
        times(8, (at) => (at < 6 ? "FULL" : "NO_DATA")),
      ),
    [{ refreshMode: "INCREMENTAL" }],
  ],
  full_on_purpose: [
    table(VOLATILE, { refreshMode: "FULL" }),
    (mock, name) =>
      refreshes(
        mock,
        name,
        times(8, () => "FULL"),
      ),
    [],
  ],
  full_before_a_rewrite: [
    table(STEADY),
    (mock, name) =>
      refreshes(
        mock,
        name,
        times(8, () => "FULL"),
      ),
    [],
  ],
  restarting: [
    table(STEADY),
    (mock, name) =>
      refreshes(
        mock,
        name,
        times(8, () => "REINITIALIZE"),
        { reinit_reason: "<b>@here</b>" },
      ),
    [null],
  ],
};

const scalingTask = (maxClusterCount) => ({
  kind: "ScalingTask",
  schema: "SHOP.SERVING",
  target: "SCALED",
  schedule: `USING CRON 0 ${maxClusterCount} * * * UTC`,
  maxClusterCount,
});

let mock, account, report;
const advise = (options = {}, env = {}) =>
  withRun({}, (run) => makeReport(savedStack(account), run, { days: 7, warehouse: "reader", ...options }), {
    ...mock.env,
    ...env,
  });
const findingsOn = (name) =>
  [...report.advice, ...report.observations].filter(
    ({ resource, urn }) => resource === name || urn.endsWith(`::${name}`),
  );
const editsOn = (name) =>
  findingsOn(name).map(({ edits }) =>
    edits.length > 0 ? Object.fromEntries(edits.map(({ property, to }) => [property, to])) : null,
  );

beforeAll(async () => {
  mock = await startMock({ runQueries: true, now: new Date("2026-03-20T12:00:00Z") });
  for (const sql of [
    "WAREHOUSE reader",
    "DATABASE shop",
    "SCHEMA shop.serving",
    "TABLE shop.serving.source (id NUMBER)",
  ])
    await mock.execute(`CREATE ${sql}`);
  account = { mock, stack: new SimulatedStack({ env: mock.env, now: () => mock.now() }) };
  const entries = Object.entries(CASES);
  const resources = {
    ...Object.fromEntries(entries.map(([name, [spec]]) => [name, spec])),
    night: scalingTask(2),
    day: scalingTask(4),
  };
  await account.stack.up(
    Object.fromEntries(Object.entries(resources).map(([name, spec]) => [name, { name, ...spec }])),
  );
  for (const [name, [, fill]] of entries) fill(mock, name.toUpperCase());
  mock.clearLog();
  report = await advise({}, { SNOWFLAKE_WAREHOUSE: "COLD" });
});
afterAll(() => mock.close());

test("it only reads, and runs every query on the warehouse that it was given", () => {
  const selects = mock.log.filter(({ sql }) => !/^(SHOW|USE) /.test(sql));
  expect(
    new Set(selects.map(({ sql, warehouse, error }) => `${sql.split(/\s/)[0]} ${warehouse} ${error}`)),
  ).toEqual(new Set(["SELECT READER undefined", "WITH READER undefined"]));
  expect(report.warnings).toEqual([]);
});

test.each(Object.entries(CASES).map(([name, [, , edits]]) => [name, edits]))("%s: %j", (name, edits) => {
  expect(editsOn(name)).toEqual(edits);
});

test("an edit to a value that scaling tasks own goes to the task that sets the most", () => {
  expect([editsOn("day"), editsOn("night")]).toEqual([[{ maxClusterCount: 5 }], []]);
});

test.each([
  ["spilling", /^10 of 30 queries spilled .* 33% of the execution time\. In all, 40 GB/],
  ["queuing", /^30 of 30 queries waited .* 2\.5 min: 33% of all query time\. .* 1 of its 1 cluster/],
  ["idle", /4\.18 of its 4\.25 credits \(98%\).* 24 pauses .* about 3\.6 credits/],
  ["eligible", /20 min in 5 queries .* 80% .* 4\.35 min at scale factor 8 against 15 min now/],
  [
    "not_paying_off",
    /100 s on average before .* 97 s since.* 0\.25 credits .* 0\.38 since.* 2\.5 credits in all/,
  ],
  [
    "cold_and_falling_back",
    /20 of 20 hours .* 40% on average.* 350 GB.* hash slow fell back in 20 of 20 runs.* median 7 s/,
  ],
  ["fell_to_full", /6 of 6 refreshes were full, and took 6 min\. Snowflake's reason: \w/],
])("the evidence on %s has the history's figures", (name, figures) => {
  expect(findingsOn(name)[0].evidence.join(" ")).toMatch(figures);
});

test("text and Markdown show the edit, keep Snowflake's words as text, and hold no query's text", () => {
  const view = adviceView(report);
  const [text, markdown] = [asText(view, { width: 100, color: false }), asMarkdown(view)];
  expect(text).toMatch(
    /~ edit Warehouse SPILLING\n.*\n.*topic: spilling\n +set: size: "SMALL" instead of "XSMALL"\n +evidence: /,
  );
  expect(markdown).toContain('`size: "SMALL"`');
  expect(markdown).toContain("`<b>@here</b>`");
  expect(text + markdown + JSON.stringify(report)).not.toContain("private value");
});

test("the advice is the same on an account that ignores the case of quoted names", async () => {
  await mock.execute("ALTER ACCOUNT SET QUOTED_IDENTIFIERS_IGNORE_CASE = TRUE");
  const again = await advise().finally(() =>
    mock.execute("ALTER ACCOUNT UNSET QUOTED_IDENTIFIERS_IGNORE_CASE"),
  );
  expect(again).toEqual(report);
});

test("more days reach older history", async () => {
  const { advice } = await advise({ days: 9 });
  expect(advice.map(({ name }) => name)).toContain("SPILLED_LONG_AGO");
});

test.each([
  [{ warehouse: "cold" }, {}, /COLD is interactive/],
  [{ warehouse: undefined }, { SNOWFLAKE_WAREHOUSE: "cold" }, /COLD is interactive/],
  [{ warehouse: undefined }, {}, /no warehouse\. Name a standard one with --warehouse/],
  [{ warehouse: "typo" }, {}, /TYPO does not exist/],
])("with %j and %j it stops before any query", async (options, env, message) => {
  mock.clearLog();
  await expect(advise(options, env)).rejects.toThrow(message);
  expect(mock.log.map(({ sql }) => sql)).toEqual(["SHOW WAREHOUSES"]);
});

test("without estimates it warns, and advises acceleration with no factor", async () => {
  mock.injectFault({ match: /ESTIMATE_QUERY/, fault: "refuse", times: Infinity });
  const { advice, warnings } = await advise().finally(() => mock.clearFaults());
  expect(warnings).toEqual([expect.stringContaining("Query acceleration was not fully checked")]);
  expect(advice.find(({ name }) => name === "ELIGIBLE").edits).toEqual([
    { property: "enableQueryAcceleration", from: false, to: true },
  ]);
});

test("a history that cannot be read is an error, not an all-clear", async () => {
  mock.injectFault({ match: /spillingSeconds/, fault: "refuse" });
  await expect(advise()).rejects.toThrow(/Snowflake error/);
});

test("a role that may not see the views is told what to be granted", async () => {
  const text = "Schema 'SNOWFLAKE.ACCOUNT_USAGE' does not exist or not authorized.";
  const refuse = () => Promise.reject(new SnowflakeError({ code: "002003", sqlState: "02000", text }));
  const subjects = { warehouses: [], tables: [{ name: "SHOP.SERVING.T" }] };
  await expect(readHistory(refuse, subjects, 7)).rejects.toThrow(/Grant the database roles SNOWFLAKE\./);
});
