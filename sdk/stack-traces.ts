// Pulumi formats three stack traces for each input of a resource, in case a promise leaks. That is a third of a
// large preview, so they are switched off while its constructor runs, unless the user's own code could run in there.
import * as pulumi from "@pulumi/pulumi";

function runsTransformations({ transformations, parent }: pulumi.CustomResourceOptions): boolean {
  const inherited = (parent ?? pulumi.runtime.getStackResource()) as
    { __transformations?: unknown[] } | undefined;
  return Boolean(transformations?.length || inherited?.__transformations?.length);
}

/** Returns how to switch them on again. An error from in between gets the trace of that call. */
export function pauseStackTraces(options: pulumi.CustomResourceOptions): (error?: unknown) => unknown {
  if (runsTransformations(options) || process.env.PULUMI_DEBUG_PROMISE_LEAKS) return (error) => error;
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 0;
  return function resume(error) {
    Error.stackTraceLimit = limit;
    if (error instanceof Error) Error.captureStackTrace(error, resume);
    return error;
  };
}
