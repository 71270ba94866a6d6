// Every use of a part of Pulumi that its documentation or type declarations leave out.
// test/e2e/pulumi-contract.test.ts pins each of them, on the oldest and the newest SDK.
import { createRequire } from "node:module";
import * as pulumi from "@pulumi/pulumi";
import { EngineClient } from "@pulumi/pulumi/proto/engine_grpc_pb";
import { LogRequest, LogSeverity } from "@pulumi/pulumi/proto/engine_pb";
import { ResourceMonitorClient } from "@pulumi/pulumi/proto/resource_grpc_pb";
import { RegisterResourceRequest, type RegisterResourceResponse } from "@pulumi/pulumi/proto/resource_pb";
import * as state from "@pulumi/pulumi/runtime/state";
import type { Spec } from "../model/kind";
import type { Log } from "./reporter";

/** Pulumi expects this many frames of its own and of the resource's class above the program's. */
const FRAMES_ABOVE_PROGRAM = 5;
/** The exit code by which a program says that it has reported its own failure. */
const ERROR_ALREADY_SHOWN = 32;

interface OutputInternals {
  isKnown: Promise<boolean>;
  isSecret: Promise<boolean>;
  promise(): Promise<unknown>;
  allResources(): Promise<Set<pulumi.Resource>>;
}

interface ResourceInternals {
  __name: string;
  __pulumiType: string;
  __aliases?: pulumi.Output<string>[];
  __protect?: boolean;
  __prov?: pulumi.ProviderResource;
  __transformations?: unknown[];
  __parentResource?: pulumi.Resource;
  __childResources?: Set<pulumi.Resource>;
  getData?(): Promise<unknown>;
}

type Reply<Response> = (error: Error | null, response?: Response) => void;

interface Monitor {
  getChannel?: unknown;
  registerResource(request: RegisterResourceRequest, reply: Reply<RegisterResourceResponse>): void;
  registerStackTransform(request: unknown, reply: Reply<unknown>): void;
  signalAndWaitForShutdown(request: unknown, reply: Reply<unknown>): void;
}

const runtime = pulumi.runtime as unknown as Record<
  "waitForRPCs" | "awaitStackRegistrations",
  () => Promise<void>
>;

function inside(resource: pulumi.Resource): ResourceInternals {
  return resource as unknown as ResourceInternals;
}

// Outputs

export async function readOutput(
  output: pulumi.Output<unknown>,
): Promise<{ value: unknown; isKnown: boolean; isSecret: boolean; resources: Set<pulumi.Resource> }> {
  const it = output as unknown as OutputInternals;
  const [value, isKnown, isSecret, resources] = await Promise.all([
    it.promise(),
    it.isKnown,
    it.isSecret,
    it.allResources(),
  ]);
  return { value, isKnown, isSecret, resources };
}

export function valueOf<T>(output: pulumi.Output<T>): Promise<T> {
  return (output as unknown as OutputInternals).promise() as Promise<T>;
}

/** An output that depends on `owner`, whatever its value waits for. */
export function outputOf(
  owner: pulumi.Resource,
  value: Promise<unknown>,
  isKnown: Promise<boolean>,
): pulumi.Output<string> {
  const Output = pulumi.Output as unknown as new (...parts: unknown[]) => pulumi.Output<string>;
  return new Output([owner], value, isKnown, Promise.resolve(false), Promise.resolve([owner]));
}

// Resources

export function pulumiNameOf(resource: pulumi.Resource): string {
  return inside(resource).__name;
}

/** Undefined at the top, where the parent is the stack itself. */
export function parentOf(resource: pulumi.Resource): pulumi.Resource | undefined {
  const parent = inside(resource).__parentResource;
  return parent === pulumi.runtime.getStackResource() ? undefined : parent;
}

/** As in its URN: the types of its ancestors, then its own. */
export function qualifiedTypeOf(resource: pulumi.Resource): string {
  const parent = parentOf(resource);
  return (parent ? `${qualifiedTypeOf(parent)}$` : "") + inside(resource).__pulumiType;
}

