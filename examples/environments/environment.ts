import * as pulumi from "@pulumi/pulumi";
import { z } from "zod";

/** All that may differ between stacks. Strict, so that a misspelt key is an error and not a default. */
const environmentSchema = z.strictObject({
  size: z.enum(["XSMALL", "SMALL", "MEDIUM", "LARGE"]).default("XSMALL"),
  maxClusters: z.int().min(1).max(10).default(1),
  lag: z.string(),
  retentionDays: z.int().min(0).max(90).optional(),
  /** An interactive warehouse runs around the clock, so a stack must ask for one. */
  serving: z.boolean().default(false),
  /** The database to start from. */
  cloneOf: z.string().optional(),
});

export function readEnvironment(): z.infer<typeof environmentSchema> {
  const parsed = environmentSchema.safeParse(new pulumi.Config().requireObject("environment"));
  if (parsed.success) return parsed.data;
  const error = new pulumi.RunError(
    `shop:environment of the stack ${pulumi.getStack()} is not valid:\n${z.prettifyError(parsed.error)}`,
  );
  // The mistake is in the config, so the program's stack frames would only be in the way.
  error.stack = error.message;
  throw error;
}
