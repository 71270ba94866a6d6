// What the planner is given for each resource of the stack, and what it gives back.
import { isDeepStrictEqual } from "node:util";
import { inputsDiffer } from "../model/compare";
import type { NameMap, ObjectId } from "../model/ids";
import { idOf, type Kind, type Live, mapNames, fullName, named, type Spec } from "../model/kind";
import type { Declared } from "../model/program";
import type { Plan } from "../model/steps";
import { renameInQuery } from "../sql/queries";

/** A resource as the program has it. */
export interface Wish {
  /** The valid and known properties, in normal form. */
  spec: Spec;
  /** Properties that are given, but whose values are not known. */
  unknown: string[];
  secrets: string[];
  /** Undefined while its name is not known. */
  entry?: Declared;
  /** The URNs of the resources that the program itself puts before it. */
  dependsOn: string[];
  /** Pulumi's option of that name. */
  ignoreChanges: string[];
}

/** A resource as the stack's state has it. */
export interface Deployed {
  spec: Spec;
  /** Lets children that a failed run left behind find their renamed parent. */
  formerName?: string;
  /** An object that an unfinished rename made. */
  successor?: string;
  unfinished?: boolean;
  /** The run that saved it. */
  run?: string;
}

/** One resource: declared, saved, or both. */
export interface Member {
  urn: string;
  kind: Kind;
  declared?: Wish;
  saved?: Deployed;
  /** What the stack last put into the account. After a kill it can be ahead of `saved`. */
  previous?: Spec;
  /** `previous`, under the names that its object has in the snapshot. */
  located?: Spec;
  /** The properties of `previous` that are secret. */
  secrets?: string[];
  /** A second object that it owns, made to take the place of the first by a run that did not finish. */
  twin?: Spec;
  /** What such a run was changing its object to. Of a property that Snowflake does not report, it may have either value. */
  mayHave?: Spec;
  /** What such a run was about to create, and did not. */
  attempted?: Spec;
  /** A run that did not finish may have left its object changed, so it is compared with the live one. */
  isUnsettled?: boolean;
  /** Its state must be saved again, whether or not a statement is needed. */
  isOutOfDate?: boolean;
  /** The engine will not call the provider for it: it is retained, or not among the targets. */
  isLeftAlone?: boolean;
}

/** One resource's part of the plan. */
export interface Slice extends Plan {
  member: Member;
  /** Fully qualified, once its steps have run. */
  name: string;
  /** Whether the engine must create, update or delete the resource. */
  changesState: boolean;
  /** The resources that it stands on. They become its dependencies. For a delete, those that stood on it. */
  needs: Member[];
  /** The resources whose steps must come before its own in this run only. */
  follows: Member[];
  /** The other resources whose objects its steps change. */
  affects: Member[];
  /** Its object before its steps, if it was read and found. */
  live?: Live;
  /** Why it could not be planned. */
  error?: unknown;
}

export function isRefused({ refusals, error }: Slice): boolean {
  return refusals.length > 0 || error !== undefined;
}

/** The spec of the same object, or of the same link, after some renames. */
export function relocated(kind: Kind, spec: Spec, map: NameMap): Spec {
  if (!kind.linkedBy) {
    const name = fullName(kind, spec);
    const renamed = map(kind.namespace, name);
    return renamed === name ? spec : named(kind, spec, renamed);
  }
  const ends = Object.fromEntries(kind.linkedBy.map((key) => [key, spec[key]]));
  return { ...spec, ...mapNames(kind, ends, map) };
}

/**
 * Only the stack remembers some queries, such as the one that loaded a static table. To go on meaning
 * the same sources, that text must follow their renames.
 */
export function withSourcesRenamed(kind: Kind, spec: Spec, map: NameMap): Spec {
  if (!hasUnreadableQuery(kind, spec)) return spec;
  return {
    ...spec,
    query: renameInQuery(String(spec.query), String(spec.schema), (name) => map("relation", name)),
  };
}

export function hasUnreadableQuery(kind: Kind, { query }: Spec): boolean {
  return query !== undefined && kind.properties.query?.unreadable !== undefined;
}

/** Of the objects that it has in the snapshot. */
export function heldIds({ kind, located, twin }: Member): ObjectId[] {
  return [located, kind.remake && twin].flatMap((spec) => (spec ? idOf(kind, spec) : []));
}

/** Pulumi's `ignoreChanges`, as far as it names whole properties. */
export function ignoredKeys({ kind, declared }: Member): string[] {
  const ignored = declared?.ignoreChanges ?? [];
  return Object.keys(kind.properties).filter((key) => ignored.includes(key) || ignored.includes("*"));
}

/** What is declared. A value that is not known or is ignored stays as it was. */
export function desiredSpec(member: Member): Spec {
  const { declared, previous } = member;
  if (!previous) return declared?.spec ?? {};
  const kept = [...(declared?.unknown ?? []), ...ignoredKeys(member)];
  const spec = { ...declared?.spec, ...Object.fromEntries(kept.map((key) => [key, previous[key]])) };
  return Object.fromEntries(Object.entries(spec).filter(([, value]) => value !== undefined));
}

/** `previous`, with an edit that may not have run taken as done if the program takes it back. The statements that undo one can run either way. */
export function assumedPrevious(member: Member): Spec | undefined {
  const { kind, previous, mayHave } = member;
  if (!previous || !mayHave) return previous;
  const desired = desiredSpec(member);
  const takenBack = Object.keys(kind.properties).filter(
    (key) => kind.properties[key]?.unreadable === "at all" && isDeepStrictEqual(desired[key], previous[key]),
  );
  return { ...previous, ...Object.fromEntries(takenBack.map((key) => [key, mayHave[key]])) };
}

/** Whether the saved state is not what the program asks for, whatever the account has. */
export function isStale(member: Member): boolean {
  const { kind, declared, saved, isOutOfDate } = member;
  if (!saved || !declared || isOutOfDate || saved.unfinished || declared.unknown.length > 0) return true;
  return inputsDiffer(kind, saved.spec, desiredSpec(member));
}
