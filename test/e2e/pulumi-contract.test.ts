// What provider/pulumi/internals.ts relies on. `npm run test:install` runs the same program on the newest SDK.
import { expect, it } from "vitest";
import { CONTRACT_HOLDS, CONTRACT_PROGRAM } from "../install/contract";
import { startDeployment } from "../support/deployment";
import { describeWithEngine } from "../support/engine";

describeWithEngine("Pulumi's private parts", () => {
  it("behave as internals.ts says, in a first run and with a saved state", async () => {
    const { run } = await startDeployment({ program: CONTRACT_PROGRAM });
    for (const saved of [0, 1])
      expect((await run("up --skip-preview")).output).toContain(`${CONTRACT_HOLDS} ${saved}`);
  });
});
