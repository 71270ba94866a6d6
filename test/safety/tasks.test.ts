import { describe, expect, it } from "vitest";
import { ground, SCHEMA } from "../kinds/fixtures";
import { startAccount } from "../support/account";

const HOUR = 3_600_000;
const root = { kind: "Task", name: "root", schema: SCHEMA, schedule: "1 hour", body: "SELECT 1" };
const children = (body, count = 6) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      `child${n}`,
      { kind: "Task", name: `child${n}`, schema: SCHEMA, after: "root", body },
    ]),
  );
const states = async (mock) =>
  Object.fromEntries(
    (await mock.execute(`SHOW TASKS IN SCHEMA ${SCHEMA}`)).map(({ name, state }) => [name, state]),
  );

describe("a task graph", () => {
  it("is resumed only when all changes that overlap are done", async () => {
    const { stack, mock, expectUp, writes } = await startAccount();
    await stack.up({ ...ground, root, ...children("SELECT 1") });
    mock.latencyMs = 20;
    await expectUp({ ...ground, root, ...children("SELECT 2") });
    expect(
      writes()
        .map((sql) => sql.split(" ")[3])
        .join(),
    ).toMatch(/^SUSPEND(,SUSPEND|,MODIFY){11}(,RESUME){6}$/);
  });

  it("ends with its root started when a child fails", async () => {
    const { stack, mock } = await startAccount();
    await stack.up({ ...ground, root });
    mock.injectFault({ match: /^CREATE TASK \S+CHILD3/, fault: "refuse" });
    await expect(stack.up({ ...ground, root, ...children("SELECT 1") })).rejects.toThrow("CHILD3");
    expect((await states(mock)).ROOT).toBe("started");
  });

  it("does not start a root of another stack that was suspended", async () => {
    const { stack, mock, byHand, expectUp } = await startAccount();
    await stack.up(ground);
    await byHand(`CREATE TASK ${SCHEMA}.root SCHEDULE = '60 MINUTES' AS SELECT 1`);
    await expectUp({ ...ground, ...children("SELECT 1", 1) });
    expect(await states(mock)).toEqual({ ROOT: "suspended", CHILD0: "started" });
  });

  it("resumes a root of another stack in the run after one that could not", async () => {
    const { stack, mock, byHand, expectUp } = await startAccount();
    await stack.up(ground);
    await byHand(
      `CREATE TASK ${SCHEMA}.root SCHEDULE = '60 MINUTES' AS SELECT 1`,
      `ALTER TASK ${SCHEMA}.root RESUME`,
    );
    await expectUp({ ...ground, ...children("SELECT 1", 1) });
    mock.injectFault({ match: /ROOT RESUME$/, fault: "refuse", times: Infinity });
    await expect(stack.up({ ...ground, ...children("SELECT 2", 1) })).rejects.toThrow("ROOT RESUME");
    mock.clearFaults();
    await expectUp({ ...ground, ...children("SELECT 2", 1) });
    expect(await states(mock)).toEqual({ ROOT: "started", CHILD0: "started" });
  });

  it("does not start a disabled task with its old body when the edit that enables it fails", async () => {
    const { stack, mock } = await startAccount();
    await stack.up({ ...ground, root: { ...root, enabled: false } });
    mock.injectFault({ match: /MODIFY AS/, fault: "refuse" });
    await expect(stack.up({ ...ground, root: { ...root, body: "SELECT 2" } })).rejects.toThrow("MODIFY AS");
    expect((await states(mock)).ROOT).toBe("suspended");
  });
});

describe("a scaling task", () => {
  const scaled = (kind, scaling, warehouse = {}) => ({
    ...ground,
    api: { kind, name: "api", maxClusterCount: 4, ...warehouse },
    scale: {
      kind: "ScalingTask",
      name: "scale",
      schema: SCHEMA,
      target: "api",
      schedule: "USING CRON 0 8 * * * UTC",
      ...scaling,
    },
  });
  const start = () => startAccount({ now: new Date("2030-01-01T07:00:00Z") });
  const api = async (mock) => (await mock.execute("SHOW WAREHOUSES LIKE 'api'"))[0];

  const scalings = [
    [{ minClusterCount: 2 }, { min_cluster_count: 2 }],
    [
      { size: "small", minClusterCount: 3 },
      { size: "Small", min_cluster_count: 3 },
    ],
    [
      { size: "xsmall", minClusterCount: 3 },
      { size: "X-Small", min_cluster_count: 3 },
    ],
    [{ action: "suspend" }, {}],
    [{ action: "resume", minClusterCount: 2 }, { min_cluster_count: 2 }],
    [{ action: "suspend", size: "large" }, { size: "Large" }],
    [{ action: "resume", size: "large" }, { size: "Large" }],
  ];
  for (const kind of ["InteractiveWarehouse", "Warehouse"]) {
    for (const running of [true, false]) {
      it.each(scalings)(
        `applies %j to a ${running ? "running" : "suspended"} ${kind}, which is no drift`,
        async (scaling, expected) => {
          const { stack, mock, expectClean } = await start();
          const program = scaled(kind, scaling, { autoSuspend: "never" });
          await stack.up(program);
          await mock.execute("ALTER WAREHOUSE api RESUME IF SUSPENDED");
          if (!running) await mock.execute("ALTER WAREHOUSE api SUSPEND");
          // Twice, since the second run finds its work done.
          await mock.advance(26 * HOUR);
          const row = await api(mock);
          expect(row).toMatchObject({ ...expected, auto_resume: "true" });
          expect(!/SUSPEND/.test(row.state)).toBe(scaling.action ? scaling.action === "resume" : running);
          expect(mock.taskHistory.map(({ state }) => state)).toEqual(["SUCCEEDED", "SUCCEEDED"]);
          await expectClean(program);
        },
      );
    }
  }

  it("keeps the live value of a property that is handed to it", async () => {
    const { stack, mock, expectUp } = await start();
    const { scale, ...before } = scaled("InteractiveWarehouse", {}, { minClusterCount: 3 });
    await stack.up(before);
    await expectUp(scaled("InteractiveWarehouse", { minClusterCount: 2 }));
    expect((await api(mock)).min_cluster_count).toBe(3);
  });

  it("whose body was edited by hand is drift", async () => {
    const { stack, byHand, expectUp, expectClean } = await start();
    const program = scaled("InteractiveWarehouse", { minClusterCount: 2 });
    await stack.up(program);
    await byHand(
      ...["SUSPEND", "MODIFY AS SELECT 1", "RESUME"].map((action) => `ALTER TASK ${SCHEMA}.scale ${action}`),
    );
    expect((await stack.refresh()).changed).toEqual(["scale"]);
    await expectUp(program);
    await expectClean(program);
  });
});