export function childrenOf(resource: pulumi.Resource): pulumi.Resource[] {
  return [...(inside(resource).__childResources ?? [])];
}

/** The URNs from its own `aliases` option. */
export function aliasesOf(resource: pulumi.Resource): Promise<string>[] {
  return (inside(resource).__aliases ?? []).map(valueOf);
}

/** With what it inherits from its parent. */
export function optionsOf(resource: pulumi.Resource): {
  protect?: boolean;
  provider?: pulumi.ProviderResource;
  hasTransformations: boolean;
} {
  const { __protect: protect, __prov: provider, __transformations: transformations } = inside(resource);
  return { protect, provider, hasTransformations: Boolean(transformations?.length) };
}

/** Settles when the program's function, or a component's `initialize`, does. */
export function initialized(component: pulumi.Resource | undefined): Promise<unknown> | undefined {
  return component && inside(component).getData?.();
}

function callerOf(resourceClass: Function): string {
  const trace = { stack: "" };
  Error.stackTraceLimit = 1;
  Error.captureStackTrace(trace, resourceClass);
  return trace.stack.split("\n")[1] ?? "";
}

/**
 * Pulumi formats three stack traces for each input, in case a promise leaks, and saves a whole one in the state, where
 * it took a quarter of the bytes. So while its constructor runs, every trace is just the line that declares the resource,
 * unless the user's own code could run in there. Returns how to have whole ones again, also for an error from in between.
 */
export function shortenStackTraces(
  resourceClass: Function,
  { transformations, parent }: pulumi.CustomResourceOptions,
): (error?: unknown) => unknown {
  const above = parent ?? pulumi.runtime.getStackResource();
  const runsUserCode = transformations?.length || (above && optionsOf(above).hasTransformations);
  if (runsUserCode || process.env.PULUMI_DEBUG_PROMISE_LEAKS) return (error) => error;
  const { stackTraceLimit, prepareStackTrace } = Error;
  const trace = `Error${"\n".repeat(FRAMES_ABOVE_PROGRAM)}\n${callerOf(resourceClass)}`;
  Object.assign(Error, { stackTraceLimit: 0, prepareStackTrace: () => trace });
  return function restore(error) {
    Object.assign(Error, { stackTraceLimit, prepareStackTrace });
    if (error instanceof Error) Error.captureStackTrace(error, restore);
    return error;
  };
}

/**
 * An inline program counts as busy for as long as any registration is open, so a resource that is held back would
 * hide that the program has nothing else to do. Call this before the constructor, and its result after.
 */
export function leaveOutOfOpenWork(): () => void {
  const { settings } = (state as unknown as { getStore(): { settings: { rpcDone: unknown } } }).getStore();
  const { rpcDone } = settings;
  return () => void (settings.rpcDone = rpcDone);
}

// The program's connection to the engine

export async function openWorkEnded(): Promise<void> {
  await runtime.waitForRPCs();
}

/** Each run of a program has its own, as does each call of `setMocks`. */
export function currentMonitor(): object {
  return pulumi.runtime.getMonitor() ?? pulumi.runtime;
}

export function hasEngine(): boolean {
  return (currentMonitor() as Monitor).getChannel !== undefined;
}

/** The outputs of the stack's own saved resources by URN, with secrets in the clear. */
export async function savedOutputs(typePrefix: string): Promise<Record<string, Spec>> {
  const stackName = [pulumi.getOrganization(), pulumi.getProject(), pulumi.getStack()].join("/");
  const { outputs = {} } = (await pulumi.runtime.invoke("pulumi:pulumi:readStackResourceOutputs", {
    stackName,
  })) as {
    outputs?: Record<string, { type: string; outputs: Spec }>;
  };
  const ours = Object.entries(outputs).filter(([, { type }]) => type.startsWith(typePrefix));
  return Object.fromEntries(ours.map(([urn, resource]) => [urn, resource.outputs]));
}

/** What the engine passes on from a resource to its children. */
export interface InheritedOptions {
  retainOnDelete: boolean;
  /** A transform may set that, or `deletedWith` may spare the delete. */
  mayBeSpared: boolean;
  hasTransforms: boolean;
}

