// What a run saves in the stack's state before its first statement, so that the next run can finish its work.
import { deflateSync, inflateSync } from "node:zlib";
import type { Spec } from "../model/kind";
import type { Intent } from "../plan/recovery";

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

export function newest(journals: readonly Journal[]): Journal | undefined {
  return journals.toSorted((left, right) => left.serial - right.serial).at(-1);
}
