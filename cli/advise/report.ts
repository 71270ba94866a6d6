import { WAREHOUSES } from "../../provider/model/listings";
import { isYes } from "../../provider/model/values";
import type { Run } from "../../provider/pulumi/run";
import { canonicalName, quoteName } from "../../provider/sql/identifiers";
import { shownName, type Stack, statesIn } from "../stack";
import { type Advice, analyse } from "./analyse";
import { readHistory } from "./history";
import { findSubjects } from "./subjects";

export interface Report {
  stack: string;
  days: number;
  /** The one that read the history. */
  warehouse: string;
  checked: { warehouses: number; dynamicTables: number };
  advice: Advice[];
  /** What the history shows and no property puts right. */
  observations: Advice[];
  warnings: string[];
}

/** The one asked for, else the connection's, else the user's default. */
async function chooseWarehouse(run: Run, asked: string | undefined): Promise<string> {
  const named = asked === undefined ? run.world().connectionWarehouse() : canonicalName(asked);
  const rows = await run.listings.list(WAREHOUSES, "");
  const row = rows.find((it) =>
    named === undefined ? isYes(it.is_current) : quoteName(String(it.name)) === named,
  );
  const remedy = "Name a standard one with --warehouse.";
  if (!row)
    throw new Error(
      `${named ? `The warehouse ${named} does not exist, or this role cannot see it` : "The connection has no warehouse"}. ${remedy}`,
    );
  const name = quoteName(String(row.name));
  if (row.type !== "INTERACTIVE") return name;
  throw new Error(
    `${name} is interactive: it stops a query after 5 seconds, and starting it bills an hour. ${remedy}`,
  );
}

export async function makeReport(
  stack: Stack,
  run: Run,
  { days, warehouse: asked }: { days: number; warehouse?: string },
): Promise<Report> {
  for (const state of statesIn(stack)) run.refuseOtherAccount(state);
  const warehouse = await chooseWarehouse(run, asked);
  const subjects = await findSubjects(stack.resources, run.listings);
  const history = await readHistory((sql) => run.query(sql, { warehouse }), subjects, days);
  const all = analyse(subjects, history, run.settings);
  return {
    stack: shownName(stack.name),
    days,
    warehouse,
    checked: { warehouses: subjects.warehouses.length, dynamicTables: subjects.tables.length },
    advice: all.filter(({ edits }) => edits.length > 0),
    observations: all.filter(({ edits }) => edits.length === 0),
    warnings: history.warnings,
  };
}
