import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { withRun } from "../../cli/open-run";
import { withScratchFile } from "../../cli/scratch";
import { startAccount } from "../support/account";
import { createProject, describeWithEngine, succeeded } from "../support/engine";

const BASE = `
  const schema = new sf.Schema("serving", { database: new sf.Database("shop") });
  new sf.Warehouse("batch", { size: "SMALL", comment: pulumi.secret(process.env.PIN ?? "pin 1234") });`;
const ORDERS = `new sf.Table("orders", { schema, columns: [{ name: "id", type: "NUMBER" }] });`;
const OTHER = `new pulumi.CustomResource("pulumi-nodejs:dynamic:Resource", "other", {
  __provider: 'exports.handler = () => ({ create: async () => ({ id: "1" }) })' });`;

async function setUp(program) {
  const account = await startAccount();
  const project = await createProject({ mock: account.mock, program });
  onTestFinished(() => project.remove());
  return { account, project };
}

const lastLine = ({ stderr }) => stderr.trim().split("\n").at(-1);

describeWithEngine("snowplan", () => {
  it("applies a saved plan only while it holds, and finds drift after a refresh", async () => {
    const { account, project } = await setUp(BASE + OTHER);
    const empty = await project.state();
    const planned = await project.snowplan(["plan", "--out", "plan.json", "--format", "JSON"]);
    expect(planned.code, planned.stderr).toBe(2);
    const { changes } = JSON.parse(planned.stdout);
    expect(changes.map(({ name }) => name)).toEqual(["other", "SHOP", "BATCH", "SHOP.SERVING"]);
    const saved = readFileSync(join(project.dir, "plan.json"), "utf8");
    expect(saved + planned.stdout).not.toContain("pin 1234");
    expect(Object.keys(JSON.parse(saved).key)).toEqual(["encrypted"]);

    const moved = await project.snowplan(["apply", "plan.json"], { env: { PIN: "pin 1235" } });
    expect([moved.code, lastLine(moved)]).toEqual([1, expect.stringMatching(/out of date.*Warehouse BATCH/)]);
    expect(account.writes()).toEqual([]);
    expect(await project.state()).toEqual(empty);

    writeFileSync(join(project.dir, "plan.json"), `\uFEFF${saved.replaceAll("\n", "\r\n")}`);
    succeeded(await project.snowplan(["apply", "plan.json"]));
    const shown = changes.flatMap(({ statements }) =>
      statements.map(({ sql }) => sql.replace("[secret]", "pin 1234")),
    );
    expect(account.writes().sort()).toEqual(shown.sort());

    await account.byHand("ALTER WAREHOUSE BATCH SET WAREHOUSE_SIZE = LARGE", "DROP SCHEMA SHOP.SERVING");
    succeeded(await project.pulumi(["refresh", "--yes", "--skip-preview"]));
    succeeded(await project.pulumi(["stack", "init", "staging"]));
    const drifted = await project.snowplan(["drift", "--all-stacks"]);
    expect(drifted.code, drifted.stderr).toBe(2);
    expect(drifted.stdout).toMatch(
      /missing Schema SHOP.SERVING\s+CREATE SCHEMA SHOP.SERVING;[^]*declared SMALL but live LARGE[^]*^dev +2 +1 +1 .*\nstaging +0 /m,
    );
  });

  it("saves the state at each step of an apply, though its preview skips that", async () => {
    const { account, project } = await setUp(BASE + ORDERS);
    await project.snowplan(["plan", "--out", "plan.json"]);
    account.mock.injectFault({ match: /^CREATE TABLE/, fault: "hang" });
    void project.snowplan(["apply", "plan.json"]);
    await expect
      .poll(() => account.mock.log.some(({ sql }) => sql.startsWith("CREATE TABLE")), { timeout: 120_000 })
      .toBe(true);
    const { resources } = (await project.state()).deployment;
    expect(resources.map(({ id }) => id)).toEqual(expect.arrayContaining(["SHOP", "SHOP.SERVING"]));
  });

  it("shows what protect and the guard refuse, and destroys only when told to", async () => {
    const { account, project } = await setUp(BASE + ORDERS);
    const nothing = await account.snapshot();
    succeeded(await project.pulumi(["up", "--yes", "--skip-preview"]));
    expect((await project.snowplan(["plan", "--fail-on", "loses-data"])).code).toBe(0);
    await account.byHand("INSERT INTO SHOP.SERVING.ORDERS VALUES (1)");
    account.mock.clearLog();

    project.write("");
    const refused = await project.snowplan(["plan", "--out", "plan.json"]);
    expect([refused.code, lastLine(refused)]).toEqual([
      1,
      expect.stringContaining("ORDERS [data-loss] is refused"),
    ]);
    expect(refused.stdout).toContain("4 changes: 4 to delete.");
    expect(existsSync(join(project.dir, "plan.json"))).toBe(false);
    expect(lastLine(await project.snowplan(["destroy", "--yes"]))).toContain("is refused");
    expect(lastLine(await project.snowplan(["destroy", "--allow-data-loss"]))).toContain("Pass --yes");
    expect(account.writes()).toEqual([]);

    succeeded(await project.snowplan(["destroy", "--allow-data-loss", "--yes"]));
    expect(await account.snapshot()).toEqual(nothing);
  });

  it("fails with a one-line cause", async () => {
    const { account, project } = await setUp('new sf.InteractiveWarehouse("api", {});');
    const causeOf = async (...args) => {
      const { code, stderr } = await project.snowplan(args);
      expect(code).toBe(1);
      return stderr.replace(/^Planning.*\n/gm, "");
    };
    expect(await causeOf("plan", "--fail-on", "downtime,Billed_Hour")).toMatch(
      /^error: .*API has the hazard billed-hour.*\n$/,
    );
    expect(await causeOf("plan", "--stack", "nope")).toBe("error: no stack named 'nope' found\n");
    expect(await causeOf("apply", "Pulumi.yaml")).toMatch(/^error: Cannot use Pulumi.yaml as a plan: .*\n$/);
    project.write(
      'throw Object.assign(new Error("boom"), { stack: "Error: boom\\n    at main (index.js:1:1)" });',
    );
    expect(await causeOf("plan")).toBe("error: The program failed at index.js:1: Error: boom\n");
    expect(account.writes()).toEqual([]);
  });
});

describe("snowplan mock", () => {
  async function serve(catalog, work) {
    const server = spawn(process.execPath, [resolve("dist/cli/main.js"), "mock", "--catalog", catalog]);
    onTestFinished(() => void server.kill());
    const [printed] = await once(server.stdout, "data");
    const exported = [...String(printed).matchAll(/^export (\w+)='(.*)'$/gm)];
    const env = Object.fromEntries(exported.map(([, name, value]) => [name, value]));
    expect(env.SNOWFLAKE_HOST).toBe("127.0.0.1");
    await withRun({}, work, env);
    server.kill();
    expect(await once(server, "exit")).toEqual([0, null]);
  }

  it("keeps its catalog between runs", () =>
    withScratchFile("", async (scratch) => {
      await serve(`${scratch}.catalog`, (run) => run.query("CREATE DATABASE KEPT"));
      await serve(`${scratch}.catalog`, async (run) =>
        expect(await run.query("SHOW DATABASES LIKE 'KEPT'")).toHaveLength(1),
      );
    }));
});
