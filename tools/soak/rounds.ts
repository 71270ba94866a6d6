// What the random edits and the random kills share.
import fc from "fast-check";
import type { Kill } from "../simulator/stack";
import { isRead } from "../simulator/statements";
import { KNOBS, type Model, PLAIN } from "./model";

export const FIRST: Model = { ...PLAIN, booking: true };

export const edits = fc
  .array(
    fc.oneof(
      ...Object.entries(KNOBS).map(([knob, values]) =>
        fc.constantFrom<unknown>(...values).map((value) => [knob, value] as const),
      ),
    ),
    { minLength: 1, maxLength: 20, size: "max" },
  )
  .map((entries) => Object.fromEntries(entries) as Partial<Model>);

export const pace = fc.record({ seed: fc.nat(), parallel: fc.constantFrom(undefined, undefined, 1, 2) });

/** The knobs of `after` that differ. */
export function editsBetween(before: Model, after: Model): Partial<Model> {
  return Object.fromEntries(
    Object.entries(after).filter(([knob, value]) => value !== before[knob as keyof Model]),
  );
}

export function takenBack(edited: Model, before: Model, knobs: readonly (keyof Model)[]): Model {
  return { ...edited, ...Object.fromEntries(knobs.map((knob) => [knob, before[knob]])) };
}

/** Counts from 0. Position -1 is after the journal, and before the first statement. */
export function killAtWrite(position: number, savesOnlyJournal?: boolean): Kill {
  let writes = 0;
  return { at: (sql) => !isRead(sql) && writes++ >= position, isBefore: position < 0, savesOnlyJournal };
}

/** Adds to a failure what is needed to repeat it. */
export async function explained<T>(context: () => unknown, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const text = JSON.stringify(context(), (_, value: unknown) => value ?? null);
    throw new Error(`${(error as Error).message}\n${text}`, { cause: error });
  }
}
