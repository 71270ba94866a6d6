import { expect, it } from "vitest";
import { startDeployment } from "../support/deployment";
import { describeWithEngine } from "../support/engine";

const program = (roleName, pulumiName = "reader") => `
  const db = new sf.Database("shop");
  const schema = new sf.Schema("serving", { database: db });
  const orders = new sf.Table("orders", { schema, columns: [{ name: "id", type: "NUMBER" }] });
  const api = new sf.InteractiveWarehouse("api");
  const role = new sf.Role("${pulumiName}", { name: "${roleName}" });
  new sf.RoleGrant("admins", { role, to: "SYSADMIN" });
  new sf.Grant("database", { role, privileges: ["USAGE"], on: db });
  new sf.Grant("schema", { role, privileges: ["USAGE"], on: pulumi.output(schema) });
  new sf.Grant("read", { role, privileges: ["SELECT"], on: orders });
  new sf.Grant("write", { role, privileges: ["INSERT"], on: { type: "TABLE", name: orders.fullyQualifiedName } });
  new sf.Grant("future", { role, privileges: ["REFERENCES"], on: { future: "TABLES", in: schema } });
  new sf.Grant("attach", { role, privileges: ["manage attached tables"], on: api });`;

describeWithEngine("grants in a program", () => {
  it(
    "take any resource as their object, follow a renamed role, and move to a new one",
    { timeout: 240_000 },
    async () => {
      const { mock, project, run } = await startDeployment({ program: program("reader") });
      await run("up --skip-preview");
      project.write(program("viewer"));
      expect((await run("up --skip-preview --refresh")).writes).toEqual([
        "ALTER ROLE READER RENAME TO VIEWER",
      ]);
      const rows = await mock.execute("SHOW GRANTS TO ROLE VIEWER");
      expect(rows.map((row) => `${row.privilege} ${row.name}`).sort()).toEqual([
        "INSERT SHOP.SERVING.ORDERS",
        "MANAGE ATTACHED TABLES API",
        "REFERENCES SHOP.SERVING.ORDERS",
        "SELECT SHOP.SERVING.ORDERS",
        "USAGE SHOP",
        "USAGE SHOP.SERVING",
      ]);

      project.write(program("analyst", "successor"));
      const plan = JSON.parse((await project.snowplan(["plan", "--format", "json"])).stdout);
      expect(JSON.stringify(plan)).toContain("DROP ROLE IF EXISTS VIEWER");
      expect(plan.changes.flatMap(({ refusals }) => refusals)).toEqual([]);
    },
  );
});
