// What a run saves in the stack's state before its first statement, so that the next run can finish its work.
import { deflateSync, inflateSync } from "node:zlib";
import { kindNamed } from "../kinds";
import { declare } from "../model/inputs";
import type { Spec } from "../model/kind";
import { type Declared, Program } from "../model/program";
import type { Intent } from "../plan/recovery";

export const WAREHOUSE = "Warehouse";

/** What the engine will do with a resource once the program no longer has it, if not delete it. */
export type Removal = "retain" | "unsure";

export interface Journal {
  /** A run may save several. The highest one is whole, and the others are out of date. */
  serial: number;
  intents: Intent[];
  /** By URN. The engine keeps these options, but shows them to no program. */
  removals: Record<string, Removal>;
}

/** The output that holds the journal. It is saved as a secret, since intents hold properties. */
export const JOURNAL_OUTPUT = "record";

/** Compressed, because the engine may write the whole state at each step. */
export function writeJournal(journal: Journal): Spec {
  return { [JOURNAL_OUTPUT]: deflateSync(JSON.stringify(journal)).toString("base64") };
}

export function readJournal(outputs: Spec): Journal {
  return JSON.parse(
    inflateSync(Buffer.from(String(outputs[JOURNAL_OUTPUT]), "base64")).toString(),
  ) as Journal;
}

/**
 * Some reads need a warehouse. The one that a resource names may not have that name yet, or any more,
 * so they may use any of the stack's, under each name that it may have.
 */
export function warehousesIn(intents: readonly Intent[], others: readonly Declared[]): Program {
  const intended = intents
    .filter(({ kind }) => kind === WAREHOUSE)
    .flatMap(({ found, wanted }) => [found ?? [], wanted ?? []].flat())
    .map(({ spec }) => declare(kindNamed(WAREHOUSE), spec));
  return new Program([...others, ...intended]);
}

export function newest(journals: readonly Journal[]): Journal | undefined {
  return journals.toSorted((left, right) => left.serial - right.serial).at(-1);
}
