import { describe, expect, it } from "vitest";
import * as sf from "../../sdk";
import { startAccount } from "../support/account";
import { collect, columns, ground, HOUR, MINUTE } from "./collect";

const START = Date.parse("2027-01-04T12:02:00Z");
/** The start of the first whole window. */
const GRID = START + 3 * MINUTE;

async function watching(checks) {
  const resources = await collect(() => {
    const where = ground();
    const more = checks(where);
    new sf.HealthAlerts("ops", {
      schema: where.schema,
      emails: ["oncall@example.com"],
      every: "30 minutes",
      ...more,
    });
  });
  const account = await startAccount({ runQueries: true, now: new Date(START) });
  await account.expectUp(resources);
  await account.byHand("USE SCHEMA SHOP.SERVING");
  const { mock } = account;
  const mailsAfter = async (ms) => {
    await mock.advance(ms);
    const failed = mock.history.filter(({ kind, error }) => kind === "ALERT" && error);
    expect(failed.map(({ error }) => error.message)).toEqual([]);
    return mock.emails.length;
  };
  return { ...account, mailsAfter };
}

const target = "api";
const API = { warehouse_name: "API", warehouse_type: "INTERACTIVE" };
const times = (count, row = {}) => Array.from({ length: count }, () => row);
/** Twenty queries, of which some are like `row`. */
const some = (count, row) => [...times(count, row), ...times(20 - count)];
const HISTORY = { view: "QUERY_HISTORY", time: "end_time" };
const AGGREGATE = { view: "AGGREGATE_QUERY_HISTORY", time: "interval_start_time" };
const errors = (...counts) => counts.map((count, code) => ({ code: String(code), message: "failed", count }));
const throttled = (count) => ({ hybrid_table_requests_throttled_count: count });

function fill(mock, { view, time }, minute, rows) {
  mock.fillUsage(
    view,
    rows.map((row) => ({ ...API, [time]: new Date(GRID + minute * MINUTE), ...row })),
  );
}

describe("alerts on queries", () => {
  it.each([
    {
      ...AGGREGATE,
      check: { hybridThrottling: { target, maxRequests: 50 } },
      well: [throttled(50)],
      ill: [throttled(30), throttled(21)],
      says: "51 requests",
    },
    {
      ...HISTORY,
      check: { latency: { target, maxP99Ms: 500 } },
      well: [...times(199, { total_elapsed_time: 400 }), { total_elapsed_time: 4000 }],
      ill: some(3, { total_elapsed_time: 900 }),
      says: "p99 latency was 900",
    },
    {
      ...AGGREGATE,
      check: { latency: { target, maxP99Ms: 500, hybrid: true } },
      well: [{ calls: 20, total_elapsed_time: { p99: 500, max: 900 } }],
      ill: [{ calls: 20, total_elapsed_time: { p99: 501 } }],
      says: "p99 latency was 501",
    },
    {
      ...HISTORY,
      check: { errorRate: { target, maxPercent: 5 } },
      well: [...some(1, { execution_status: "FAIL" }), { execution_status: "success" }],
      ill: some(2, { execution_status: "fail" }),
      says: "% of queries failed",
    },
    {
      ...AGGREGATE,
      check: { errorRate: { target, maxPercent: 5, hybrid: true } },
      well: [{ calls: 50, errors: errors(2, 3) }, { calls: 50 }],
      ill: [{ calls: 100, errors: errors(3, 3) }],
      says: "% of queries failed",
    },
    {
      ...HISTORY,
      check: { fallbackRate: { target, maxPercent: 5 } },
      well: some(1, { warehouse_type: "STANDARD" }),
      ill: [...some(1, { warehouse_type: "STANDARD" }), { fault_handling_time: 5000 }],
      says: "went to the fallback",
    },
    {
      ...HISTORY,
      check: { queuing: { target, maxPercent: 5 } },
      well: some(1, { queued_overload_time: 80 }),
      ill: some(2, { queued_overload_time: 80 }),
      says: "waited in the queue",
    },
  ])(
    "$says, from $view: mails once an incident, and not otherwise",
    async ({ check, well, ill, says, ...source }) => {
      const { mock, mailsAfter } = await watching(() => check);
      const delay = source.view === HISTORY.view ? 45 * MINUTE : 3 * HOUR;
      fill(mock, source, 0, well);
      fill(
        mock,
        source,
        5,
        ill.map((row) => ({ ...row, warehouse_name: "OTHER" })),
      );
      // One incident over three runs, then another.
      for (const minute of [60, 65, 95, 130, 200]) fill(mock, source, minute, ill);
      expect(await mailsAfter(delay + HOUR)).toBe(0);
      expect(await mailsAfter(30 * MINUTE)).toBe(1);
      expect(mock.emails[0]).toMatchObject({
        recipients: ["oncall@example.com"],
        body: expect.stringContaining(says),
      });
      expect(await mailsAfter(90 * MINUTE)).toBe(1);
      expect(await mailsAfter(90 * MINUTE)).toBe(2);
    },
  );

  const queued = times(20, { queued_overload_time: 80 });
  const queuing = { target, maxPercent: 5 };

  it("judges every window once, whichever runs it falls between, but none with few queries", async () => {
    const { mock, mailsAfter } = await watching(() => ({
      queuing,
      every: "17 minutes",
      quietFor: "0 minutes",
    }));
    const minutes = [0, 14.99, 20, 34, 41, 52, 63, 74.5];
    for (const minute of minutes) fill(mock, HISTORY, minute, queued);
    fill(mock, HISTORY, 90, queued.slice(1));
    await mailsAfter(3 * HOUR);
    expect(mock.emails.flatMap(({ body }) => body.split("\n"))).toHaveLength(minutes.length);
  });

  it("makes up for runs whose mail could not be sent", async () => {
    const { mock, byHand } = await watching(() => ({ queuing }));
    fill(mock, HISTORY, 0, queued);
    await byHand("ALTER NOTIFICATION INTEGRATION OPS_EMAIL SET ENABLED = FALSE");
    await mock.advance(3 * HOUR);
    expect(mock.emails).toEqual([]);
    await byHand("ALTER NOTIFICATION INTEGRATION OPS_EMAIL SET ENABLED = TRUE");
    await mock.advance(HOUR);
    expect(mock.emails).toHaveLength(1);
  });
});

