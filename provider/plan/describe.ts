import { followedBy } from "../sql/fragments";
import { escapeInvisible } from "../sql/invisible";
import type { Plan } from "../model/steps";

/** For whatever a person reads: nothing in it is hidden, reorders it or steers a terminal. Mask secrets first. */
export function printable(text: string): string {
  return escapeInvisible(text.replace(/\r\n?/g, "\n"));
}

export function terminated(sql: string): string {
  return followedBy(sql, ";");
}

/** A plan as `pulumi preview` shows it under its resource. */
export function describePlan({ action, reasons, steps, hazards }: Plan): string {
  const lines = [
    ...reasons.map((reason) => `-- rebuild: ${reason}`),
    ...steps.map(({ sql }) => terminated(sql)),
    ...(steps.length === 0 && action !== "delete"
      ? ["-- no SQL: the object is as declared, and only the state changes"]
      : []),
    ...hazards.map(({ type, message }) => `-- hazard ${type}: ${message}`),
  ];
  return printable(lines.join("\n"));
}
