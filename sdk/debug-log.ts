// Pulumi sends the engine three debug messages for each resource, shown or not, and each is a call of its own. That is
// over a quarter of a large program's CPU time, so those about our resources are left out. All others pass.
import * as pulumi from "@pulumi/pulumi";

const ROUTINE = /^(Registering resource|RegisterResource RPC (prepared|finished)): /;

export function skipRoutineDebugMessages(typePrefix: string): void {
  const { debug } = pulumi.log;
  const filtered: typeof debug = (message, ...rest) =>
    ROUTINE.test(message) && message.includes(typePrefix) ? Promise.resolve() : debug(message, ...rest);
  // Does nothing, should a later Pulumi make it read-only.
  Reflect.set(pulumi.log, "debug", filtered);
}
