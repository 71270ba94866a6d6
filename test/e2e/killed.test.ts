import { expect, it } from "vitest";
import { snapshot } from "../../tools/simulator/snapshot";
import { startDeployment } from "../support/deployment";
import { describeWithEngine } from "../support/engine";

const program = ({ size = "xsmall", key = "id", body = "SELECT 1" } = {}) => `
  const schema = new sf.Schema("serving", { database: new sf.Database("shop") });
  const batch = new sf.Warehouse("batch");
  const orders = new sf.Table("orders", { schema, columns: [{ name: "id", type: "INT" }, { name: "region", type: "TEXT" }] });
  const live = new sf.InteractiveTable("live", { schema, warehouse: batch, targetLag: "1 hour", clusterBy: ["${key}"], query: "SELECT * FROM orders" });
  const api = new sf.InteractiveWarehouse("api", { size: "${size}" });
  new sf.AttachedTable("live", { warehouse: api, table: live });
  const root = new sf.Task("root", { schema, schedule: "1 hour", body: "SELECT 1" });
  new sf.Task("child", { schema, after: [root], body: "${body}" });`;

describeWithEngine("kill -9 of the whole run", () => {
  it("is made good by the next one", async () => {
    const { mock, project, run } = await startDeployment({ program: program() });
    const killAt = async (match) => {
      mock.injectFault({ match, fault: "hang" });
      const running = project.start(["up", "--yes", "--skip-preview"]);
      await expect.poll(() => mock.log.some(({ sql }) => match.test(sql)), { timeout: 120_000 }).toBe(true);
      await running.kill();
      await run("cancel");
    };

    await killAt(/^CREATE INTERACTIVE TABLE/);
    await run("up --skip-preview");
    await mock.execute("CREATE ROLE viewer");
    await mock.execute("GRANT SELECT ON TABLE shop.serving.live TO ROLE viewer");
    const before = await snapshot((sql) => mock.execute(sql));

    const changes = [
      [{ size: "small" }, /^ALTER WAREHOUSE API SUSPEND/],
      [{ key: "region" }, /^CREATE OR REPLACE/],
      [{ body: "SELECT 2" }, /MODIFY AS/],
    ];
    for (const [change, statement] of changes) {
      project.write(program(change));
      await killAt(statement);
      // Even when the edit is taken back, so that the program and the state agree.
      project.write(program());
      await run("up --skip-preview");
      expect(await snapshot((sql) => mock.execute(sql))).toEqual(before);
    }
  });
});
