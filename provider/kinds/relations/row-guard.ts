import type { Live } from "../../model/kind";
import { type Hazard, hazard, type Step } from "../../model/steps";
import type { Listing, Row } from "../../model/world";

export type Verb = "Dropping" | "Rebuilding";

export function describeRows(row: Row | undefined): string | undefined {
  const count = row?.rows;
  if (count === null || count === undefined || count === "") return "an unknown number of rows";
  return Number(count) === 0 ? undefined : `${count} ${Number(count) === 1 ? "row" : "rows"}`;
}

export function losingRows(verb: Verb, table: string, row: Row | undefined): Hazard[] {
  const rows = describeRows(row);
  return rows ? [hazard("loses-data", `${verb} ${table} loses ${rows}.`)] : [];
}

/** What a step that discards a table's rows must say of them. `name` is the table's by the time of that step. */
export function guardRows(
  verb: Verb,
  listing: Listing,
  name: string,
  { row }: Pick<Live, "row">,
): Required<Pick<Step, "hazards" | "lastLook">> {
  return {
    hazards: losingRows(verb, name, row),
    lastLook: async ({ account }) => losingRows(verb, name, await account.find(listing, name)),
  };
}
