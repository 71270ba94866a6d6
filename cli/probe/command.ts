import { accessSync, constants, existsSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { readReport } from "../../guesses/report";
import { exitCodeOf, type Interrupt, stoppingInOrder } from "../interrupts";
import { withRun } from "../open-run";
import { asJson } from "../report/print";
import { ask, fail, messageOf, say, withProgress } from "../terminal";
import { probeConfig } from "./config";
import { mostCredits } from "./cost";
import type { Access } from "./lab";
import { type Probed, runProbe, STATEMENT_LIMIT_SECONDS } from "./run";
import { leftovers, Scratch } from "./scratch";
import { offerText, reportText, script } from "./view";

export interface ProbeCommandOptions {
  stack?: string;
  yes?: boolean;
  interactive?: boolean;
  out: string;
}

/** Before any credit is spent. Only an earlier report may be replaced. */
function checkOutput(file: string): void {
  try {
    if (existsSync(file)) readReport(file);
    accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
  } catch (error) {
    throw new Error(
      `The report cannot go to ${file}, so choose another file with --out. ${messageOf(error)}`,
    );
  }
}

function conclude({ report, error, left }: Probed, interrupt: Interrupt | undefined, out: string): void {
  const outcomes = Object.values(report.guesses).map(({ outcome }) => outcome);
  const triedAny = outcomes.some((outcome) => outcome !== "not tried");
  if (!interrupt) process.stdout.write(`${reportText(report)}\n`);
  process.exitCode = outcomes.includes("differs") ? 2 : 0;
  if (left.length === 0) say("\nAll that the probe made is dropped.");
  else fail(script("Some objects could not be dropped, and may go on billing. Run:", left).join("\n"));
  if (error !== undefined) fail(error);
  else if (!interrupt && !triedAny)
    fail("No guess could be tried. The probe needs a role with CREATE WAREHOUSE and CREATE DATABASE.");
  if (interrupt) process.exitCode = exitCodeOf(interrupt);
  if (interrupt || error !== undefined || !triedAny) return say("No report was saved.");
  writeFileSync(out, asJson(report));
  say(`Saved ${out}. To test against these findings: snowplan mock --probe-report ${out}`);
}

export async function probe({ stack, yes, interactive = false, out }: ProbeCommandOptions): Promise<void> {
  checkOutput(out);
  const config = {
    ...(await probeConfig(stack)),
    "snowplan:deadlineSeconds": String(STATEMENT_LIMIT_SECONDS),
  };
  await withRun(config, async (run) => {
    const access: Access = {
      query: (sql, place) => run.query(sql, place),
      withNewSession: (work) => withRun(config, (other) => work((sql, place) => other.query(sql, place))),
    };
    const scratch = new Scratch(interactive);
    const { role } = await run.whoAndWhen();
    const cost = mostCredits(run.settings);
    say(
      `${offerText({ account: run.account, role, scratch, cost, leftovers: await leftovers(access.query) })}\n`,
    );
    if (!yes && !/^\s*y(es)?\s*$/i.test(await ask("Go ahead? [y/N] ")))
      throw new Error("Not confirmed. Nothing was made.");
    await stoppingInOrder(async (stop) => {
      stop.addEventListener("abort", () =>
        say("Cleaning up, once the statement under way is over. A second Ctrl-C leaves that to you."),
      );
      const probed = await withProgress("Probing", (onProgress) =>
        runProbe(access, scratch, { stop, onProgress }),
      );
      conclude(probed, stop.reason as Interrupt | undefined, out);
    });
  });
}
