// The provider's own checks and planner decide what stays in the program, so that its first `up` is empty.
import { declare, parseInputs } from "../../provider/model/inputs";
import { identityKeys } from "../../provider/model/kind";
import { planCreate } from "../../provider/plan/planner";
import { describeProblem } from "../../provider/model/problems";
import { checkRules, programOf } from "../../provider/kinds/rules";
import type { RuleEntry } from "../../provider/model/rule";
import type { World } from "../../provider/model/world";
import type { Settings } from "../../provider/model/settings";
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

function brokenRules(found: readonly Found[], world: World, settings: Settings): Objection[] {
  const objects = new Map<RuleEntry, Found>(
    found.map((it) => [{ ...declare(it.kind, parsed(it).spec), label: "", unknown: [] }, it]),
  );
  const entries = [...objects.keys()];
  const { connectionWarehouse } = world;
  return checkRules({ program: programOf(entries), entries, settings, connectionWarehouse })
    .filter(({ severity }) => severity === "error")
    .map(({ entry, text }) => {
      const reason = text.slice(": ".length);
      return { object: objects.get(entry) as Found, property: /^(\w+): /.exec(reason)?.[1], reason };
    });
}

async function pendingStatements(found: readonly Found[], world: World): Promise<Objection[]> {
  const objections = found.map(async (object): Promise<Objection[]> => {
    const { steps, refusals, changes } = await planCreate(object.kind, parsed(object).spec, world);
    const [refusal, step] = [refusals[0], steps[0]];
    if (!refusal && !step) return [];
    const reason =
      object.live.fault ?? (refusal ? describeProblem(refusal) : `Taking it over would run ${step?.sql}`);
    return [{ object, property: object.live.fault ? undefined : changes[0]?.property, reason }];
  });
  return (await Promise.all(objections)).flat();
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

export async function keepWhatPasses(inventory: Inventory, world: World, settings: Settings): Promise<void> {
  const adopting = { ...world, adoptAll: true };
  const checks = [
    invalidInputs,
    (found: Found[]): Objection[] => brokenRules(found, world, settings),
    (found: Found[]): Promise<Objection[]> => pendingStatements(found, adopting),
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
