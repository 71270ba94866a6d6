import { GUESSES, type Guesses } from "../guesses";
import { readReport } from "../guesses/report";
import type { Edition } from "./account";

/** The sides of each guess about Snowflake. The first is the default. A new one goes in guesses/, with its probe. */
export const QUIRKS = Object.fromEntries(
  Object.entries(GUESSES).map(([name, { sides }]) => [name, sides]),
) as {
  readonly [Name in keyof Guesses]: Guesses[Name]["sides"];
};

type Sides = { -readonly [Name in keyof typeof QUIRKS]: (typeof QUIRKS)[Name][number] };

/** Column names for every SHOW, or by what is shown, as in `{ "DYNAMIC TABLES": ["scheduler"] }`. */
export type ColumnChoice = string[] | Record<string, string[]>;

export interface Quirks extends Omit<Sides, "attachedTableLimit"> {
  attachedTableLimit: number;
  omitColumns: ColumnChoice;
  extraColumns: ColumnChoice;
  /** More columns by what is shown, each with one value for every row. */
  extraCells: Record<string, Record<string, string | number | boolean>>;
  /** `text` is empty, as it is for a role that may see an object but not its definition. */
  emptyText: boolean;
  /** The account's default, which ALTER ACCOUNT and ALTER SESSION override. */
  quotedIdentifiersIgnoreCase: boolean;
  /** Objects made within one millisecond have the same `created_on`, as those made at the same time can on Snowflake. */
  sharedCreationTimes: boolean;
  /** A suspension or an index build is over after this many listings have shown it under way... */
  transitionPolls: number;
  /** ...or after this much real time. */
  transitionMs: number;
  /** A statement that takes longer than this is answered with 333334 and has to be polled. */
  longStatementMs: number;
}

export function withDefaults(chosen: Partial<Quirks> = {}): Quirks {
  const defaults: Quirks = {
    ...(Object.fromEntries(Object.entries(QUIRKS).map(([name, sides]) => [name, sides[0]])) as Sides),
    omitColumns: [],
    extraColumns: [],
    extraCells: {},
    emptyText: false,
    quotedIdentifiersIgnoreCase: false,
    sharedCreationTimes: false,
    transitionPolls: 1,
    transitionMs: 1000,
    longStatementMs: 2000,
  };
  const unknown = Object.keys(chosen).find((name) => !(name in defaults));
  if (unknown)
    throw new Error(`Unknown quirk "${unknown}". Choose from: ${Object.keys(defaults).join(", ")}.`);
  return { ...defaults, ...chosen };
}

/** What a report of `snowplan probe` found. A guess that it did not settle is left out. */
export function asProbed(file: string): { edition: Edition; quirks: Partial<Quirks> } {
  const { edition, guesses } = readReport(file);
  const found = Object.entries(guesses).filter(([, { outcome }]) => outcome !== "not tried");
  const playable = found.filter(([name, { side }]) => {
    if (side === undefined || !Object.hasOwn(GUESSES, name)) return false;
    const { sides } = GUESSES[name]!;
    if (sides.includes(side)) return true;
    const choices = sides.map((it) => JSON.stringify(it)).join(", ");
    throw new Error(`In ${file}, ${name} has the side ${JSON.stringify(side)}. Choose from ${choices}.`);
  });
  const others = found.filter((it) => !playable.includes(it)).map(([name]) => name);
  if (others.length > 0)
    process.emitWarning(`The mock cannot behave as ${file} found for: ${others.join(", ")}.`);
  return { edition, quirks: Object.fromEntries(playable.map(([name, { side }]) => [name, side])) };
}
