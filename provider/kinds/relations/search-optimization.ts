import { z } from "zod";
import { objectId } from "../../model/ids";
import type { Change, Live, Property, Wanted } from "../../model/kind";
import type { Step } from "../../model/steps";
import type { Row, World } from "../../model/world";
import { quoteName } from "../../sql/identifiers";
import { clauses, literal } from "../../sql/literals";
import { TABLES } from "../../model/listings";
import type { RelationType } from "./relation-types";
import { parseSearchTarget, searchTargetKey } from "../../sql/search-targets";
import { isYes, parsedText, sameSet } from "../../model/values";

type Search = boolean | string[];
export type Searchable = { searchOptimization?: Search };

export const searchOptimization = {
  schema: z
    .union([z.boolean(), z.array(parsedText(parseSearchTarget)).min(1)], {
      error: (issue) =>
        issue.errors[1]?.find(({ code }) => code === "custom")?.message ??
        'Give true, false or a list such as ["EQUALITY(id)"].',
    })
    .meta({ tsType: "boolean | string[]" }),
  equal: (live, declared) =>
    Array.isArray(live) && Array.isArray(declared)
      ? sameSet(live.map(searchTargetKey), declared.map(searchTargetKey))
      : Array.isArray(live) && declared === true,
  doc: '`true` for equality on every column, or targets such as `["EQUALITY(id)", "SUBSTRING(note)"]`. Needs Enterprise Edition.',
  fresh: false,
  pinned: true,
  setAfterCreate: true,
} satisfies Property<Search>;

function targetInRow(row: Row): string {
  const [method, analyzer] = String(row.method).split(" ");
  const target = String(row.target);
  // A path into a variant is SQL already; a plain column is given as stored.
  const column = /[:"]/.test(target) ? target : quoteName(target);
  return `${method}(${column}${analyzer ? `, ANALYZER => ${literal(analyzer)}` : ""})`;
}

export async function readSearchOptimization(
  live: Live<Searchable>,
  world: World,
  wanted: Wanted,
): Promise<void> {
  if (!wanted("searchOptimization")) return;
  const isOn = isYes((await world.account.find(TABLES, live.name))?.search_optimization);
  const rows = isOn
    ? await world.account.ask(
        objectId("relation", live.name),
        (name) => `DESCRIBE SEARCH OPTIMIZATION ON ${name}`,
      )
    : [];
  live.values.searchOptimization = rows.length > 0 ? rows.map(targetInRow) : isOn;
}

export function searchStep(
  type: RelationType,
  name: string,
  verb: "ADD" | "DROP",
  targets: true | string[],
): Step {
  return {
    sql: clauses(
      `ALTER ${type.objectType} ${name} ${verb} SEARCH OPTIMIZATION`,
      targets !== true && `ON ${targets.join(", ")}`,
    ),
  };
}

export function alterSearchOptimization(
  type: RelationType,
  { name, desired, live, changed }: Change<Searchable>,
): Step[] {
  const [before, after] = [live.values.searchOptimization ?? false, desired.searchOptimization ?? false];
  if (!changed.has("searchOptimization")) return [];
  if (after === false) return before ? [searchStep(type, name, "DROP", true)] : [];
  if (after === true || !Array.isArray(before)) return [searchStep(type, name, "ADD", after)];
  const missingFrom = (list: string[], others: string[]): string[] =>
    others.filter((target) => !list.map(searchTargetKey).includes(searchTargetKey(target)));
  const [added, dropped] = [missingFrom(before, after), missingFrom(after, before)];
  return [
    ...(dropped.length > 0 ? [searchStep(type, name, "DROP", dropped)] : []),
    ...(added.length > 0 ? [searchStep(type, name, "ADD", added)] : []),
  ];
}
