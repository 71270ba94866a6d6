// The tools that the other tests rely on.
import { describe, expect, it, onTestFinished } from "vitest";
import { FAULTS, startMock } from "../../mock";
import { Run } from "../../provider/pulumi/run";
import { inProcessDriver } from "../../tools/simulator/driver";
import { assertRanAsPreviewed } from "../../tools/soak/as-previewed";
import { PLAIN, programOf } from "../../tools/soak/model";
import { startAccount } from "../support/account";

describe("the driver in this process", () => {
  /** What `work` gives, and what the mock saw of it: through the real driver, then through the stand-in. */
  const throughBoth = (work, env = {}) =>
    Promise.all(
      [false, true].map(async (isStandIn) => {
        const mock = await startMock({ now: new Date("2031-03-04T05:06:07.089Z") });
        const driver = isStandIn ? inProcessDriver(mock) : undefined;
        const run = new Run(() => undefined, { ...mock.env, ...env }, undefined, driver);
        onTestFinished(() => run.close().then(mock.close));
        const query = (sql, session?) =>
          run.query(sql, session).catch(({ code, text, sqlState }) => ({ code, text, sqlState }));
        const result = await work(query, mock);
        return {
          result,
          log: mock.log,
          logins: mock.logins.map(({ user, role, schema }) => [user, role, schema]),
        };
      }),
    );

  it("gives the same rows, sessions and errors as the real one", async () => {
    const [real, standIn] = await throughBoth(async (query) => [
      await query("CREATE WAREHOUSE batch", { isolated: true }),
      await query('CREATE DATABASE "Shop.2"', { isolated: true }),
      await query("CREATE TABLE t (id INT)"),
      await query("CREATE TABLE t (id INT)", { schema: '"Shop.2".PUBLIC' }),
      await query("SHOW TABLES IN ACCOUNT"),
      await query("SHOW WAREHOUSES"),
      await query(
        `SELECT 1 a, 1.25 b, 1.5::FLOAT c, 9007199254740993 d, TRUE e, FALSE f, NULL g, '表' h,
           '2031-03-04'::DATE i, '2031-03-04 05:06:07.089'::TIMESTAMP_NTZ j, PARSE_JSON('{"k":[1]}') k`,
        { warehouse: "BATCH" },
      ),
    ]);
    expect(real.result.at(-1)).toMatchObject([{ A: 1, B: 1.25, E: true }]);
    expect(standIn).toEqual(real);
  });

  it.each(["PUBLIC", "NOBODY"])("has the same rights as the role %s", async (role) => {
    const [real, standIn] = await throughBoth(async (query) => (await query("CREATE ROLE r")).code, {
      SNOWFLAKE_ROLE: role,
    });
    expect(real.result).toMatch(/^(003001|390189)$/);
    expect(standIn).toEqual(real);
  });

  it.each(FAULTS.filter((fault) => fault !== "hang"))("meets the fault %s in the same way", async (fault) => {
    const [real, standIn] = await throughBoth((query, mock) => {
      mock.injectFault({ match: /^CREATE/, fault });
      return query("CREATE ROLE r");
    });
    expect(real.log).toHaveLength(1);
    expect(standIn).toEqual(real);
  });
});

describe("the simulated engine", () => {
  const orderWith = async (pace) => {
    const { stack, writes } = await startAccount();
    await stack.up(programOf(PLAIN), {}, pace);
    return writes();
  };

  it("varies the order by seed", async () => {
    const first = await orderWith({ seed: 1 });
    expect(await orderWith({ seed: 1 })).toEqual(first);
    expect(await orderWith({ seed: 2 })).not.toEqual(first);
  });

  it("can run one resource at a time", async () => {
    const { stack, writes } = await startAccount();
    const { plans } = await stack.up(programOf(PLAIN), {}, { seed: 1, parallel: 1 });
    for (const { steps } of plans) expect(writes().join()).toContain(steps.map(({ sql }) => sql).join());
  });
});

describe("the check of a run against its preview", () => {
  const slice = (urn, statements, after = [], action = "update") => ({
    urn,
    after,
    action,
    steps: statements.map((sql) => ({ sql })),
  });
  const plans = [
    slice("a", ["pause", "a", "resume"]),
    slice("b", ["pause", "b", "resume"]),
    slice("state", [], ["b"]),
    slice("c", ["c"], ["state"]),
    slice("d", ["drop"], [], "delete"),
  ];
  const check = (ran) => () => assertRanAsPreviewed(plans, ["SHOW ROLES", ...ran.split(" ")]);

  it.each(["pause a resume pause b resume c drop", "pause b pause a resume c resume drop"])(
    "passes %s",
    (ran) => {
      expect(check(ran)).not.toThrow();
    },
  );

  it.each([
    ["pause pause a b resume c drop", "Shown, and not run: resume"],
    ["pause pause a b resume resume c", "Shown, and not run: drop"],
    ["pause pause a b resume resume c c drop", "Run, and not shown: c"],
    ["pause a b pause resume resume c drop", "out of turn: b"],
    ["pause a resume pause b c resume drop", "out of turn: c"],
    ["pause pause a b resume resume drop c", "out of turn: drop"],
  ])("fails %s", (ran, message) => {
    expect(check(ran)).toThrow(message);
  });
});
