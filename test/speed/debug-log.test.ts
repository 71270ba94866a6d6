import { expect, it } from "vitest";
import { startDeployment } from "../support/deployment";
import { describeWithEngine } from "../support/engine";

describeWithEngine("pulumi --debug", () => {
  it("shows all but the routine messages about our resources", async () => {
    const program = `
      new sf.Database("shop");
      new pulumi.ComponentResource("my:index:Other", "other");
      pulumi.log.debug("mine, about pulumi-nodejs:dynamic/snowplan:Database");`;
    const { run } = await startDeployment({ program });
    const { output } = await run("preview --debug");
    expect(output).toContain("mine, about pulumi-nodejs:dynamic/snowplan:Database");
    expect(output).toContain("Registering resource: t=my:index:Other");
    expect(output).not.toMatch(/(Registering resource|RPC prepared|RPC finished): .*dynamic\/snowplan:/);
  });
});
