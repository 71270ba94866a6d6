// Runs the program through the engine's preview, with its gate talking to the planner in this process.
import { listen } from "../../provider/pulumi/channel";
import type { Lifecycle } from "../../provider/pulumi/lifecycle";
import type { Planner } from "../../provider/pulumi/protocol";
import { causeIn, runPulumi } from "../pulumi";
import { oneLine } from "../report/words";
import type { EngineResource } from "../stack";

const ERRORS_SHOWN = 10;
/** The plan shows these as refusals. The engine gets that far only with a program that does not load this package. */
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
  warnings: string[];
}

export const NO_PROGRAM: Preview = { steps: [], warnings: [] };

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

function errorsIn(diagnostics: readonly Diagnostic[]): string[] {
  return textsOf(diagnostics, "error").filter((text) => !AFTERMATH.test(text));
}

/** Why a preview failed; undefined if only `protect` stopped it. A cause that many resources share comes once. */
export function causeOfFailure(diagnostics: readonly Diagnostic[], otherwise: string): string | undefined {
  const errors = errorsIn(diagnostics);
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

/** The planner may still be reading the state while the program loads. */
export async function preview(stack: string | undefined, opening: Promise<Lifecycle>): Promise<Preview> {
  const served: Omit<Planner, "open"> & Pick<Lifecycle, "check" | "diff"> = {
    plan: async (request) => (await opening).deployment.plan(request),
    findObstacles: async (request) => (await opening).deployment.findObstacles(request),
    finish: async () => (await opening).deployment.finish(),
    check: async (olds, news) => (await opening).check(olds, news),
    diff: async (olds, news) => (await opening).diff(olds, news),
  };
  const listener = await listen(served);
  const env = {
    SNOWPLAN_PLANNER: listener.address,
    // A preview saves nothing, yet without this it builds and discards the whole state twice for each change.
    PULUMI_SKIP_CHECKPOINTS: "true",
    PULUMI_ENABLE_STREAMING_JSON_PREVIEW: undefined,
  };
  const args = ["preview", "--json", "--show-sames", "--show-reads", "--refresh=false", "--color=never"];
  const finished = await runPulumi(args, { stack, env }).finally(listener.close);
  if (!finished.stdout.startsWith("{")) throw new Error(causeIn(finished));
  const { steps = [], diagnostics = [] } = JSON.parse(finished.stdout) as {
    steps?: EngineStep[];
    diagnostics?: Diagnostic[];
  };
  // Once the plan is whole the gate ends the preview, which the engine takes for a failure without a cause.
  const isCutShort = (await opening).deployment.isFinished && errorsIn(diagnostics).length === 0;
  const failure =
    finished.succeeded || isCutShort ? undefined : causeOfFailure(diagnostics, causeIn(finished));
  if (failure) throw new Error(failure);
  return { steps, warnings: textsOf(diagnostics, "warning") };
}
