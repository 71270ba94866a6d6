import { expect, it, onTestFinished } from "vitest";
import { startMock } from "../../mock";
import { createProject, describeWithEngine, succeeded } from "../support/engine";
import { GB, queries } from "./histories";

describeWithEngine("snowplan advise", () => {
  it("says first that it needs a warehouse, and names the resource as the program does", async () => {
    const mock = await startMock();
    onTestFinished(() => mock.close());
    const project = await createProject({
      mock,
      program: 'new sf.Warehouse("nightly-load", { size: "x-small" });',
    });
    onTestFinished(() => project.remove());
    succeeded(await project.pulumi(["up", "--yes", "--skip-preview"]));
    const advise = (...options) => project.snowplan(["advise", "--warehouse", "nightly_load", ...options]);

    const quiet = succeeded(await advise());
    expect(quiet.stderr).toMatch(/^This command needs a standard warehouse/);
    expect(quiet.stdout).toContain("No edits proposed for 1 warehouse and 0 dynamic tables.");

    queries(mock, "NIGHTLY_LOAD", 5, () => ({ bytes_spilled_to_local_storage: GB }));
    const { code, stdout } = await advise("--format", "json");
    expect(code).toBe(2);
    expect(JSON.parse(stdout).advice).toMatchObject([
      {
        resource: "nightly-load",
        topics: ["spilling"],
        edits: [{ property: "size", from: "XSMALL", to: "SMALL" }],
      },
    ]);
  });
});
