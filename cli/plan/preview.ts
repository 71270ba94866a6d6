// Runs the engine's preview, and gathers what it and the provider said.
import { readFile } from "node:fs/promises";
import type { Declared } from "../../provider/model/program";
import type { PlanRecord, ProgramRecord } from "../../provider/pulumi/reporter";
import { causeIn, runPulumi } from "../pulumi";
import { oneLine } from "../report/words";
import { withScratchFile } from "../scratch";
import type { EngineResource } from "../stack";

const ERRORS_SHOWN = 10;
/** The plan shows these as refusals. The engine raises them last, so nothing else is missing. */
const PROTECTED =
  /cannot be deleted\s+because it is protected|unable to delete resource.*marked for protection/s;
const AFTERMATH =
  /^(preview failed|an unhandled error occurred: Program exited.*|one or more errors occurred)$/i;

export interface EngineStep {
  op: string;
  urn: string;
  oldState?: EngineResource;
  newState?: EngineResource;
  diffReasons?: string[];
}

export interface Diagnostic {
  message: string;
  severity: string;
}

export interface Preview {
  steps: EngineStep[];
  records: PlanRecord[];
  declared: Declared[];
  warnings: string[];
}

export const NO_PROGRAM: Preview = { steps: [], records: [], declared: [], warnings: [] };

/** Of an exception in the program, only what it says and the place that threw it. */
function plainText(message: string): string {
  const text = message.replace(/^(error|warning): /, "");
  const [said = "", ...frames] = text.split(/\n\s+at /);
  const exception = /^Running program .* failed with an unhandled exception:\s*([^]*)/.exec(said)?.[1];
  if (exception === undefined) return said.trim();
  // Node puts the line that it cannot parse before a syntax error.
  const [, line, cause = exception] = /^(.*:\d+)\n[^]*?\n\n(\w*Error\b[^]*)/.exec(exception) ?? [];
  const frame = frames.find((it) => !/node_modules|node:|<anonymous>\)$/.test(it));
  const place = /[^\s/\\(:]+:\d+/.exec(line ?? frame ?? "");
  return `The program failed${place ? ` at ${place[0]}` : ""}: ${oneLine(cause)}`;
}

function textsOf(diagnostics: readonly Diagnostic[], severity: string): string[] {
  const texts = diagnostics.filter((it) => it.severity === severity).map(({ message }) => plainText(message));
  return [...new Set(texts)];
}

/** Why a preview failed; undefined if only `protect` stopped it. A cause that many resources share comes once. */
export function causeOfFailure(diagnostics: readonly Diagnostic[], otherwise: string): string | undefined {
  const errors = textsOf(diagnostics, "error").filter((text) => !AFTERMATH.test(text));
  if (errors.length === 0) return textsOf(diagnostics, "info#err")[0] ?? otherwise;
  const byCause = new Map<string, string>();
  for (const text of errors.filter((error) => !PROTECTED.test(error))) {
    const [, label, cause = text] = /^\S+:(\w+ resource '.*?') has a problem: ([^]*)/.exec(text) ?? [];
    byCause.set(cause, label && !byCause.has(cause) ? `${label}: ${cause}` : cause);
  }
  const causes = [...byCause.values()];
  const more = causes.length > ERRORS_SHOWN ? [`and ${causes.length - ERRORS_SHOWN} more`] : [];
  return [...causes.slice(0, ERRORS_SHOWN), ...more].join("\n") || undefined;
}

export function preview(stack: string | undefined, key: string): Promise<Preview> {
  return withScratchFile("", async (planFile) => {
    const env = {
      SNOWPLAN_PLAN_FILE: planFile,
      SNOWPLAN_PLAN_KEY: key,
      SNOWPLAN_READ_LIVE: "true",
      // Otherwise the engine waits for each resource's own reads in turn.
      PULUMI_PARALLEL_DIFF: process.env.PULUMI_PARALLEL_DIFF ?? "true",
      // A preview saves nothing, yet without this it builds and discards the whole state twice for each change.
      PULUMI_SKIP_CHECKPOINTS: process.env.PULUMI_SKIP_CHECKPOINTS ?? "true",
      PULUMI_ENABLE_STREAMING_JSON_PREVIEW: undefined,
    };
    const args = ["preview", "--json", "--show-sames", "--show-reads", "--refresh=false", "--color=never"];
    const finished = await runPulumi(args, { stack, env });
    if (!finished.stdout.startsWith("{")) throw new Error(causeIn(finished));
    const { steps = [], diagnostics = [] } = JSON.parse(finished.stdout) as {
      steps?: EngineStep[];
      diagnostics?: Diagnostic[];
    };
    const failure = finished.succeeded ? undefined : causeOfFailure(diagnostics, causeIn(finished));
    if (failure) throw new Error(failure);
    const lines = (await readFile(planFile, "utf8")).split("\n").filter(Boolean);
    const parsed = lines.map((line) => JSON.parse(line) as PlanRecord | ProgramRecord);
    return {
      steps,
      records: parsed.filter((line) => "action" in line),
      declared: parsed.flatMap((line) => ("declared" in line ? line.declared : [])),
      warnings: textsOf(diagnostics, "warning"),
    };
  });
}
