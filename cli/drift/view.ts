import type { PropertyChange } from "../../provider/model/steps";
import { type Entry, note, notesOn, type Phrase, shownValues, type Table, type View } from "../report/view";
import { count, tally } from "../report/words";
import { type Finding, FINDING_TYPES, type StackDrift } from "./find";

const LOOKS: Record<Finding["type"], Pick<Entry, "sign" | "tone">> = {
  changed: { sign: "~", tone: "caution" },
  missing: { sign: "-", tone: "danger" },
  suspended: { sign: "!", tone: "danger" },
  unmanaged: { sign: "+", tone: "caution" },
};

function declaredAgainstLive(change: PropertyChange): Phrase {
  const [live, declared] = shownValues(change);
  return live === declared ? ["differs"] : ["declared", { value: declared }, "but live", { value: live }];
}

function entryOf(finding: Finding): Entry {
  const { urn, type, kind, name, cause, byHand, statements, refusals } = finding;
  const notes = [
    ...(cause ? [note("cause", cause)] : []),
    ...notesOn(finding, declaredAgainstLive),
    ...(byHand ? [note("repair", "by hand, since a deployment leaves what the stack does not declare")] : []),
  ];
  return {
    id: urn,
    dependsOn: [],
    ...LOOKS[type],
    verb: type,
    kind,
    name,
    notes,
    statements,
    isRefused: refusals.length > 0,
  };
}

function overview(stacks: readonly StackDrift[]): Table {
  const rows = stacks.map(({ stack, checked, findings, error }) => {
    const counts = tally(findings.map(({ type }) => type));
    const numbers = [checked, ...FINDING_TYPES.map((type) => counts.get(type) ?? 0)];
    return [stack, ...numbers.map((number) => (error ? "?" : number.toLocaleString("en")))];
  });
  return [["Stack", "Resources", "Changed", "Missing", "Suspended", "Unmanaged"], ...rows];
}

function summaryOf(stacks: readonly StackDrift[]): string {
  const findings = stacks.flatMap((stack) => stack.findings).length;
  const checked = count(
    stacks.reduce((sum, stack) => sum + stack.checked, 0),
    "resource",
  );
  const failed = stacks.filter(({ error }) => error).length;
  const result = findings > 0 ? `${count(findings, "finding")} in ${checked}.` : `No drift in ${checked}.`;
  return failed > 0 ? `${count(failed, "stack")} could not be checked. ${result}` : result;
}

export function driftView(stacks: readonly StackDrift[]): View {
  const only = stacks.length === 1 ? stacks[0] : undefined;
  const where = ({ stack, account }: StackDrift): string => `${stack}${account ? ` on ${account}` : ""}`;
  const drifted = stacks.filter(({ findings }) => findings.length > 0);
  return {
    title: only ? `Drift in stack ${where(only)}` : `Drift in ${count(stacks.length, "stack")}`,
    summary: summaryOf(stacks),
    alerts: stacks.flatMap(({ stack, error, warnings }) => [
      ...(error ? [note(`Error in ${stack}`, error, "danger")] : []),
      ...warnings.map((warning) => note(`Warning in ${stack}`, warning, "caution")),
    ]),
    sections: drifted.map((it) => ({
      heading: only ? undefined : `Stack ${where(it)}`,
      entries: it.findings.map(entryOf),
    })),
    table: only ? undefined : overview(stacks),
    footnotes: [],
    drawsGraph: false,
  };
}
