import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { expect, it, onTestFinished } from "vitest";
import { startAccount } from "../support/account";
import { createProject, describeWithEngine, succeeded } from "../support/engine";

const EXAMPLES = [
  "interactive-serving",
  "scaling-schedule",
  "dynamic-table-pipeline",
  "fan-in",
  "hot-cold-tiering",
  "health-alerts",
];
const UP = ["up", "--yes", "--skip-preview"];

describeWithEngine("the components' examples", () => {
  it("deploy without a warning and then change nothing, unless a mistake stops them before any DDL", async () => {
    const { mock, writes } = await startAccount();
    // In one stack, since each run of the engine takes seconds.
    const program = EXAMPLES.map((name) => `require("./${name}");`).join("\n");
    const mistake = 'new sf.HealthAlerts("idle", { schema: "a.b", emails: ["oncall@example.com"] });';
    const config = { "snowplan:namePrefix": "ci_" };
    const project = await createProject({ mock, config, program: program + mistake });
    onTestFinished(() => project.remove());
    for (const name of EXAMPLES) {
      const source = readFileSync(join(__dirname, "../../examples", name, "index.ts"), "utf8");
      const script = ts.transpile(source, { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 });
      writeFileSync(join(project.dir, `${name}.js`), script);
    }

    const refused = await project.pulumi(UP);
    expect(refused.stdout).toContain('HealthAlerts "idle": It would watch nothing.');
    expect(refused.stdout + refused.stderr).not.toMatch(/^\s+at .*:\d+/m);
    expect(writes()).toEqual([]);

    project.write(program);
    expect(succeeded(await project.pulumi(UP)).stdout).not.toMatch(/warning/i);
    expect(await mock.execute("SHOW ALERTS IN DATABASE CI_TELEMETRY")).toHaveLength(8);
    mock.clearLog();
    succeeded(await project.pulumi([...UP, "--refresh", "--expect-no-changes"]));
    expect(writes()).toEqual([]);
  });
});
