import { type Entry, note, type Note, type View } from "../report/view";
import { count } from "../report/words";
import type { Advice } from "./analyse";
import type { Edit } from "./findings";
import type { Report } from "./report";

function editNote({ property, from, to }: Edit): Note {
  const now = (from ?? to) === to ? [] : ["instead of", { value: JSON.stringify(from) }];
  return note("set", [{ value: `${property}: ${JSON.stringify(to)}` }, ...now], "good");
}

function entryOf({ topics, urn, kind, resource, name, edits, evidence, remark }: Advice): Entry {
  const look =
    edits.length > 0
      ? ({ sign: "~", verb: "edit", tone: "caution" } as const)
      : ({ sign: "!", verb: "review", tone: "plain" } as const);
  const notes = [
    note("resource", [{ value: resource }]),
    note("topic", topics.join(", ")),
    ...edits.map(editNote),
    ...evidence.map((line) => note("evidence", line)),
    ...(remark ? [note("note", remark)] : []),
  ];
  return {
    id: `${urn} ${topics.join()} ${look.verb}`,
    dependsOn: [],
    ...look,
    kind,
    name,
    notes,
    statements: [],
    isRefused: false,
  };
}

export function adviceView({ stack, days, checked, advice, observations, warnings }: Report): View {
  const subjects = `${count(checked.warehouses, "warehouse")} and ${count(checked.dynamicTables, "dynamic table")}`;
  const toReview =
    observations.length > 0 ? ` ${count(observations.length, "other finding")} to review.` : "";
  return {
    title: `Advice for stack ${stack}, from ${count(days, "day")} of history`,
    summary: `${advice.length > 0 ? count(advice.length, "edit") : "No edits"} proposed for ${subjects}.${toReview}`,
    alerts: warnings.map((warning) => note("Warning", warning, "caution")),
    sections: [{ entries: [...advice, ...observations].map(entryOf) }],
    footnotes: [],
    drawsGraph: false,
  };
}
