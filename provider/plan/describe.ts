import { followedBy } from "../sql/fragments";
import type { Plan } from "../model/steps";

/** Keeps a terminal from acting on control characters in a user's SQL. */
export function printable(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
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
