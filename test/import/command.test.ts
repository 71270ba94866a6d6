import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { ACCOUNT_LISTINGS } from "../../cli/import/selection";
import { startAccount } from "../support/account";
import { createProject, describeWithEngine, succeeded } from "../support/engine";
import { ACCESS, AWKWARD_OBJECTS, OTHER_KINDS, SHOP } from "./fixtures";

describeWithEngine("the import command", () => {
  it("writes a program that type-checks and takes everything over without DDL", async () => {
    const account = await startAccount();
    await account.byHand(...SHOP, ...ACCESS, ...OTHER_KINDS, ...AWKWARD_OBJECTS);
    const project = await createProject({ mock: account.mock, language: "typescript", program: "// mine" });
    onTestFinished(() => project.remove());

    const { stdout: help } = await project.snowplan(["import", "--help"]);
    for (const namespace of ACCOUNT_LISTINGS.keys()) expect(help).toContain(`--${namespace} `);

    const refused = await project.snowplan(["import", "--all", "--out", "index.ts"]);
    expect(refused).toMatchObject({
      code: 1,
      stderr: "error: index.ts exists. Choose another file, or add --force.\n",
    });
    expect(readFileSync(join(project.dir, "index.ts"), "utf8")).toContain("// mine");

    const { stdout, stderr } = succeeded(
      await project.snowplan(["import", "--all", "--out", "index.ts", "--force"]),
    );
    expect(stdout).toBe("");
    expect(stderr).toContain("Policies on tables and views were not read");
    expect(stderr).not.toMatch(/left out/i);

    succeeded(await project.pulumi(["up", "--yes", "--skip-preview"]));
    expect(account.writes()).toEqual([]);
    const resources = (await project.state()).deployment.resources.filter(
      ({ type }) => type.includes("snowplan") && !type.endsWith(":Journal"),
    );
    expect(stderr).toContain(`Wrote ${resources.length} resources to index.ts.`);
  });
});
