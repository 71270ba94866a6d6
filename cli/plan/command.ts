import { writeFile } from "node:fs/promises";
import { asJson, type Format, print } from "../report/print";
import { count } from "../report/words";
import { say } from "../terminal";
import { toPlanFile } from "./file";
import { encryptKey } from "./key";
import { type MadePlan, makePlan } from "./make";
import type { PlanReport } from "./report";
import type { Choices } from "./selection";
import { planView } from "./view";

export interface PlanOptions extends Partial<Choices> {
  stack?: string;
  destroy?: boolean;
  format: Format;
  failOn?: string[];
  out?: string;
}

export function failIfRefused({ changes }: PlanReport): void {
  const refused = changes.filter(({ refusals }) => refusals.length > 0);
  const [first] = refused;
  if (!first) return;
  const which = `${first.kind} ${first.name} [${first.refusals[0]?.code}]`;
  throw new Error(
    refused.length === 1
      ? `The change to ${which} is refused.`
      : `${count(refused.length, "change")} are refused, the first to ${which}.`,
  );
}

function failOnHazards({ changes }: PlanReport, types: readonly string[]): void {
  for (const { kind, name, hazards } of changes) {
    const hazard = hazards.find(({ type }) => types.includes(type));
    if (hazard) throw new Error(`${kind} ${name} has the hazard ${hazard.type}, which --fail-on forbids.`);
  }
}

async function save(made: MadePlan, path: string): Promise<void> {
  const { report, key, hasSecrets } = made;
  const open = report.changes.find(({ unknown }) => unknown.length > 0);
  if (open) {
    throw new Error(
      `No plan was saved: the SQL for ${open.kind} ${open.name} cannot be reviewed while its ` +
        `${open.unknown.join(", ")} is not known. First deploy what that comes from, with pulumi up --target.`,
    );
  }
  const savedKey = hasSecrets ? { encrypted: await encryptKey(key, made.stack.name) } : { plain: key };
  await writeFile(path, asJson(toPlanFile(made, savedKey)));
  say(`Saved. To run exactly this plan: snowplan apply ${path}`);
}

export async function plan(options: PlanOptions): Promise<void> {
  const { stack, destroy, format, failOn = [], out, target = [], exclude = [], allowDataLoss = [] } = options;
  const made = await makePlan({ stack, destroy, choices: { target, exclude, allowDataLoss } });
  print(format, made.report, planView(made.report));
  failIfRefused(made.report);
  failOnHazards(made.report, failOn);
  if (out !== undefined) await save(made, out);
  process.exitCode = made.report.changes.length > 0 ? 2 : 0;
}
