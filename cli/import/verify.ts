// The provider's own checks and planner decide what stays in the program, so that its first `up` is empty.
import { declare, parseInputs } from "../../provider/model/inputs";
import { identityKeys } from "../../provider/model/kind";
import { Program } from "../../provider/model/program";
import type { Member } from "../../provider/plan/member";
import { planStack } from "../../provider/plan/planner";
import type { Run } from "../../provider/pulumi/run";
import { describeProblem } from "../../provider/model/problems";
import { checkRules } from "../../provider/kinds/rules";
import type { RuleEntry } from "../../provider/model/rule";
import type { Found, Inventory } from "./found";

interface Objection {
  object: Found;
  property?: string;
  reason: string;
}

function parsed({ kind, spec }: Found): ReturnType<typeof parseInputs> {
  return parseInputs(kind, spec);
}

function invalidInputs(found: readonly Found[]): Objection[] {
  return found.flatMap((object) =>
    parsed(object)
      .problems.slice(0, 1)
      .map((problem) => ({ object, property: problem.property, reason: describeProblem(problem) })),
  );
}

function brokenRules(found: readonly Found[], run: Run): Objection[] {
  const objects = new Map<RuleEntry, Found>(
    found.map((it) => [{ ...declare(it.kind, parsed(it).spec), label: "", unknown: [] }, it]),
  );
  const entries = [...objects.keys()];
  const [{ connectionWarehouse }, { settings }] = [run.world(), run];
  return checkRules({ program: new Program(entries), entries, settings, connectionWarehouse })
    .filter(({ severity }) => severity === "error")
    .map(({ entry, property, reason }) => ({ object: objects.get(entry) as Found, property, reason }));
}

async function pendingStatements(found: readonly Found[], run: Run): Promise<Objection[]> {
  const members = found.map((object): Member => {
    const [{ kind, id }, { spec }] = [object, parsed(object)];
    const entry = declare(kind, spec);
    return {
      urn: id,
      kind,
      declared: { spec, entry, unknown: [], secrets: [], dependsOn: [], ignoreChanges: [] },
    };
  });
  const program = new Program(members.flatMap(({ declared }) => declared?.entry ?? []));
  // None of them may have a statement, so they need no order.
  const order = members.map((member) => ({ member, depth: 0, needs: [], prefersAfter: [] }));
  const slices = await planStack(run.planContext({ members, program, adoptsAll: true }), order);
  return slices.flatMap(({ steps: [step], refusals: [refusal], changes, error }, index) => {
    if (error) throw error;
    if (!refusal && !step) return [];
    const object = found[index] as Found;
    const reason =
      object.live.fault ?? (refusal ? describeProblem(refusal) : `Taking it over would run ${step?.sql}`);
    return [{ object, property: object.live.fault ? undefined : changes[0]?.property, reason }];
  });
}

/** A property that is left out is not compared, so the object can stay without it. */
function canDoWithout({ kind, spec }: Found, key: string): boolean {
  const property = kind.properties[key];
  return (
    spec[key] !== undefined &&
    !property?.required &&
    !property?.absentIsUnset &&
    !identityKeys(kind).includes(key)
  );
}

export async function keepWhatPasses(inventory: Inventory, run: Run): Promise<void> {
  const checks = [
    invalidInputs,
    (found: Found[]): Objection[] => brokenRules(found, run),
    (found: Found[]): Promise<Objection[]> => pendingStatements(found, run),
  ];
  // Taking something out can break another rule, so the checks start over until none objects.
  for (let index = 0; index < checks.length; index++) {
    const objections = (await checks[index]?.(inventory.found)) ?? [];
    const leftOut = new Set<Found>();
    for (const { object, property, reason } of new Map(objections.map((it) => [it.object, it])).values()) {
      const key = property?.match(/^\w+/)?.[0] ?? "";
      if (canDoWithout(object, key)) {
        delete object.spec[key];
        object.remarks.push(`Its ${key} is left out: ${reason}`);
      } else {
        leftOut.add(object);
        inventory.notes.push({ about: object.name, text: `Left out: ${reason}` });
      }
    }
    inventory.found = inventory.found.filter((object) => !leftOut.has(object));
    if (objections.length > 0) index = -1;
  }
}
