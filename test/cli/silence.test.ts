import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { start } from "../../tools/engine/processes";
import { startAccount } from "../support/account";
import { createProject, describeWithEngine, succeeded } from "../support/engine";

const PROGRAM = `
  new sf.Warehouse("batch", {});
  if (process.env.KEEP_RUNNING) setInterval(() => {}, 1000);`;

/** A deployed stack on an account that has stopped answering. */
async function silenced(config) {
  const { mock } = await startAccount();
  const project = await createProject({ mock, program: PROGRAM, config });
  onTestFinished(() => project.remove());
  succeeded(await project.pulumi(["up", "--yes", "--skip-preview"]));
  mock.clearLog();
  mock.injectFault({ match: /^SHOW/, fault: "hang", times: Infinity });
  return { mock, project };
}

/** The id of each living process, with its parent's. */
function processes() {
  const listed = execFileSync("ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "stat="], { encoding: "utf8" });
  return [...listed.matchAll(/(\d+) +(\d+) +[^Z ]/g)].map(([, pid, parent]) => [Number(pid), Number(parent)]);
}

function descendantsOf(root, all = processes()) {
  return all.flatMap(([pid, parent]) => (parent === root ? [pid, ...descendantsOf(pid, all)] : []));
}

describeWithEngine("snowplan, when Snowflake goes silent", () => {
  it("ends with an error at the deadline for reads", async () => {
    const { project } = await silenced({ "snowplan:readDeadlineSeconds": "1" });
    for (const command of ["drift", "plan"]) {
      const { code, stderr } = await project.snowplan([command]);
      expect([code, stderr]).toEqual([1, expect.stringContaining("snowplan:readDeadlineSeconds")]);
    }
  });

  it("ends at one Ctrl-C, and leaves no file or process behind", async () => {
    const { mock, project } = await silenced({ "snowplan:readDeadlineSeconds": "21600" });
    const TMPDIR = join(project.dir, "tmp");
    mkdirSync(TMPDIR);
    const options = {
      cwd: project.dir,
      env: { ...project.env, TMPDIR, KEEP_RUNNING: "true" },
      detached: true,
    };
    const plan = start(process.execPath, [resolve("dist/cli/main.js"), "plan"], options);
    onTestFinished(() => plan.kill());
    await expect.poll(() => mock.log.length, { timeout: 120_000 }).toBeGreaterThan(0);
    const started = descendantsOf(plan.child.pid);
    expect(started.length).toBeGreaterThan(2);

    // A terminal sends it to the whole group.
    process.kill(-plan.child.pid, "SIGINT");
    expect((await plan.result).code).toBe(130);
    await expect
      .poll(() => processes().filter(([pid]) => started.includes(pid)), { timeout: 10_000 })
      .toEqual([]);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });
});
