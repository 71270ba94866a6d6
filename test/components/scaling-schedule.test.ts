import fc from "fast-check";
import { describe, expect, it } from "vitest";
import * as sf from "../../sdk";
import { findOverlap, parseDays, parseTime, shiftsOf } from "../../sdk/components/windows";
import { startAccount } from "../support/account";
import { collect, ground, HOUR, MINUTE } from "./collect";

const OFFICE = { days: "weekdays", from: "08:00", to: "20:00", minClusterCount: 3 };
/** 12:00 in Paris. */
const MONDAY_NOON = "2027-01-04T11:00:00Z";

function program(args, warehouseArgs = {}, Class = sf.InteractiveWarehouse) {
  return collect(() => {
    const { schema, warehouse: fallback } = ground();
    const target = new Class("api", { maxClusterCount: 5, ...warehouseArgs });
    if (Class === sf.InteractiveWarehouse) new sf.FallbackWarehouse("api", { warehouse: target, fallback });
    if (args)
      new sf.ScalingSchedule("api", { schema, target, timeZone: "Europe/Paris", windows: [OFFICE], ...args });
  });
}

async function deployedAt(time, resources) {
  const account = await startAccount({ now: new Date(time) });
  await account.expectUp(resources);
  const at = async (later = account.mock.now()) => {
    await account.mock.advance(Number(new Date(later)) - Number(account.mock.now()));
    return (await account.mock.execute("SHOW WAREHOUSES LIKE 'API'"))[0];
  };
  return { ...account, at, minimumAt: async (later?) => (await at(later)).min_cluster_count };
}

describe("ScalingSchedule", () => {
  it("applies the window in force, grows early and shrinks on time", async () => {
    const resources = await program({});
    expect(
      Object.keys(resources)
        .filter((key) => key.startsWith("ScalingTask"))
        .sort(),
    ).toEqual(["ScalingTask api-mon-0745", "ScalingTask api-mon-2000"]);
    const { minimumAt, expectClean } = await deployedAt(MONDAY_NOON, resources);
    expect(await minimumAt()).toBe(3);
    expect(await minimumAt("2027-01-04T18:59Z")).toBe(3);
    expect(await minimumAt("2027-01-04T19:00Z")).toBe(1);
    await expectClean(resources);
    expect(await minimumAt("2027-01-05T06:44Z")).toBe(1);
    expect(await minimumAt("2027-01-05T06:45Z")).toBe(3);
    await expectClean(resources);
    expect(await minimumAt("2027-01-09T11:00Z")).toBe(1);
  });

  it.each([
    ["2027-01-08T22:44Z", 1],
    ["2027-01-08T22:50Z", 2],
    ["2027-01-09T03:00Z", 2],
    ["2027-01-09T04:00Z", 1],
  ])("deployed at %s around a window across midnight, sets %i", async (time, expected) => {
    const windows = [{ days: "Friday", from: "24:00", to: "5 am", minClusterCount: 2 }];
    expect(await (await deployedAt(time, await program({ windows }))).minimumAt()).toBe(expected);
  });

  it("takes a value that fits no window for drift, and repairs it to the window in force", async () => {
    const resources = await program({});
    const account = await deployedAt(MONDAY_NOON, resources);
    await account.byHand("ALTER WAREHOUSE API SET MIN_CLUSTER_COUNT = 1");
    await account.expectClean(resources);
    await account.byHand("ALTER WAREHOUSE API SET MIN_CLUSTER_COUNT = 5");
    expect((await account.stack.refresh()).changed).toEqual(["ScheduledCapacity api"]);
    await account.expectUp(resources);
    expect(account.writes()).toEqual(["ALTER WAREHOUSE API SET MIN_CLUSTER_COUNT = 3"]);
  });

  it("applies an edit at once, and hands the warehouse back when it is removed", async () => {
    const { expectUp, minimumAt } = await deployedAt(MONDAY_NOON, await program({}));
    await expectUp(await program({ windows: [{ ...OFFICE, from: "14:00" }] }));
    expect(await minimumAt()).toBe(1);
    await expectUp(await program({}));
    await expectUp(await program(undefined, { minClusterCount: 2 }));
    expect(await minimumAt()).toBe(2);
    await expectUp(await program({}));
    expect(await minimumAt()).toBe(3);
    await expectUp(await program(undefined));
    expect(await minimumAt()).toBe(1);
  });

  it.each([sf.InteractiveWarehouse, sf.Warehouse])(
    "resizes, suspends and resumes warehouse kind %#",
    async (Class) => {
      const args = {
        windows: [{ ...OFFICE, size: "Medium" }],
        otherwise: { size: "small", suspended: true },
      };
      const resources = await program(args, {}, Class);
      const { at, expectClean } = await deployedAt(MONDAY_NOON, resources);
      expect(await at()).toMatchObject({ size: "Medium", state: "STARTED", min_cluster_count: 3 });
      expect(await at("2027-01-04T23:00Z")).toMatchObject({ size: "Small", state: "SUSPENDED" });
      await expectClean(resources);
      expect(await at(Date.parse(MONDAY_NOON) + 20 * HOUR - 14 * MINUTE)).toMatchObject({
        size: "Medium",
        state: "STARTED",
      });
    },
  );

  it("holds, at every minute of the week, the most that the next warm-up period asks for", () => {
    const WEEK = 7 * 1440;
    const time = fc.integer({ min: 0, max: 47 }).map((half) => half * 30);
    const window = fc.record({
      days: fc.uniqueArray(fc.nat(6), { minLength: 1, maxLength: 3 }),
      from: time,
      to: time,
      capacity: fc.record({ minClusterCount: fc.integer({ min: 1, max: 4 }) }, { noNullPrototype: true }),
    });
    const property = fc.property(
      fc.array(window, { minLength: 1, maxLength: 3 }),
      fc.nat(60),
      (windows, warmUp) => {
        fc.pre(windows.every(({ from, to }) => from !== to));
        const asked = Array.from({ length: WEEK }, () => []);
        for (const { days, from, to, capacity } of windows)
          for (const day of days)
            for (let minute = from; minute % 1440 !== to; minute++)
              asked[(day * 1440 + minute) % WEEK].push(capacity.minClusterCount);
        const overlaps = asked.some(({ length }) => length > 1);
        expect(findOverlap(windows) !== undefined).toBe(overlaps);
        if (overlaps) return;
        const shifts = shiftsOf(windows, { minClusterCount: 2 }, warmUp);
        const set = new Map(
          shifts.flatMap((it) => it.days.map((day) => [day * 1440 + it.time, it.capacity.minClusterCount])),
        );
        let held = set.get(Math.max(...set.keys())) ?? 2;
        const wrong = asked.findIndex((_, minute) => {
          let most = 0;
          for (let ahead = 0; ahead <= warmUp; ahead++)
            most = Math.max(most, asked[(minute + ahead) % WEEK][0] ?? 2);
          return most !== (held = set.get(minute) ?? held);
        });
        expect(wrong).toBe(-1);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it("reads days and times as people write them", () => {
    for (const text of ["weekdays", " Mon - FRI ", "monday to friday", "mon,tues, wed,Thursdays,fri"])
      expect(parseDays(text)).toEqual([1, 2, 3, 4, 5]);
    expect(parseDays("fri-mon")).toEqual([5, 6, 0, 1]);
    expect(["8:30", "08:30:00", "8:30 AM", "12am", "12 pm"].map(parseTime)).toEqual([510, 510, 510, 0, 720]);
    for (const text of ["8", "24:01", "13 pm", "08:60", ""])
      expect(() => parseTime(text)).toThrow("not a time");
  });
});