describe("alerts on runs", () => {
  const BREAK = "UPDATE divisors SET n = 0";
  const MEND = "UPDATE divisors SET n = 1";

  /** A dynamic table and a task that fail while a divisor is zero. */
  async function watchingRuns(check) {
    const account = await watching((where) => {
      const divisors = new sf.Table("divisors", { schema: where.schema, columns: columns({ n: "INT" }) });
      const query = sf.sql`SELECT 1 / n AS share FROM ${divisors}`;
      const table = new sf.DynamicTable("shares", {
        ...where,
        query,
        targetLag: "30 minutes",
        refreshMode: "FULL",
      });
      const task = new sf.Task("divide", { ...where, name: '"It\'s"', schedule: "100 minutes", body: query });
      return check({ tables: [table] }, { tasks: [task] });
    });
    await account.byHand("INSERT INTO divisors VALUES (1)");
    return account;
  }

  it("task failure: mails once until a run succeeds, though the runs are further apart than quietFor", async () => {
    const { mock, byHand, mailsAfter } = await watchingRuns((_, taskFailure) => ({ taskFailure }));
    expect(await mailsAfter(2 * HOUR)).toBe(0);
    await byHand(BREAK);
    expect(await mailsAfter(4 * HOUR)).toBe(1);
    expect(mock.emails[0].body).toContain(`SHOP.SERVING."It's": FAILED: Division by zero`);
    await byHand(MEND);
    expect(await mailsAfter(HOUR)).toBe(1);
    await byHand(BREAK);
    expect(await mailsAfter(2 * HOUR)).toBe(2);
  });

  it("refresh failure: mails once an incident", async () => {
    const { mock, byHand, mailsAfter } = await watchingRuns((refreshFailure) => ({ refreshFailure }));
    expect(await mailsAfter(HOUR)).toBe(0);
    await byHand(BREAK);
    expect(await mailsAfter(90 * MINUTE)).toBe(1);
    expect(mock.emails[0].body).toContain("SHOP.SERVING.SHARES: FAILED");
    await byHand(MEND);
    expect(await mailsAfter(90 * MINUTE)).toBe(1);
    await byHand(BREAK);
    expect(await mailsAfter(HOUR)).toBe(2);
  });

  it("lag breach: mails once while a table is behind, and for a breach that ended between two runs", async () => {
    const { mock, byHand, mailsAfter } = await watchingRuns((tables) => ({
      lagBreach: { ...tables, maxLag: "40 minutes" },
      every: "2 hours",
    }));
    const alter = (action) => byHand(`ALTER DYNAMIC TABLE shares ${action}`);
    expect(await mailsAfter(2 * HOUR)).toBe(0);
    await alter("SUSPEND");
    expect(await mailsAfter(4 * HOUR)).toBe(1);
    expect(mock.emails[0].body).toContain("minutes behind, over the limit of 40 minutes");
    await alter("RESUME");
    expect(await mailsAfter(4 * HOUR)).toBe(1);
    await alter("SUSPEND");
    await mock.advance(HOUR);
    await alter("RESUME");
    expect(await mailsAfter(HOUR)).toBe(2);
    expect(await mailsAfter(2 * HOUR)).toBe(2);
  });
});
