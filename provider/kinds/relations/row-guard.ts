import { objectId } from "../../model/ids";
import { type Hazard, hazard } from "../../model/steps";
import type { Listing, Row, World } from "../../model/world";

export function describeRows(row: Row | undefined): string | undefined {
  const count = row?.rows;
  if (count === null || count === undefined || count === "") return "an unknown number of rows";
  return Number(count) === 0 ? undefined : `${count} ${Number(count) === 1 ? "row" : "rows"}`;
}

/** The hazard of losing a table's rows. Just before the statement runs, "empty" is checked afresh. */
export async function rowLoss(
  verb: "Dropping" | "Rebuilding",
  listing: Listing,
  table: string,
  world: World,
): Promise<Hazard[]> {
  let rows = describeRows(await world.account.find(listing, table));
  if (!rows && world.applying) {
    world.account.forget([objectId("relation", table)]);
    rows = describeRows(await world.account.find(listing, table));
  }
  return rows ? [hazard("loses-data", `${verb} ${table} loses ${rows}.`)] : [];
}
