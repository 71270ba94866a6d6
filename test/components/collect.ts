import { setImmediate } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import * as sf from "../../sdk";
import type { Resources } from "../../tools/simulator/stack";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

/** Runs a program in this process, and gives what it registers in the form that the simulated engine takes. */
export async function collect(program: () => unknown, config = {}) {
  const resources: Resources = {};
  await pulumi.runtime.setMocks({
    newResource({ name, inputs: { __provider, __context, ...args } }) {
      if (__context) resources[`${__context.kind} ${name}`] = { kind: __context.kind, ...args };
      return { id: name, state: {} };
    },
    call: () => ({}),
  });
  pulumi.runtime.setAllConfig(config);
  const registered = pulumi.runtime
    .runInPulumiStack(async () => void program())
    .then(() => setImmediate())
    .then(() => pulumi.runtime.waitForRPCs());
  // A mistake that the gate finds is reported as Pulumi reports any: as an unhandled rejection.
  await new Promise((resolve, reject) => {
    process.once("unhandledRejection", reject);
    registered.then(resolve, reject).finally(() => process.off("unhandledRejection", reject));
  });
  return resources;
}

export function ground() {
  return {
    schema: new sf.Schema("serving", { database: new sf.Database("shop") }),
    warehouse: new sf.Warehouse("batch"),
  };
}

export function columns(types: Record<string, string>) {
  return Object.entries(types).map(([name, type]) => ({ name, type }));
}