/** What a run has sent to the engine. */
interface Sent {
  options: Map<string, InheritedOptions | undefined>;
  hasStackTransforms: boolean;
}

const sentBy = new WeakMap<object, Sent>();

function sentThrough(monitor: object): Sent {
  const sent = sentBy.get(monitor) ?? { options: new Map(), hasStackTransforms: false };
  sentBy.set(monitor, sent);
  return sent;
}

/** Undefined for a resource that registered before this package was loaded. The empty URN is the stack's. */
export function optionsAt(urn: string, monitor = currentMonitor()): InheritedOptions | undefined {
  const isStack = !urn || urn.split("::")[2] === pulumi.runtime.rootPulumiStackTypeName;
  return isStack
    ? { retainOnDelete: false, mayBeSpared: false, hasTransforms: false }
    : sentThrough(monitor).options.get(urn);
}

export async function hasStackTransforms(): Promise<boolean> {
  await runtime.awaitStackRegistrations();
  return sentThrough(currentMonitor()).hasStackTransforms;
}

/**
 * Call once. It covers every program of this process, since one may fail before it declares its first resource.
 *
 * A resource does not keep its options, so those of parents are read from their registrations.
 *
 * A program that has nothing left to do tells the engine so, and the engine then deletes all that was not registered.
 * An inline one does so even after an error. That signal now waits for `isComplete`, and is withheld if it is false.
 */
export function watchPrograms(isComplete: () => Promise<boolean>): void {
  const client = ResourceMonitorClient.prototype as unknown as Monitor;
  const { registerResource, registerStackTransform, signalAndWaitForShutdown } = client;
  client.registerStackTransform = function (request, reply): void {
    sentThrough(this).hasStackTransforms = true;
    registerStackTransform.call(this, request, reply);
  };
  client.registerResource = function (request, reply): void {
    registerResource.call(this, request, (error, response) => {
      const above = optionsAt(request.getParent(), this);
      const own = above && {
        retainOnDelete: request.hasRetainondelete()
          ? request.getRetainondelete() === true
          : above.retainOnDelete,
        mayBeSpared: above.mayBeSpared || request.getDeletedwith() !== "",
        hasTransforms: above.hasTransforms || request.getTransformsList().length > 0,
      };
      if (response) sentThrough(this).options.set(response.getUrn(), own);
      reply(error, response);
    });
  };
  client.signalAndWaitForShutdown = function (request, reply): void {
    void isComplete().then((mayDelete) =>
      mayDelete ? signalAndWaitForShutdown.call(this, request, reply) : reply(null),
    );
  };
}

/**
 * Makes the engine end the run, whatever --target and --continue-on-error say, and saves nothing.
 * A registration under a parent that does not exist has that effect.
 */
export function abortRun(monitor: object): void {
  const type = "snowplan:index:Stopped";
  const parent = `urn:pulumi:${pulumi.getStack()}::${pulumi.getProject()}::${type}::the program failed`;
  const request = new RegisterResourceRequest().setType(type).setName("stopped").setParent(parent);
  (monitor as Monitor).registerResource(request, () => undefined);
}

/** Ends a preview without a word, before the engine goes through the deletes. */
export function leavePreview(): never {
  process.exit(ERROR_ALREADY_SHOWN);
}

// The provider's connection to the engine

/** The engine's own Log call, which keeps a script in one piece and gives a warning its severity. */
export function engineLog(address: string): Log {
  let client: EngineClient | undefined;
  return (severity, message) => {
    // Pulumi's own copy of gRPC: its client takes credentials from no other.
    const grpc = createRequire(require.resolve("@pulumi/pulumi"))("@grpc/grpc-js") as {
      credentials: { createInsecure(): ConstructorParameters<typeof EngineClient>[1] };
    };
    client ??= new EngineClient(address, grpc.credentials.createInsecure());
    const request = new LogRequest()
      .setSeverity(severity === "info" ? LogSeverity.INFO : LogSeverity.WARNING)
      .setMessage(message);
    return new Promise((resolve, reject) =>
      client?.log(request, (error) => (error ? reject(error) : resolve())),
    );
  };
}
