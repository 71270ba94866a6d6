// What the probe says before it starts, and its report as text.
import { GUESSES } from "../../guesses";
import { NO_EFFECT, SCRATCH } from "../../guesses/guess";
import type { Finding, ProbeReport } from "../../guesses/report";
import { count, tally, wrap } from "../report/words";
import type { Cost } from "./cost";
import { TIME_LIMIT_SECONDS } from "./run";
import type { Scratch } from "./scratch";

const WIDTH = 80;

function paragraph(text: string, indent = "", hanging = ""): string[] {
  return wrap(text, WIDTH - indent.length, hanging).map((line) => indent + line);
}

function joined(blocks: string[][]): string {
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

/** Nothing if there are no statements. */
export function script(heading: string, statements: string[]): string[] {
  return statements.length > 0 ? [...paragraph(heading), ...statements.map((sql) => `  ${sql};`)] : [];
}

export interface Offer {
  account: string;
  role: string;
  scratch: Scratch;
  cost: Cost;
  leftovers: string[];
}

function costText({ cost, scratch }: Offer): string {
  const limit = `since it stops after ${TIME_LIMIT_SECONDS / 60} minutes`;
  const needFlag = Object.values(GUESSES).filter(({ startsInteractive }) => startsInteractive).length;
  return scratch.startsInteractive
    ? `It costs at most ${(cost.standard + cost.interactive).toFixed(2)} credits: ${cost.standard} for standard compute, ${limit}, ` +
        `and ${cost.interactive} for the full hour that starting an interactive warehouse bills.`
    : `It costs at most ${cost.standard} credits, ${limit}. With --interactive it tries ${needFlag} more guesses on an ` +
        `interactive warehouse that it starts, which bills a full hour: ${cost.interactive} credits more.`;
}

export function offerText(offer: Offer): string {
  const { account, role, scratch, cost } = offer;
  const tried = Object.values(GUESSES).filter((it) => scratch.startsInteractive || !it.startsInteractive);
  const untilDropped = scratch.startsInteractive
    ? ` Until then, the started warehouse bills ${cost.interactive} credits an hour, for up to a day.`
    : "";
  return joined([
    [
      ...paragraph(
        `The probe tries ${tried.length} guesses about Snowflake on the account ${account}, as the role ${role}. It makes these, and drops them at its end:`,
      ),
      ...scratch.keys.flatMap((key) => [
        `  ${SCRATCH[key].type} ${scratch.names[key]}`,
        ...paragraph(SCRATCH[key].purpose, "      "),
      ]),
    ],
    paragraph(costText(offer)),
    script(
      `It also cleans up after a failure or Ctrl-C. After kill -9, run these yourself.${untilDropped}`,
      scratch.keys.map((key) => scratch.dropStatement(key)),
    ),
    script(
      "Another probe is running, or was killed. If none is running, drop what it left:",
      offer.leftovers,
    ),
  ]);
}

function findingLines(name: string, { outcome, side, reason }: Finding): string[] {
  const { assumes, ifWrong } = GUESSES[name]!;
  const found = side === undefined ? "something that the mock cannot imitate" : JSON.stringify(side);
  // A side that we do not know was never tested, so nothing can be promised for it.
  const effect =
    ifWrong ?? (side === undefined ? "The provider was not tested with this. Please report it." : NO_EFFECT);
  const notes = {
    holds: [],
    differs: [`Found: ${found}.`, `For you: ${effect}`],
    "not tried": [`Why: ${reason}.`, `If it is wrong: ${ifWrong ?? NO_EFFECT}`],
  }[outcome];
  return [
    ...paragraph(`${name}: ${assumes}`, "  ", "    "),
    ...notes.flatMap((note) => paragraph(note, "      ", "  ")),
  ];
}

const HEADINGS: Record<Finding["outcome"], string> = {
  holds: "HOLDS. Here your account does what the provider and the mock expect.",
  "not tried": "NOT TRIED. These are still guesses.",
  differs: "DIFFERS. Here your account does something else.",
};

/** What matters most comes last, where a terminal leaves it in view. */
export function reportText({ guesses }: ProbeReport): string {
  const findings = Object.entries(guesses);
  const counts = tally(findings.map(([, { outcome }]) => outcome));
  const total = (outcome: Finding["outcome"]): number => counts.get(outcome) ?? 0;
  const affecting = findings
    .filter(
      ([name, { outcome, side }]) => outcome === "differs" && (GUESSES[name]?.ifWrong || side === undefined),
    )
    .map(([name]) => name);
  return joined([
    ...Object.entries(HEADINGS).map(([outcome, heading]) => {
      const own = findings.filter(([, finding]) => finding.outcome === outcome);
      return own.length > 0
        ? [heading, ...own.flatMap(([name, finding]) => findingLines(name, finding))]
        : [];
    }),
    [
      `Of ${findings.length} guesses: ${total("holds")} hold, ${total("differs")} differ, ${total("not tried")} not tried.`,
      ...(affecting.length > 0
        ? paragraph(`${count(affecting.length, "difference")} can affect you: ${affecting.join(", ")}.`)
        : []),
    ],
  ]);
}
