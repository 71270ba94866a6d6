/** Every stable code, with its entry in the docs. Rules between objects are in `rules/`, with their own. */
export const PROBLEM_CODES = {
  "unknown-property": "The resource has no such property. Check its spelling against the reference.",
  "missing-property": "A required property is left out.",
  "invalid-value": "The value cannot be read, or is outside Snowflake's range.",
  "invalid-combination": "Two properties of one resource contradict each other.",
  "secret-name":
    "A name or a reference is a Pulumi secret. Names are part of resource ids, which are not encrypted.",
  "already-exists":
    "The object exists and the stack does not manage it. Set `adopt: true`, or choose another name.",
  "name-taken":
    "An object of another kind has this name. Remove it in one run and declare the new one in the next.",
  "data-loss": "The change would lose what cannot be recomputed. Set `allowDataLoss: true` if that is meant.",
  "cannot-change": "Snowflake has no way to make this change in place, and the object is never rebuilt.",
  "no-warehouse": "A statement needs compute. Set the resource's `warehouse`, or the connection's.",
  "interactive-compute": "A statement would run on an interactive warehouse, which stops it after 5 seconds.",
  "cannot-preserve": "A rebuild could not carry over a policy or tag, so rows would be exposed.",
  "wrong-account": "The credentials are for another account than the one that the stack was deployed to.",
  protected:
    "Pulumi's `protect` stops the resource from being deleted. Deploy it with `allowDataLoss: true` or `protect: false` first.",
  "not-reviewed": "A statement, or a loss of data, is not in the plan file that was reviewed.",
  "unfinished-swap":
    "A killed run was swapping the names of two objects that nothing tells apart. Rename one as the message says.",
  "left-out": "It needs a new resource that `--target` or `--exclude` leaves out. Select that one too.",
} as const;

export interface Problem {
  code: keyof typeof PROBLEM_CODES;
  property?: string;
  /** The cause, then the remedy. */
  message: string;
}

export function describeProblem({
  code,
  property,
  message,
}: Omit<Problem, "code"> & { code: string }): string {
  return `${property ? `${property}: ` : ""}${message} [${code}]`;
}

/** Thrown while planning: the change must not be made. */
export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(describeProblem(problem));
  }
}

/** The problem if the condition holds, for a kind's `validate`. */
export function conflictIf(condition: unknown, property: string, message: string): Problem[] {
  return condition ? [{ code: "invalid-combination", property, message }] : [];
}
