// Pulumi's private parts, on which stopping a failed program depends.
import { setImmediate as nextTurn } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { RegisterResourceRequest } from "@pulumi/pulumi/proto/resource_pb";

const STUCK_AFTER_MS = 2000;

/** The parts of an Output that Pulumi leaves out of its type declarations. */
export interface OutputInternals {
  isKnown: Promise<boolean>;
  isSecret: Promise<boolean>;
  promise(): Promise<unknown>;
  allResources(): Promise<Set<pulumi.Resource>>;
}

type OutputConstructor = new (
  resources: pulumi.Resource[],
  value: Promise<unknown>,
  isKnown: Promise<boolean>,
  isSecret: Promise<boolean>,
  allResources: Promise<pulumi.Resource[]>,
) => pulumi.Output<string>;

interface Monitor {
  registerResource(request: RegisterResourceRequest, reply: () => void): void;
  signalAndWaitForShutdown?(request: unknown, reply: (error: null) => void): void;
}

/** An output that depends on `owner`, whatever its value waits for. */
export function outputOf(
  owner: pulumi.Resource,
  value: Promise<unknown>,
  isKnown: Promise<boolean>,
): pulumi.Output<string> {
  const Output = pulumi.Output as unknown as OutputConstructor;
  return new Output([owner], value, isKnown, Promise.resolve(false), Promise.resolve([owner]));
}

/**
 * An inline program never ends while something waits for a resource that was not registered. A missing parent
 * ends the run from the engine's side, whatever --target and --continue-on-error say, and saves nothing.
 */
export function endRunIfStuck(): void {
  const monitor = pulumi.runtime.getMonitor() as Monitor | undefined;
  const type = "snowplan:index:Stopped";
  const parent = `urn:pulumi:${pulumi.getStack()}::${pulumi.getProject()}::${type}::the program failed`;
  const request = new RegisterResourceRequest().setType(type).setName("stopped").setParent(parent);
  const timer = setTimeout(() => monitor?.registerResource(request, () => undefined), STUCK_AFTER_MS).unref();
  const { waitForRPCs } = pulumi.runtime as unknown as { waitForRPCs(): Promise<void> };
  void waitForRPCs().then(() => clearTimeout(timer));
}

/** Settles as the program's own function does. */
export function programResult(): Promise<unknown> | undefined {
  return (pulumi.runtime.getStackResource() as { getData?(): Promise<unknown> } | undefined)?.getData?.();
}

/**
 * An inline program tells the engine that it is complete before it reports its errors, and the engine
 * then deletes all that was not registered. Without that signal, the engine waits for the errors.
 */
export function signalCompletionUnless(hasFailed: () => boolean): void {
  const monitor = pulumi.runtime.getMonitor() as Monitor | undefined;
  const signal = monitor?.signalAndWaitForShutdown?.bind(monitor);
  if (!monitor || !signal) return;
  monitor.signalAndWaitForShutdown = (request, reply) =>
    // Node reports an unhandled rejection only at the end of a turn.
    void nextTurn().then(() => (hasFailed() ? reply(null) : signal(request, reply)));
}
