import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type CostEntry, estimateCost, oneOffCost } from "../../provider/kinds/warehouses/cost";
import { timetable } from "../../provider/kinds/warehouses/cost/timetable";
import { cronTimes } from "../../provider/sql/schedules";
import { interactive, resource, scaling, settingsOf, standard } from "../rules/program";

const MONTH = 730;
const DAYS = MONTH / 24;
const WEEKS = DAYS / 7;
const plain = { generation: "1", enableQueryAcceleration: false };
const manual = { autoResume: false };

type Case = [
  title: string,
  entries: CostEntry[],
  least: number,
  most: number,
  config?: Record<string, string>,
];

const cases: Case[] = [
  ["no warehouse", [], 0, 0],
  ["an interactive warehouse runs all month", [interactive("api")], 0.6 * MONTH, 0.6 * MONTH],
  [
    "size and cluster counts multiply",
    [interactive("api", { size: "medium", minClusterCount: 2, maxClusterCount: 5 })],
    2.4 * 2 * MONTH,
    2.4 * 5 * MONTH,
  ],
  ["a query can wake a suspended one", [interactive("api", { suspended: true })], 0, 0.6 * MONTH],
  ["unless auto-resume is off", [interactive("api", { suspended: true, ...manual })], 0, 0],
  ["a standard warehouse can be idle", [standard("batch", { ...plain, size: "large" })], 0, 8 * MONTH],
  ["unless it never suspends", [standard("batch", { ...plain, autoSuspend: "never" })], MONTH, MONTH],
  ["generation 2 is the default", [standard("batch", { enableQueryAcceleration: false })], 0, 1.35 * MONTH],
  [
    "at Azure's rate",
    [standard("batch", { enableQueryAcceleration: false })],
    0,
    1.25 * MONTH,
    { cloud: "Azure" },
  ],
  ["the largest sizes are generation 1", [standard("batch", { size: "5XL" })], 0, (1 + 8) * 256 * MONTH],
  ["with nothing declared it accelerates, with a factor of 8", [standard("batch")], 0, 6825.5],
  ["on generation 1 too", [standard("batch", { generation: "1" })], 0, (1 + 8) * MONTH],
  ["but not on Standard Edition", [standard("batch")], 0, 1.35 * MONTH, { edition: "standard" }],
  [
    "enabled, the factor is 8",
    [standard("batch", { ...plain, enableQueryAcceleration: true })],
    0,
    9 * MONTH,
  ],
  [
    "the factor is of one cluster",
    [
      standard("batch", {
        generation: "1",
        size: "small",
        maxClusterCount: 3,
        queryAccelerationMaxScaleFactor: 5,
      }),
    ],
    0,
    (3 + 5) * 2 * MONTH,
  ],
  [
    "rates are settings",
    [interactive("api"), standard("batch", plain)],
    MONTH,
    3 * MONTH,
    { interactiveRate: "1", gen1Rate: "2" },
  ],
  [
    "a daily minimum",
    [
      interactive("api", { maxClusterCount: 3 }),
      scaling("up", "0 8 * * * UTC", { minClusterCount: 2 }),
      scaling("down", "0 20 * * * UTC", { minClusterCount: 1 }),
    ],
    0.6 * 1.5 * MONTH,
    0.6 * 3 * MONTH,
  ],
  [
    "office hours",
    [
      interactive("api", manual),
      scaling("on", "0 8 * * MON-FRI Europe/Paris", { action: "resume" }),
      scaling("off", "0 18 * * MON-FRI Europe/Paris", { action: "suspend" }),
    ],
    0.6 * 50 * WEEKS,
    0.6 * 50 * WEEKS,
  ],
  [
    "a scheduled suspension does not hold against auto-resume",
    [
      interactive("api"),
      scaling("on", "0 22 * * * UTC", { action: "resume" }),
      scaling("off", "0 4 * * * UTC", { action: "suspend" }),
    ],
    0.6 * 6 * DAYS,
    0.6 * MONTH,
  ],
  [
    "schedules in two zones",
    [
      interactive("api", manual),
      scaling("on", "0 8 * * * Asia/Tokyo", { action: "resume" }),
      scaling("off", "0 8 * * * UTC", { action: "suspend" }),
    ],
    0.6 * 9 * DAYS,
    0.6 * 9 * DAYS,
  ],
  [
    "each interactive resume is billed an hour",
    [
      interactive("api", manual),
      scaling("on", "0,30 * * * * UTC", { action: "resume" }),
      scaling("off", "10,40 * * * * UTC", { action: "suspend" }),
    ],
    0.6 * 2 * MONTH,
    0.6 * 2 * MONTH,
  ],
  [
    "so is each cluster that a schedule adds",
    [
      interactive("api", { maxClusterCount: 3 }),
      scaling("up", "0 8 * * * UTC", { minClusterCount: 3 }),
      scaling("down", "5 8 * * * UTC", { minClusterCount: 1 }),
    ],
    0.6 * (24 + 2) * DAYS,
    0.6 * 3 * MONTH,
  ],
  [
    "and each interactive resize",
    [
      interactive("api"),
      scaling("up", "0 8 * * * UTC", { size: "small" }),
      scaling("down", "30 8 * * * UTC", { size: "xsmall" }),
    ],
    (0.6 * 23.5 + 1.2) * DAYS,
    (0.6 * 23.5 + 1.2) * DAYS,
  ],
  [
    "a resumed standard warehouse idles until auto-suspend",
    [standard("api", { ...plain, autoSuspend: 1800 }), scaling("on", "0 8 * * * UTC", { action: "resume" })],
    0.5 * DAYS,
    MONTH,
  ],
  [
    "the last day of each month",
    [
      interactive("api", manual),
      scaling("on", "0 0 L * * UTC", { action: "resume" }),
      scaling("off", "0 0 1 * * UTC", { action: "suspend" }),
    ],
    0.6 * 24,
    0.6 * 24,
  ],
  [
    "an interval",
    [
      standard("api", { ...plain, autoSuspend: 1 }),
      scaling("on", "", { schedule: "2 hours", action: "resume" }),
    ],
    MONTH / 2 / 60,
    MONTH,
  ],
  [
    "a disabled task does nothing",
    [interactive("api"), scaling("up", "0 8 * * * UTC", { size: "large", enabled: false })],
    0.6 * MONTH,
    0.6 * MONTH,
  ],
];

