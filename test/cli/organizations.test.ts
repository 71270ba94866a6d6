// The real pulumi command, against as much of Pulumi Cloud's API as naming a stack takes.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { isSameStack } from "../../cli/stack";
import { startAccount } from "../support/account";
import { createProject, describeWithEngine, succeeded } from "../support/engine";

const STACKS = ["acme/test/dev", "acme/test/prod", "me/test/prod"];

function answer(method, path) {
  const summary = (name) => {
    const [orgName, projectName, stackName] = name.split("/");
    return { orgName, projectName, stackName };
  };
  const [, name, rest] = /^\/api\/stacks\/(\w+\/\w+\/\w+)(.*)/.exec(path) ?? [];
  if (method !== "GET") return undefined;
  if (path === "/api/user") return { githubLogin: "me", organizations: [{ githubLogin: "acme" }] };
  if (path === "/api/user/stacks") return { stacks: STACKS.map(summary) };
  if (!STACKS.includes(name)) return undefined;
  const root = { urn: "urn:pulumi:prod::test::pulumi:pulumi:Stack::test-prod", type: "pulumi:pulumi:Stack" };
  const deployment = { manifest: { time: "2026-01-01T00:00:00Z" }, resources: [root] };
  return { "": summary(name), "/export": { version: 3, deployment }, "/updates": { updates: [] } }[rest];
}

/** The user's default organization is `me`. The service refuses every change. */
async function onCloud() {
  const requests = [];
  const server = createServer(({ method, url }, response) => {
    const [path] = url.split("?");
    requests.push(`${method} ${path}`);
    const body = answer(method, path);
    response.writeHead(body ? 200 : 404).end(JSON.stringify(body ?? { code: 404, message: "not found" }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { mock } = await startAccount();
  const project = await createProject({ mock, program: "" });
  onTestFinished(() => (server.close(), project.remove()));
  Object.assign(project.env, {
    PULUMI_BACKEND_URL: `http://127.0.0.1:${server.address().port}`,
    PULUMI_ACCESS_TOKEN: "a token for tests",
  });
  const checkedBy = async (...options) => {
    const { stdout } = succeeded(await project.snowplan(["drift", "--format", "json", ...options]));
    return JSON.parse(stdout).stacks.map(({ stack }) => stack);
  };
  return { project, requests, checkedBy };
}

describeWithEngine("with a stack of the same name in the default organization", () => {
  it("plans, applies and destroys only the selected one", async () => {
    const { project, requests } = await onCloud();
    succeeded(await project.pulumi(["stack", "select", "acme/prod"]));
    const planned = await project.snowplan(["plan", "--destroy", "--out", "plan.json"]);
    expect(planned.stdout, planned.stderr).toContain("stack acme/test/prod");
    expect(JSON.parse(readFileSync(join(project.dir, "plan.json"), "utf8")).stack).toBe("acme/test/prod");
    const other = await project.snowplan(["apply", "plan.json", "--stack", "me/prod"]);
    expect(other.stderr).toContain("is a plan for the stack acme/test/prod, not me/prod");

    await project.snowplan(["apply", "plan.json", "--stack", "prod"]);
    await project.snowplan(["destroy", "--yes"]);
    expect(requests.filter((it) => it.endsWith("/destroy"))).toEqual(
      Array(2).fill("POST /api/stacks/acme/test/prod/destroy"),
    );
    expect(requests.filter((it) => it.includes("/me/"))).toEqual([]);
  });

  it("looks for drift in one organization, and names each stack once and in full", async () => {
    const { project, checkedBy } = await onCloud();
    const { stderr } = await project.snowplan(["drift", "--all-stacks"]);
    expect(stderr).toContain("The organizations acme, me each have a project of this name.");
    succeeded(await project.pulumi(["stack", "select", "acme/prod"]));
    expect(await checkedBy("--all-stacks")).toEqual(["acme/test/dev", "acme/test/prod"]);
    expect(await checkedBy("-s", "acme/prod", "-s", "acme/test/prod", "-s", "prod")).toEqual([
      "acme/test/prod",
      "me/test/prod",
    ]);
  });
});

describe("a typed name", () => {
  it.each([
    ["prod", true],
    [" acme/prod\r", true],
    ["acme/shop/prod", true],
    ["", false],
    ["rod", false],
    ["shop/prod", false],
    ["acme/other/prod", false],
  ])("%j is acme/shop/prod: %s", (typed, same) => expect(isSameStack(typed, "acme/shop/prod")).toBe(same));
});
