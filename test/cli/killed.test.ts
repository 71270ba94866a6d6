// `snowplan apply` and `destroy` when they save the state only at the end.
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect, it } from "vitest";
import { start } from "../../tools/engine/processes";
import { snapshot } from "../../tools/simulator/snapshot";
import { isRead } from "../../tools/simulator/statements";
import { startDeployment } from "../support/deployment";
import { describeWithEngine, succeeded } from "../support/engine";

const program = (edited = false) => `
  const edited = ${edited};
  const schema = new sf.Schema("serving", { name: edited ? "served" : "serving", database: new sf.Database("shop") });
  const batch = new sf.Warehouse("batch", { comment: pulumi.secret("pin 1234") });
  const columns = [{ name: "id", type: "INT" }, { name: "region", type: "TEXT" }];
  const orders = new sf.Table("orders", { name: edited ? "sales" : "orders", schema, columns });
  const live = new sf.InteractiveTable("live", {
    schema, warehouse: batch, targetLag: "1 hour", clusterBy: [edited ? "region" : "id"], query: sf.sql\`SELECT * FROM \${orders}\` });
  const api = new sf.InteractiveWarehouse("api", { size: edited ? "small" : "xsmall" });
  new sf.AttachedTable("live", { warehouse: api, table: live });
  const root = new sf.Task("root", { schema, schedule: "1 hour", body: "SELECT 1" });
  new sf.Task("child", { name: edited ? "second" : "child", schema, after: [root], body: "SELECT 1" });
  if (!edited) new sf.View("ones", { schema, query: "SELECT 1 AS one" });`;

const OTHER = `new pulumi.CustomResource("pulumi-nodejs:dynamic:Resource", "other", {
  __provider: 'exports.handler = () => ({ create: async () => ({ id: "1" }) })' });`;

const APPLY = ["apply", "plan.json"];
const DESTROY = ["destroy", "--allow-data-loss", "--yes"];
/** Which of a run's statements, by their count. */
const MOMENTS = { first: () => 0, middle: (count) => Math.floor(count / 2), last: (count) => count - 1 };

/** Each takes about twenty runs of the engine, so all three are tried only with KILL_AT=first,middle,last. */
const TRIED = (process.env.KILL_AT ?? "middle").split(",").map((name) => MOMENTS[name]);

async function setUp(text = program()) {
  const { mock, project, run } = await startDeployment({ program: text });
  const saved = async () => {
    const { resources = [] } = (await project.state()).deployment;
    const ours = resources.filter(({ type }) => /snowplan:(?!Journal)/.test(type));
    return ours.map(({ urn, outputs }) => [urn, outputs.snowplan]);
  };
  /** Returns how many statements it has. */
  const plan = async (...args) => {
    const { stdout } = await project.snowplan(["plan", "--format", "json", "--out", "plan.json", ...args]);
    return JSON.parse(stdout).changes.flatMap(({ statements }) => statements).length;
  };
  /** That statement takes effect, and no later one does. Returns whether the run had saved any step. */
  const killAt = async (args, position) => {
    const before = await saved();
    let writes = 0;
    mock.injectFault({ match: (sql) => !isRead(sql) && writes++ === position, fault: "hang" });
    mock.injectFault({ match: () => writes > position, fault: "unavailable", times: Infinity });
    const running = start(process.execPath, [resolve("dist/cli/main.js"), ...args], {
      cwd: project.dir,
      env: { ...project.env, PULUMI_SKIP_CHECKPOINTS: "true" },
    });
    await expect
      .poll(() => writes > position || running.child.exitCode !== null, { timeout: 120_000 })
      .toBe(true);
    const { code, output } = await running.kill();
    expect(code, output).toBe(null);
    mock.clearFaults();
    await run("cancel");
    return !isDeepStrictEqual(await saved(), before);
  };
  const up = () => run("up --skip-preview");
  return { mock, project, run, up, saved, plan, killAt, account: () => snapshot((sql) => mock.execute(sql)) };
}

describeWithEngine("a run that saves the state only at its end", () => {
  it("is finished by a plain up, wherever a first deployment or a teardown is killed", async () => {
    const { project, up, saved, plan, killAt, account } = await setUp();
    const nothing = await account();
    const tearDown = async () => {
      succeeded(await project.snowplan(DESTROY));
      expect([await account(), await saved()]).toEqual([nothing, []]);
    };
    const creates = await plan();
    succeeded(await project.snowplan(APPLY, { env: { PULUMI_SKIP_CHECKPOINTS: "true" } }));
    expect(JSON.stringify(await project.state())).not.toContain("pin 1234");
    const deployed = await account();
    const drops = await plan("--destroy", "--allow-data-loss", "*");

    for (const moment of TRIED) {
      await plan("--destroy", "--allow-data-loss", "*");
      expect(await killAt(APPLY, moment(drops))).toBe(false);
      await up();
      expect(await account()).toEqual(deployed);

      expect(await killAt(DESTROY, moment(drops))).toBe(false);
      await tearDown();

      await plan();
      expect(await killAt(APPLY, moment(creates))).toBe(false);
      expect(JSON.stringify(await project.state())).not.toContain("plaintext");
      await up();
      expect(await account()).toEqual(deployed);
    }
  });

  it("is finished or taken back by a plain up, wherever an edit with renames is killed", async () => {
    const { mock, project, run, up, plan, killAt, account } = await setUp();
    const deploy = async (isEdited) => {
      project.write(program(isEdited));
      await up();
      return account();
    };
    await deploy(false);
    await mock.execute("INSERT INTO shop.serving.orders VALUES (1, 'EU')");
    const [edited, original] = [await deploy(true), await deploy(false)];

    for (const moment of TRIED) {
      if (moment !== TRIED[0]) await deploy(false);
      for (const isKept of [false, true]) {
        project.write(program(true));
        expect(await killAt(APPLY, moment(await plan()))).toBe(false);
        if (moment === MOMENTS.middle) await run("refresh --skip-preview");
        expect(await deploy(isKept)).toEqual(isKept ? edited : original);
      }
    }
    const [orders] = await mock.execute("SHOW TABLES LIKE 'SALES' IN SCHEMA shop.served");
    expect(orders.rows).toBe(1);
  });

  it.each([
    ["another provider has a change", OTHER],
    ["code waits for one of our resources", "batch.id.apply(() => undefined);"],
  ])("saves each step after all if %s, whatever the user exports", async (_, more) => {
    const { plan, killAt } = await setUp(program() + more);
    expect(await killAt(APPLY, MOMENTS.last(await plan()))).toBe(true);
  });
});