describe("credits a month", () => {
  test.each(cases)("%s", (...[, entries, least, most, config]) => {
    const { credits } = estimateCost(entries, settingsOf(config));
    expect(credits.least).toBeCloseTo(least, 1);
    expect(credits.most).toBeCloseTo(most, 1);
  });

  test("a scale factor of 0 has no upper bound", () => {
    const entries = [standard("batch", { queryAccelerationMaxScaleFactor: 0 }), interactive("api")];
    expect(estimateCost(entries, settingsOf({ creditPrice: "2.5", currency: "eur" }))).toMatchObject({
      currency: "EUR",
      credits: { least: 438, most: Infinity },
      money: { least: 1095, most: Infinity },
      warehouses: [
        { name: "API", interactive: true, credits: { least: 438, most: 438 } },
        { name: "BATCH", interactive: false, credits: { least: 0, most: Infinity } },
      ],
    });
  });

  test("says what it leaves out of this stack", () => {
    const task = (inputs = {}) =>
      resource("Task", "tidy", { schedule: "1 hour", body: "SELECT 1", ...inputs });
    const omits = (...entries: CostEntry[]) => estimateCost(entries, settingsOf()).omits.slice(3);
    expect(omits(task())).toEqual(["serverless tasks and alerts"]);
    expect(omits(task({ warehouse: "batch" }))).toEqual([
      "warehouses that the stack uses but does not declare",
    ]);
    expect(omits(task({ warehouse: "batch" }), standard("batch"))).toEqual([]);
  });

  test("1,000 warehouses, each with its own schedule", () => {
    const entries = Array.from({ length: 1000 }, (_, index) => {
      const [minute, hour, target] = [index % 60, index % 12, `api${index}`];
      return [
        interactive(target, manual),
        scaling(`on${index}`, `${minute} ${hour} * * * Europe/Paris`, { target, action: "resume" }),
        scaling(`off${index}`, `${minute} ${hour + 12} * * * Europe/Paris`, { target, action: "suspend" }),
      ];
    }).flat();
    expect(estimateCost(entries, settingsOf()).credits).toEqual({ least: 219_000, most: 219_000 });
  });

  test.each(["1,5", "-1", "many", "1e3", "Infinity"])("refuses %j as a price", (creditPrice) => {
    expect(() => settingsOf({ creditPrice })).toThrow(/snowplan:creditPrice: .* is not an amount/);
  });
});

test("the timetable has the times that the cron library gives", () => {
  const fields = fc.tuple(
    fc.constantFrom("0", "15,45"),
    fc.constantFrom("0", "23", "*/12"),
    fc.constantFrom("*", "1", "L", "*/10"),
    fc.constantFrom("*", "FEB", "4/3"),
    fc.constantFrom("*", "SUN", "1-2", "5L"),
  );
  const start = Date.UTC(2029, 0, 1);
  const agrees = (cron: string[]) => {
    const schedule = `USING CRON ${cron.join(" ")} UTC`;
    const { seconds, firings } = timetable([{ schedule }]);
    const times = cronTimes(schedule, new Date(start - 1000))?.take(firings.length + 1) ?? [];
    const expected = times.map((time) => (time.getTime() - start) / 1000).filter((at) => at < seconds);
    expect(firings.map(({ at }) => at)).toEqual(expected);
  };
  fc.assert(fc.property(fields, agrees), { seed: 1, numRuns: 30 });
});

describe("one-off costs", () => {
  test("a resume bills an hour of each cluster, and warms every table", () => {
    expect(
      oneOffCost({ cause: "resume", size: "SMALL", minClusterCount: 2, bytes: 240e9 }, settingsOf()),
    ).toEqual({
      credits: 2.4,
      money: 7.2,
      warmingSeconds: { least: 300, most: 400 },
    });
  });

  test("a rebuild starts no cluster", () => {
    expect(oneOffCost({ cause: "rebuild", bytes: 12e9 }, settingsOf())).toEqual({
      credits: 0,
      money: 0,
      warmingSeconds: { least: 30, most: 40 },
    });
  });
});
