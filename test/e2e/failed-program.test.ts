import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { start } from "../../tools/engine/processes";
import { isRead } from "../../tools/simulator/statements";
import { startDeployment } from "../support/deployment";
import { describeWithEngine } from "../support/engine";

// Each way takes the place of the warehouse LAST, so a run that went on to its deletes would drop that.
const FAILURES = {
  "an invalid value": ['new sf.Warehouse("last", { size: "SMAL" });', "[invalid-value]"],
  "a broken rule": ['new sf.Warehouse("twin", { name: "batch" });', "[duplicate-object]"],
  "a component's refusal": ['new sf.ScalingSchedule("hours", { schema });', "[missing-property]"],
  "a component's refusal that is caught": [
    'try { new sf.ScalingSchedule("hours", { schema }); } catch {}',
    "[missing-property]",
  ],
  "a throw": ["throw boom();", "BOOM"],
  "a logged error": ['pulumi.log.error("BOOM");', "BOOM"],
  "a rejected value": ['new sf.Warehouse("last", { comment: Promise.reject(boom()) });', "BOOM"],
  "a mistake that others wait for": [
    `const last = new sf.Warehouse("last", { size: "SMAL" });
     new pulumi.ComponentResource("test:index:Above", "above", {}, { parent: last });
     new sf.Role("after", { comment: last.id });`,
    "[invalid-value]",
  ],
};

const LATE_FAILURES = {
  "a mistake while the provider starts": [
    'setTimeout(() => new sf.Warehouse("last", { size: "SMAL" }), 100);',
    "[invalid-value]",
  ],
  "a late invalid value": ['new sf.Warehouse("last", { size: batch.id });', "[invalid-value]"],
  "a late value that throws": [
    'new sf.Warehouse("last", { comment: batch.id.apply(() => { throw boom(); }) });',
    "BOOM",
  ],
  "a late invalid resource": [
    'batch.id.apply(() => new sf.Warehouse("last", { size: "SMAL" }));',
    "[invalid-value]",
  ],
  "a late component's refusal": [
    'batch.id.apply(() => new sf.ScalingSchedule("hours", { schema }));',
    "[missing-property]",
  ],
  "a late throw that others wait for": [
    `const last = new sf.Warehouse("last", { comment: batch.id.apply(() => { throw boom(); }) });
     new pulumi.ComponentResource("test:index:Above", "above", {}, { parent: last });`,
    "BOOM",
  ],
  "a late throw before a resource": ["batch.id.apply(() => { throw boom(); });", "BOOM"],
};

// Without frames, which Pulumi takes most of a minute to print on Node 20.
const program = (last, comment = "first") => `
  const boom = () => Object.assign(new pulumi.RunError("BOOM"), { stack: "BOOM" });
  const schema = new sf.Schema("serving", { database: new sf.Database("shop") });
  const batch = new sf.Warehouse("batch");
  new sf.Role("edited", { comment: "${comment}" });
  ${last}`;

const INLINE = `
  const pulumi = require("@pulumi/pulumi");
  const sf = require("pulumi-snowplan");
  const [source, command, options] = process.argv.slice(2);
  const program = async () => void new Function("pulumi", "sf", source)(pulumi, sf);
  pulumi.automation.LocalWorkspace.selectStack({ projectName: "test", stackName: "dev", program }, { workDir: "." })
    .then((stack) => stack[command](JSON.parse(options)))
    .then(() => console.log("SUCCEEDED"), (error) => console.log("REJECTED", error.message));`;

const RUNNERS = {
  "pulumi up": (project, source) => {
    project.write(source);
    return project.pulumi(["up", "--yes"]);
  },
  "pulumi up --skip-preview": (project, source) => {
    project.write(source);
    return project.pulumi(["up", "--yes", "--skip-preview"]);
  },
  "an inline up": (project, source) => inline(project, source, "up"),
  "an inline preview": (project, source) => inline(project, source, "preview"),
};

async function inline(project, source, command, options = {}) {
  writeFileSync(join(project.dir, "inline.js"), INLINE);
  const args = ["inline.js", source, command, JSON.stringify(options)];
  const result = await start(process.execPath, args, { cwd: project.dir, env: project.env }).result;
  // The process that hosts the program must outlive the program's failure.
  expect(result.code, result.output).toBe(0);
  return { ...result, code: result.stdout.startsWith("REJECTED") ? 1 : 0 };
}

async function deployed() {
  const deployment = await startDeployment({ program: program('new sf.Warehouse("last");') });
  await deployment.run("up --skip-preview");
  deployment.mock.clearLog();
  const urns = async () => (await deployment.project.state()).deployment.resources.map(({ urn }) => urn);
  const writes = () => deployment.mock.log.map(({ sql }) => sql).filter((sql) => !isRead(sql));
  return { ...deployment, urns, writes, before: await urns() };
}

describeWithEngine("a program that fails", () => {
  it.each(Object.keys(RUNNERS))("deletes nothing under %s, in any way", async (runner) => {
    const { project, urns, writes, before } = await deployed();
    const expectFailure = async (way, source, cause) => {
      const { code, output } = await RUNNERS[runner](project, source);
      expect(output, way).toContain(cause);
      expect(code, way).not.toBe(0);
      expect(writes(), way).toEqual([]);
    };
    for (const [way, [last, cause]] of Object.entries(FAILURES))
      await expectFailure(way, program(last, "second"), cause);
    for (const [way, [last, cause]] of Object.entries(LATE_FAILURES))
      await expectFailure(way, program(last), cause);
    expect(await urns()).toEqual(expect.arrayContaining(before));
  });

  it("deletes nothing when the run is told to go on after errors, or targets the delete", async () => {
    const { project, writes, before } = await deployed();
    const target = before.filter((urn) => urn.endsWith("::last"));
    for (const options of [{ continueOnError: true }, { target }]) {
      const { output } = await inline(project, program(FAILURES["a broken rule"][0]), "up", options);
      expect(output).toMatch(/^REJECTED[^]*\[duplicate-object\]/);
      expect(writes()).toEqual([]);
    }
  });

  it("deletes nothing when it fails before its first resource", async () => {
    const { project, writes } = await deployed();
    const source = `pulumi.output(1).apply(() => { throw Object.assign(new pulumi.RunError("BOOM"), { stack: "BOOM" }); });`;
    expect((await inline(project, source, "up")).output).toMatch(/^REJECTED[^]*BOOM/);
    expect(writes()).toEqual([]);
  });
});
