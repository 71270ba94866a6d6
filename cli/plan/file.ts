// The file that `plan --out` writes and `apply` reads.
import { isDeepStrictEqual } from "node:util";
import { readFile, stat } from "node:fs/promises";
import { z } from "zod";
import { digest } from "../../provider/pulumi/review";
import { messageOf } from "../terminal";
import type { MadePlan } from "./make";
import { NO_CHOICES } from "./selection";

const FORMAT = 1;
const LARGEST_MB = 256;

const reviewedChange = z.object({
  urn: z.string(),
  action: z.string(),
  kind: z.string(),
  name: z.string(),
  /** Masked, as the reviewer saw them. */
  statements: z.array(z.string()),
  hazards: z.array(z.string()),
  digests: z.object({ inputs: z.string(), live: z.string(), statements: z.array(z.string()) }),
});

const names = z.array(z.string());

const planFileSchema = z.object({
  snowplan: z.literal(FORMAT),
  stack: z.string().min(1),
  account: z.string(),
  destroy: z.boolean(),
  choices: z.object({ target: names, exclude: names, allowDataLoss: names }).default(NO_CHOICES),
  key: z.union([z.object({ plain: z.string().min(1) }), z.object({ encrypted: z.string().min(1) })]),
  changes: z.array(reviewedChange),
});

export type PlanFile = z.infer<typeof planFileSchema>;
export type ReviewedChange = z.infer<typeof reviewedChange>;

/** Hazards count by type alone: their messages hold row counts, which move all the time. */
export function toPlanFile(
  { report, stack, digests, key, choices }: MadePlan,
  savedKey: PlanFile["key"],
): PlanFile {
  const changes = report.changes.map(
    ({ urn, action, kind, name, statements, hazards, properties }, index) => ({
      urn,
      action,
      kind,
      name,
      statements: statements.map(({ sql }) => sql),
      hazards: [...new Set(hazards.map(({ type }) => type))].sort(),
      digests: { inputs: "", statements: [], ...digests[index], live: digest(key, properties) },
    }),
  );
  const { account, destroy } = report;
  return { snowplan: FORMAT, stack: stack.name, account, destroy, choices, key: savedKey, changes };
}

export function parsePlanFile(text: string): PlanFile {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new Error("it is not complete JSON in UTF-8");
  }
  const parsed = planFileSchema.safeParse(json);
  if (parsed.success) return parsed.data;
  const { snowplan } = (json ?? {}) as { snowplan?: unknown };
  if (typeof snowplan !== "number") throw new Error("`snowplan plan --out` did not write it");
  if (snowplan > FORMAT) throw new Error("a newer pulumi-snowplan wrote it");
  throw new Error(`${parsed.error.issues[0]?.path.join(".")} is damaged`);
}

export async function readPlanFile(path: string): Promise<PlanFile> {
  try {
    if ((await stat(path)).size > LARGEST_MB * 2 ** 20) throw new Error(`it is over ${LARGEST_MB} MB`);
    return parsePlanFile(new TextDecoder().decode(await readFile(path)));
  } catch (error) {
    throw new Error(`Cannot use ${path} as a plan: ${messageOf(error)}. Nothing was changed.`);
  }
}

/** The first way in which a plan made now departs from the reviewed one. */
export function departure(reviewed: PlanFile, now: PlanFile): string | undefined {
  if (reviewed.account !== now.account)
    return `it is for the account ${reviewed.account}, and the credentials are for ${now.account}`;
  // A resource left over from a replacement shares its URN with its successor.
  const idOf = ({ urn, action }: ReviewedChange): string => `${action === "delete"} ${urn}`;
  const label = ({ kind, name }: ReviewedChange): string => `${kind} ${name}`;
  const unmatched = new Map(reviewed.changes.map((change) => [idOf(change), change]));
  for (const change of now.changes) {
    const earlier = unmatched.get(idOf(change));
    unmatched.delete(idOf(change));
    if (!earlier) return `it does not ${change.action} ${label(change)}, which is now needed`;
    if (earlier.digests.inputs !== change.digests.inputs || label(earlier) !== label(change))
      return `the program or its config now declares ${label(change)} differently`;
    if (earlier.action !== change.action || earlier.digests.live !== change.digests.live)
      return `${label(change)} has changed in the account`;
    const hazard = change.hazards.find((type) => !earlier.hazards.includes(type));
    if (hazard) return `${label(change)} now has the hazard ${hazard}`;
    if (
      !isDeepStrictEqual(
        [earlier.statements, earlier.digests.statements],
        [change.statements, change.digests.statements],
      )
    )
      return `${label(change)} now takes other statements`;
  }
  const [spare] = unmatched.values();
  return spare && `${label(spare)} no longer needs its ${spare.action}`;
}
