import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { startDeployment } from "../support/deployment";
import { describeWithEngine } from "../support/engine";

const examples = [...readFileSync("docs/hybrid-tables.md", "utf8").matchAll(/```ts\n([^`]*)```/g)];
const program = `
  const schema = new sf.Schema("serving", { database: new sf.Database("shop") });
  const batch = new sf.Warehouse("batch", {});
  ${examples.map(([, code]) => code).join("\n")}`;

describeWithEngine("the examples of docs/hybrid-tables.md", () => {
  it("deploy, and a foreign key that rows violate fails each update until they are fixed", async () => {
    const { mock, project, attempt, run } = await startDeployment({
      program: program.replace(/foreignKeys: .*/, ""),
    });
    await run("up --skip-preview");
    await mock.execute("INSERT INTO shop.serving.seat_holds VALUES (7, 1, 'ada')");
    project.write(program);
    const failed = await attempt("up --skip-preview");
    expect(failed.output).toContain("OF_TRIP has the status BUILD VALIDATION FAILURE");

    await mock.execute("DELETE FROM shop.serving.seat_holds");
    expect((await run("up --skip-preview")).writes).toEqual([
      expect.stringContaining("DROP CONSTRAINT OF_TRIP"),
      expect.stringContaining("ADD CONSTRAINT OF_TRIP"),
    ]);
    expect((await run("up --skip-preview --refresh --expect-no-changes")).writes).toEqual([]);
  });
});
