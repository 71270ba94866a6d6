// The file that `snowplan probe` writes and the mock loads.
import { readFileSync } from "node:fs";
import { z } from "zod";

export const REPORT_FORMAT = "snowplan-probe/1";

const finding = z.object({
  outcome: z.enum(["holds", "differs", "not tried"]),
  /** Left out if the guess was not tried, or the account is on none of its sides. */
  side: z.union([z.string(), z.number(), z.boolean(), z.null()]).optional(),
  /** Why it was not tried. */
  reason: z.string().optional(),
});

const report = z.object({
  format: z.literal(REPORT_FORMAT),
  /** Of pulumi-snowplan. */
  version: z.string(),
  edition: z.enum(["standard", "enterprise"]),
  guesses: z.record(z.string(), finding),
});

export type Finding = z.infer<typeof finding>;
export type ProbeReport = z.infer<typeof report>;

export function readReport(file: string): ProbeReport {
  try {
    return report.parse(JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file))));
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    const cause = issue ? [issue.path.join("."), issue.message] : [(error as Error).message];
    throw new Error(
      `Cannot read ${file} as a report of snowplan probe, which is JSON in UTF-8: ${cause.filter(Boolean).join(": ")}`,
    );
  }
}
