// Pulumi formats three stack traces for each input of a resource, in case a promise leaks, and saves a whole one in the
// state, where it took a quarter of the bytes that the engine rewrites at each step. So while its constructor runs,
// every trace is just the line that declares the resource, unless the user's own code could run in there.
import * as pulumi from "@pulumi/pulumi";

/** Pulumi expects this many frames of its own and of the resource's class above the program's. */
const FRAMES_ABOVE_PROGRAM = 5;

function runsTransformations({ transformations, parent }: pulumi.CustomResourceOptions): boolean {
  const inherited = (parent ?? pulumi.runtime.getStackResource()) as
    { __transformations?: unknown[] } | undefined;
  return Boolean(transformations?.length || inherited?.__transformations?.length);
}

function callerOf(resourceClass: Function): string {
  const trace = { stack: "" };
  Error.stackTraceLimit = 1;
  Error.captureStackTrace(trace, resourceClass);
  return trace.stack.split("\n")[1] ?? "";
}

/** Returns how to have whole ones again. An error from in between gets the trace of that call. */
export function shortenStackTraces(
  resourceClass: Function,
  options: pulumi.CustomResourceOptions,
): (error?: unknown) => unknown {
  if (runsTransformations(options) || process.env.PULUMI_DEBUG_PROMISE_LEAKS) return (error) => error;
  const { stackTraceLimit, prepareStackTrace } = Error;
  const trace = `Error${"\n".repeat(FRAMES_ABOVE_PROGRAM)}\n${callerOf(resourceClass)}`;
  Object.assign(Error, { stackTraceLimit: 0, prepareStackTrace: () => trace });
  return function restore(error) {
    Object.assign(Error, { stackTraceLimit, prepareStackTrace });
    if (error instanceof Error) Error.captureStackTrace(error, restore);
    return error;
  };
}
