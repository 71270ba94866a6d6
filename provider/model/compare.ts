import { isDeepStrictEqual } from "node:util";
import { identityKeys, type Kind, type Live, type Property, type Spec } from "./kind";
import type { PropertyChange } from "./steps";

/** Stands in a list of changes for what is wrong with an object besides its properties. */
export const HEALTH = "health";

export function isSame(property: Property<unknown>, live: unknown, declared: unknown): boolean {
  const [have, want] = [live ?? property.fresh, declared ?? property.fresh];
  if (have === undefined || want === undefined) return have === want;
  return isDeepStrictEqual(have, want) || (property.equal?.(have, want) ?? false);
}

function isEdited(property: Property<unknown>, before: unknown, after: unknown): boolean {
  if (property.equalAsDeclared && before !== undefined && after !== undefined)
    return !property.equalAsDeclared(before, after);
  return !isSame(property, before, after) || !isSame(property, after, before);
}

function objectProperties(kind: Kind): [string, Property<unknown>][] {
  const identity = identityKeys(kind);
  return Object.entries(kind.properties).filter(
    ([key, { change }]) => !identity.includes(key) && change !== "creation" && change !== "setting",
  );
}

/** Whether the program means something else than what was last deployed. */
export function inputsDiffer(kind: Kind, previous: Spec, desired: Spec): boolean {
  return Object.entries(kind.properties).some(([key, property]) => {
    const [before, after] = [previous[key], desired[key]];
    if (property.change === "creation") return false;
    // Declaring a value that can be altered starts watching it for drift, even if it is the default.
    const isFixed = property.change === "rebuild" || property.change === "never";
    if (!isFixed && (before === undefined) !== (after === undefined)) return true;
    return isEdited(property, before, after);
  });
}

/** Where the live object departs from what was last deployed. */
export function driftOf(kind: Kind, deployed: Spec, live: Live): PropertyChange[] {
  const drift = objectProperties(kind)
    .filter(
      ([key, property]) => (deployed[key] !== undefined || property.absentIsUnset) && key in live.values,
    )
    .filter(([key, property]) => !isSame(property, live.values[key], deployed[key]))
    .map(([key, property]) => ({
      property: key,
      from: live.values[key] ?? property.fresh,
      to: deployed[key],
    }));
  return live.fault ? [...drift, { property: HEALTH, from: live.fault }] : drift;
}

function needsChange(
  property: Property<unknown>,
  previous: Spec | undefined,
  key: string,
  desired: Spec,
  live: Live,
): boolean {
  const [before, wanted] = [previous?.[key], desired[key]];
  if (property.change === "trigger")
    return previous !== undefined && wanted !== undefined && wanted !== before;
  if (wanted === undefined && before === undefined && !property.absentIsUnset) return false;
  if (property.pinned && previous && isEdited(property, before, wanted)) return true;
  if (key in live.values) return !isSame(property, live.values[key], wanted);
  // What Snowflake does not report is as last deployed; when adopting, as declared.
  return previous !== undefined && !isSame(property, before, wanted);
}

export function changedProperties(
  kind: Kind,
  previous: Spec | undefined,
  desired: Spec,
  live: Live,
): Set<string> {
  const changed = objectProperties(kind).filter(([key, property]) =>
    needsChange(property, previous, key, desired, live),
  );
  return new Set(changed.map(([key]) => key));
}

/** The declared values, over those that someone set by hand and that a new object would otherwise lose. */
export function wholeSpec(previous: Spec | undefined, desired: Spec, live: Live, kind: Kind): Spec {
  const byHand = Object.entries(live.values).filter(([key, value]) => {
    const property = kind.properties[key];
    if (!property || property.absentIsUnset || live.inherited?.includes(key)) return false;
    return previous?.[key] === undefined && !isSame(property, value, undefined);
  });
  return { ...Object.fromEntries(byHand), ...desired };
}
