import type { Cost, Range } from "../../provider/kinds/warehouses/cost";
import type { PropertyChange } from "../../provider/model/steps";
import {
  type Entry,
  type Note,
  note,
  notesOn,
  type Phrase,
  shownValues,
  type Table,
  type Tone,
  type View,
} from "../report/view";
import { count, tally } from "../report/words";
import { ACTIONS, type Disrupted, type PlanCost, type PlannedChange, type PlanReport } from "./report";

const NAMED_IN_ALERT = 5;

const LOOKS: Record<PlannedChange["action"], { sign: string; tone: Tone }> = {
  create: { sign: "+", tone: "good" },
  adopt: { sign: "=", tone: "good" },
  update: { sign: "~", tone: "plain" },
  rebuild: { sign: "!", tone: "caution" },
  replace: { sign: "!", tone: "danger" },
  delete: { sign: "-", tone: "danger" },
  forget: { sign: "-", tone: "plain" },
};

function fromTo(change: PropertyChange): Phrase {
  const [from, to] = shownValues(change);
  return from === to ? ["changes"] : [{ value: from }, "→", { value: to }];
}

function withoutSql({ otherProvider, action, statements, refusals, unknown }: PlannedChange): Note[] {
  if (unknown.length > 0) return [note("not known until the run", unknown.join(", "), "caution")];
  if (otherProvider || statements.length + refusals.length > 0) return [];
  return [
    note(
      "no SQL",
      action === "forget" ? "the object stays in the account" : "only the stack's state changes",
    ),
  ];
}

function entryOf(change: PlannedChange): Entry {
  const { urn, dependsOn, action, kind, name, statements, refusals } = change;
  const condition = change.condition
    ? [note("deleted", `${change.condition}, by code that a preview cannot run`, "caution")]
    : [];
  const notes = [...condition, ...notesOn(change, fromTo), ...withoutSql(change)];
  return {
    id: urn,
    dependsOn,
    ...LOOKS[action],
    verb: action,
    kind,
    name,
    notes,
    statements,
    isRefused: refusals.length > 0,
  };
}

function amount(value: number): string {
  return value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 });
}

function span(range: Range | undefined): string {
  if (!range) return "none";
  const { least, most } = range;
  if (most === Infinity) return `${amount(least)} or more`;
  return least === most ? amount(least) : `${amount(least)} to ${amount(most)}`;
}

/** The warehouses whose cost moves, and the stack's total. */
function costTable({ before, after }: PlanCost): Table | undefined {
  const spansIn = ({ warehouses }: Cost): Map<string, Range> =>
    new Map(warehouses.map(({ name, credits }) => [name, credits]));
  const [old, planned] = [spansIn(before), spansIn(after)];
  if (old.size + planned.size === 0) return undefined;
  const rows = [...new Set([...old.keys(), ...planned.keys()])]
    .sort()
    .map((name) => [name, span(old.get(name)), span(planned.get(name))])
    .filter(([, was, will]) => was !== will);
  return [
    ["Credits a month", "Before", "After"],
    ...rows,
    ["All warehouses", span(before.credits), span(after.credits)],
  ];
}

function warming({ least, most }: Range): string {
  const [unit, seconds] = most < 120 ? ["s", 1] : ["min", 60];
  return `${span({ least: Math.ceil(least / seconds), most: Math.ceil(most / seconds) })} ${unit}`;
}

function onceNote({ warehouse, credits, warmingSeconds }: Disrupted): Note {
  const parts = [
    credits > 0 && `is billed ${count(credits, "credit")} for the hour that it starts`,
    warmingSeconds.most > 0 && `needs about ${warming(warmingSeconds)} to warm its cache`,
  ];
  return note("Once", `${warehouse} ${parts.filter(Boolean).join(", and ")}.`);
}

function costNotes({ before, after, once }: PlanCost): Note[] {
  const [was, will] = [span(before.money), span(after.money)];
  return [
    note(`${after.currency} a month`, was === will ? `${will}, as before.` : `${was} before, ${will} after.`),
    ...once.map(onceNote),
    note("Not counted", `${[...new Set([...after.omits, ...before.omits])].join(", ")}.`),
  ];
}

function summaryOf(changes: readonly PlannedChange[]): string {
  if (changes.length === 0) return "No changes.";
  const counts = tally(changes.map(({ action }) => action));
  const parts = ACTIONS.filter((it) => counts.has(it)).map(
    (it) => `${counts.get(it)?.toLocaleString("en")} to ${it}`,
  );
  return `${count(changes.length, "change")}: ${parts.join(", ")}.`;
}

function firstNames(changes: readonly PlannedChange[]): string {
  const names = changes.slice(0, NAMED_IN_ALERT).map(({ name }) => name);
  const more = changes.length - names.length;
  return `${names.join(", ")}${more > 0 ? ` and ${more.toLocaleString("en")} more` : ""}`;
}

function alertsOf({ changes, warnings }: PlanReport): Note[] {
  const hazards = tally(changes.flatMap((change) => [...new Set(change.hazards.map(({ type }) => type))]));
  const listed = [...hazards].map(([type, times]) => `${type} (${times})`).join(", ");
  const refused = changes.filter(({ refusals }) => refusals.length > 0);
  const losing = changes.filter((change) => change.hazards.some(({ type }) => type === "loses-data"));
  const others = changes.filter(({ otherProvider }) => otherProvider).length;
  return [
    refused.length > 0 && note("REFUSED, so this plan cannot run", firstNames(refused), "danger"),
    losing.length > 0 && note("Loses data", firstNames(losing), "danger"),
    hazards.size > 0 && note("Hazards", listed, "caution"),
    others > 0 &&
      note("Without SQL", `${count(others, "change")} to components or other providers' resources.`),
    ...warnings.map((warning) => note("Warning", warning, "caution")),
  ].filter((alert) => alert !== false);
}

export function planView(report: PlanReport): View {
  const { stack, account, destroy, changes, cost } = report;
  const table = costTable(cost);
  return {
    title: `${destroy ? "Teardown of" : "Plan for"} stack ${stack} on ${account}`,
    summary: summaryOf(changes),
    alerts: alertsOf(report),
    sections: [{ entries: changes.map(entryOf) }],
    table,
    footnotes: table ? costNotes(cost) : [],
    drawsGraph: true,
  };
}
