import type { Context, Run } from "../../account";
import type { Path } from "../../catalog/types";
import { unsupported } from "../../errors";
import type { Row } from "../../result";
import { qualified } from "../../sql/lexer";
import type { Types } from "./columns";
import { completeRow } from "./records";
import { RUNS_IN, rowOfRun } from "./runs";
import { isUsageView, type UsageView, type View, VIEWS } from "./views";

export interface Dataset {
  types: Types;
  rows: Row[];
}

/** The account's usage history: what a test filled in, and the tasks and refreshes that the mock ran. */
export class Usage {
  private readonly filled = new Map<UsageView, Row[]>();
  private readonly ofRun = new WeakMap<Run, Row>();

  /** Adds all of the rows, or none if one is wrong. */
  fill(view: string, rows: Partial<Row>[], now: number): void {
    const name = view.toUpperCase().replace(/^(SNOWFLAKE\.)?ACCOUNT_USAGE\./, "");
    if (!isUsageView(name))
      throw new Error(`The mock has no usage view ${view}. It has ${Object.keys(VIEWS).join(", ")}.`);
    this.filled.set(name, [
      ...(this.filled.get(name) ?? []),
      ...rows.map((row) => completeRow(name, row, now)),
    ]);
  }

  clear(): void {
    this.filled.clear();
  }

  /** Everything that has ended, with no delay. */
  ended(ctx: Context, name: UsageView): Row[] {
    const now = ctx.account.now();
    const runs = ctx.account.history.filter(({ kind }) => RUNS_IN[kind] === name);
    for (const run of runs)
      if (!this.ofRun.has(run)) this.ofRun.set(run, completeRow(name, rowOfRun(ctx, run), now));
    const rows = [...(this.filled.get(name) ?? []), ...runs.map((run) => this.ofRun.get(run)!)];
    return rows.filter((row) => Number(row[VIEWS[name].end]) <= now);
  }

  view(ctx: Context, path: Path): Dataset {
    const name = path.at(-1)!;
    if (path[1] !== "ACCOUNT_USAGE" || !isUsageView(name)) throw unsupported(qualified(path));
    if (name === "QUERY_ACCELERATION_HISTORY") ctx.account.requireEnterprise(name);
    const { types, delayMs, end, late = [] }: View = VIEWS[name];
    const age = (row: Row): number => ctx.account.now() - Number(row[end]);
    const pending = Object.fromEntries(late.map((column) => [column, null]));
    const rows = this.ended(ctx, name)
      .filter((row) => age(row) >= delayMs)
      .map((row) => (late.length > 0 && age(row) < 2 * delayMs ? { ...row, ...pending } : row));
    return { types, rows };
  }
}
