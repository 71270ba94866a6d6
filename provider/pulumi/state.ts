// What a resource saves. Its declared properties stand at the top, as last deployed and under the keys of
// its inputs, which is how the engine knows which to encrypt. What was last read is kept apart, in `drift`.
import { z } from "zod";
import { kindNamed } from "../kinds";
import { fullName, type Kind, type Spec } from "../model/kind";

export const STATE_FORMAT = 1;

/** With the name of its kind, the Pulumi type of a resource. */
export const TYPE_PREFIX = "pulumi-nodejs:dynamic/snowplan:";

/** The kind of the record that each run keeps in the state. It stands for no object. */
export const JOURNAL = "Journal";

/** Saved with every resource and run by every later release: it must never change. */
export const PROVIDER_STUB =
  'exports.handler = () => require("module").createRequire(process.cwd() + "/")("pulumi-snowplan/provider").handler();';

const recordSchema = z.object({
  format: z.number(),
  kind: z.string(),
  account: z.string(),
  secrets: z.array(z.string()).optional(),
  drift: z.array(z.object({ property: z.string(), live: z.unknown().optional() })).optional(),
  /** Lets children that a failed run left behind find their renamed parent. */
  formerName: z.string().optional(),
  /** An object that an unfinished rename made. */
  successor: z.string().optional(),
  unfinished: z.boolean().optional(),
  /** The run that saved it, which tells that the intent in the journal was carried out. */
  run: z.string().optional(),
});

export type State = Omit<z.infer<typeof recordSchema>, "format" | "kind"> & { kind: Kind; spec: Spec };

export function readState(outputs: Spec): State {
  const { snowplan, fullyQualifiedName, __provider, ...spec } = outputs;
  const format = (snowplan as { format?: unknown } | undefined)?.format;
  if (typeof format === "number" && format > STATE_FORMAT) {
    throw new Error(
      `The state of ${String(fullyQualifiedName)} has format ${format}, from a newer pulumi-snowplan. Upgrade the package.`,
    );
  }
  const record = recordSchema.safeParse(snowplan);
  if (!record.success)
    throw new Error(
      `The state of ${String(fullyQualifiedName)} is damaged: ${z.prettifyError(record.error)}`,
    );
  const { format: _format, kind, ...rest } = record.data;
  return { ...rest, kind: kindNamed(kind), spec };
}

/** The engine's wire format has no undefined. */
export function withoutUndefined<T>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}

export function writeState({ kind, spec, secrets, drift, ...record }: State): Spec {
  const lists = { secrets: secrets?.length ? secrets : undefined, drift: drift?.length ? drift : undefined };
  const snowplan = { format: STATE_FORMAT, kind: kind.name, ...record, ...lists };
  return withoutUndefined({ ...spec, fullyQualifiedName: fullName(kind, spec), snowplan });
}

/** Tells the resources of a stack apart, since the engine gives a dynamic provider no URN. It takes inputs or outputs. */
export function keyOf(kind: Kind, spec: Spec): string {
  return JSON.stringify([kind.name, fullName(kind, spec), kind.sharedBy && spec[kind.sharedBy]]);
}
