import { LIFECYCLE_POLICY } from "./lifecycle-use";
import type { PolicyUse } from "./policies";
import { typeFamily } from "../../sql/data-types";
import { declared } from "../lookups";
import type { Rule, RuleEntry } from "../../model/rule";

type Typed = { name: string; type?: string };

const PROPERTY = "storageLifecyclePolicy";

function declaredColumns({ spec }: RuleEntry): Typed[] | undefined {
  const columns = spec.columns as (string | Typed)[] | undefined;
  return columns?.map((column) => (typeof column === "string" ? { name: column } : column));
}

function mismatch(
  entry: RuleEntry,
  on: readonly string[],
  policy: RuleEntry | undefined,
): string | undefined {
  const [columns, signature] = [declaredColumns(entry), policy?.spec.signature as Typed[] | undefined];
  if (signature && signature.length !== on.length)
    return `${policy?.label} takes ${signature.length}, and on names ${on.length} columns. Give one column for each argument.`;
  for (const [index, name] of on.entries()) {
    const column = columns?.find((candidate) => candidate.name === name);
    if (columns && !column && !name.startsWith("METADATA$"))
      return `${name} is not one of the columns. Check its spelling, or declare it.`;
    const [given, taken] = [column?.type, signature?.[index]?.type].map((type) => type && typeFamily(type));
    if (given && taken && given !== taken)
      return `${name} is a ${given}, and ${policy?.label} takes a ${taken} there. Pass another column, or change the signature.`;
  }
  return undefined;
}

export const lifecyclePolicyRules: Rule[] = [
  {
    code: "lifecycle-auto-refresh",
    severity: "error",
    doc: "An interactive table with a `targetLag` cannot have a storage lifecycle policy.",
    *check({ program }) {
      for (const entry of program.ofKind("InteractiveTable")) {
        if (!entry.spec[PROPERTY] || !entry.spec.targetLag) continue;
        const message =
          "Only a static interactive table can have one. Filter the rows in the query instead, or remove targetLag.";
        yield { entry, property: PROPERTY, message };
      }
    },
  },
  {
    code: "lifecycle-signature",
    severity: "error",
    doc: "The columns passed to a storage lifecycle policy must exist, and match its signature in number and type.",
    *check({ program }) {
      for (const entry of program.all()) {
        const use = entry.spec[PROPERTY] as PolicyUse | undefined;
        const message = use?.on && mismatch(entry, use.on, declared(program, LIFECYCLE_POLICY, use.name));
        if (message) yield { entry, property: PROPERTY, message };
      }
    },
  },
];
