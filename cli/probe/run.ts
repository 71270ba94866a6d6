// Tries the guesses one by one, and cleans up whatever happens.
import { GUESSES } from "../../guesses";
import { type Guess, type Lab, NotTried } from "../../guesses/guess";
import { type Finding, type ProbeReport, REPORT_FORMAT } from "../../guesses/report";
import { type Access, ScratchLab } from "./lab";
import type { Scratch } from "./scratch";

/** Together they limit what the probe can cost. */
export const TIME_LIMIT_SECONDS = 12 * 60;
export const STATEMENT_LIMIT_SECONDS = 90;

export interface ProbeOptions {
  guesses?: Record<string, Guess>;
  stop?: AbortSignal;
  onProgress?(detail: string): void;
}

export interface Probed {
  report: ProbeReport;
  /** What ended it early, other than `stop`. */
  error?: unknown;
  /** The statements for what it could not drop. */
  left: string[];
}

function notTried({ message, failure }: NotTried): Finding {
  const detail = failure ? ` (${failure.statement}: error ${failure.code})` : "";
  return { outcome: "not tried", reason: message + detail };
}

async function findingOf({ sides, probe }: Guess, lab: Lab): Promise<Finding> {
  const answer = await probe(lab);
  // Only our own list of sides reaches the report, and never a cell of the account's.
  const side = sides.find((it) => it === answer);
  return { outcome: side === sides[0] ? "holds" : "differs", side };
}

export async function runProbe(
  access: Access,
  scratch: Scratch,
  { guesses = GUESSES, stop, onProgress }: ProbeOptions = {},
): Promise<Probed> {
  const endsAt = Date.now() + TIME_LIMIT_SECONDS * 1000;
  let error: unknown;
  const checkGoesOn = (): void => {
    if (stop?.aborted || error !== undefined) throw new NotTried("stopped");
    if (Date.now() > endsAt) throw new NotTried("time-limit");
  };
  const lab = new ScratchLab(access, scratch, checkGoesOn);
  let opened: Promise<void> | undefined;
  const findings: Record<string, Finding> = {};
  const all = Object.entries(guesses);
  for (const [index, [name, guess]] of all.entries()) {
    try {
      if (guess.startsInteractive && !scratch.startsInteractive) throw new NotTried("flag");
      checkGoesOn();
      onProgress?.(`guess ${index + 1} of ${all.length}`);
      await (opened ??= lab.open());
      findings[name] = await findingOf(guess, lab);
    } catch (caught) {
      if (!(caught instanceof NotTried)) error ??= caught;
      findings[name] = notTried(caught instanceof NotTried ? caught : new NotTried("stopped"));
    }
  }
  onProgress?.("cleaning up");
  const left = await scratch.cleanUp(access.query);
  const { version } = require("pulumi-snowplan/package.json") as { version: string };
  const edition = lab.isStandardEdition ? "standard" : "enterprise";
  return { report: { format: REPORT_FORMAT, version, edition, guesses: findings }, error, left };
}
