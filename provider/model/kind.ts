import type { z } from "zod";
import { childName, joinName, parentName, quoteName, splitName, storedName } from "../sql/identifiers";
import { contentsOf, type NameMap, type Namespace, type ObjectId, objectId } from "./ids";
import type { Problem } from "./problems";
import type { Declared, Program } from "./program";
import type { Step } from "./steps";
import type { Cell, Listing, Row, World } from "./world";

/** How values of one type are parsed, written, read back and compared. */
export interface Value<T> {
  /** Turns what people type into one normal form, and takes that form again. */
  schema: z.ZodType<T>;
  render?(value: T): string;
  /** Null means unset; undefined, that Snowflake did not say. */
  read?(cell: Cell): T | null | undefined;
  equal?(live: T, declared: T): boolean;
  /** For two declared values, where `equal` is too lenient because Snowflake reports less. */
  equalAsDeclared?(before: T, after: T): boolean;
  mapNames?(value: T, map: NameMap): T;
  /** Its names may leave out the resource's own database and schema. */
  relative?: boolean;
  /** A resource reaches it as `{ type, name }`, since a name alone does not tell its kind. */
  takesAnyKind?: boolean;
  /** It is SQL text, so what Snowflake has for it may hold a secret in a literal or a comment. */
  isSql?: boolean;
}

export interface Property<T> extends Value<T> {
  doc: string;
  required?: boolean;
  default?: T;
  /** Written as `KEYWORD = value` in CREATE and ALTER ... SET. */
  keyword?: string;
  /** Read from this column of the kind's listing. */
  column?: string;
  /** Read from SHOW PARAMETERS, under its keyword. */
  parameter?: boolean;
  /** What a CREATE without it gives. */
  fresh?: T;
  /** Snowflake's own default is unsure, or UNSET does not restore it, so `fresh` is written out. */
  spellFresh?: "on-reset" | "always";
  /** Left out means unset, instead of not compared. */
  absentIsUnset?: boolean;
  /** The live value may be inherited or cascaded, so an edit is sent even if that already agrees. */
  pinned?: boolean;
  /**
   * What a new value takes; an ALTER if not given. `creation` matters only when the object is made,
   * `trigger` sets off an action, and `setting` steers the provider and is no part of the object.
   */
  change?: "rebuild" | "never" | "creation" | "trigger" | "setting";
  /** A statement after the CREATE sets it, so a killed run can leave the object without it. */
  setAfterCreate?: boolean;
  /** When Snowflake does not report it, for the reference. */
  unreadable?: string;
}

export type Spec = Record<string, unknown>;
export type Properties = Record<string, Property<unknown>>;

type Given<P> = {
  [K in keyof P]: P[K] extends { required: true } | { default: unknown } ? K : never;
}[keyof P];
type ValueOf<P> = P extends { schema: z.ZodType<infer T> } ? T : never;
export type SpecOf<P> = { [K in Given<P>]: ValueOf<P[K]> } & {
  [K in Exclude<keyof P, Given<P>>]?: ValueOf<P[K]>;
};

/** An object as Snowflake has it now. */
export interface Live<S = Spec> {
  /** Where it was found. */
  name: string;
  row: Row;
  /** Null is unset. A property that is missing here was not reported, or not asked for. */
  values: { [K in keyof S]?: S[K] | null };
  /** Values that come from the parent or the account. */
  inherited?: string[];
  /** What is wrong with it besides its properties, such as an interrupted change. */
  fault?: string;
  warnings?: string[];
  /** Snowflake does not say whether it exists: kept if deployed, made if not. */
  uncertain?: boolean;
}

export interface Change<S = Spec> {
  /** What was last deployed; undefined when adopting. */
  previous: S | undefined;
  desired: S;
  live: Live<S>;
  /** The name that the steps use: renames come first. */
  name: string;
  /** The name before the rename, if there is one. */
  renamedFrom?: string;
  changed: ReadonlySet<string>;
}

export type Wanted = (property: string) => boolean;
/** Wanted only when all is read, before a rebuild or for an import. */
export const EVERYTHING = "*";
type Steps = Step[] | Promise<Step[]>;

export interface Kind<S = Spec> {
  /** The class name in the SDK. */
  name: string;
  doc: string;
  /** As ALTER and DROP spell it. */
  objectType: string;
  namespace: Namespace;
  properties: Properties;
  /** The listings that `observe` always reads; the first has one row for each object. */
  listings: Listing[];
  /** For a link between objects, which has no name: the properties that identify it. */
  linkedBy?: string[];
  /** Several resources may declare parts of one link. This property tells them apart, and `drop` spares the others' parts. */
  sharedBy?: string;
  /** Making it again is harmless, so it is taken over without `adopt`. */
  adoptsSilently?: boolean;
  /** Holds rows that cannot be recomputed, so it defaults to Pulumi's `protect`. */
  holdsData?(spec: Partial<S>): boolean;
  validate?(spec: S): Problem[];
  /** Finds the object that `spec` names. Reads beyond the listings only for wanted properties. */
  observe(spec: S, world: World, wanted: Wanted): Promise<Live<S> | undefined>;
  /** The kind of another object that has this name. */
  occupant?(name: string, world: World): Promise<string | undefined>;
  create(spec: S, world: World): Steps;
  /** Differences that need no statement. */
  dismiss?(change: Change<S>, world: World): string[];
  /** Reasons besides a change to a property marked `rebuild`. */
  rebuildReasons?(change: Change<S>): string[];
  /** Gets every live value, and `whole`: the declared ones over those that were set by hand. */
  rebuild?(change: Change<S>, whole: S, world: World): Steps;
  /** Also does the rename, for an object that Snowflake cannot rename. */
  remake?(change: Change<S>, whole: S, world: World, successor: Change<S> | undefined): Steps;
  /** Replaces the plain ALTER ... RENAME TO. */
  rename?(change: Change<S>, world: World): Steps;
  alter(change: Change<S>, world: World): Steps;
  /** Replaces the plain DROP. */
  drop?(spec: S, live: Live<S>, world: World): Steps;
  /** Finishes a drop that was interrupted after the object was gone. */
  finishDrop?(spec: S, world: World): Steps;
  /** Declared resources that must be there first, besides those that its properties and its query name. */
  comesAfter?(spec: Partial<S>, program: Program): ObjectId[];
  /** Declared resources that must wait for it, though they do not name it. */
  comesBefore?(spec: Partial<S>, program: Program): readonly Declared[];
  /** Whether a clone of a database or schema lacks the object in this row, which may be from any listing of its namespace. */
  isLeftOutOfClone?(row: Row, listing: Listing, container: "database" | "schema"): boolean;
}

/** The kind with its spec type erased, as the lifecycle sees it. */
export function erased<S>(kind: Kind<S>): Kind {
  return kind as unknown as Kind;
}

type Shape = Pick<Kind, "properties" | "linkedBy" | "namespace">;

function parentProperty(kind: Shape): string | undefined {
  return ["schema", "database"].find((key) => kind.properties[key]?.required);
}

export function identityKeys(kind: Shape): string[] {
  const parent = parentProperty(kind);
  return kind.linkedBy ?? (parent ? [parent, "name"] : ["name"]);
}

export function fullName(kind: Shape, spec: object): string {
  const parts = identityKeys(kind)
    .map((key) => (spec as Spec)[key])
    .filter((part) => part !== undefined && part !== null);
  if (!kind.linkedBy) return parts.join(".");
  return parts
    .flat()
    .map((part) => (typeof part === "string" ? part : JSON.stringify(part)))
    .join(" / ");
}

export function idOf(kind: Shape, spec: object): ObjectId {
  return objectId(kind.namespace, fullName(kind, spec));
}

/** The same spec under another fully qualified name. */
export function named<S extends object>(kind: Shape, spec: S, name: string): S {
  const parent = parentProperty(kind);
  return { ...spec, name: quoteName(storedName(name)), ...(parent && { [parent]: parentName(name) }) };
}

/** The fully qualified name in a row of a listing. */
export function nameInRow(row: Row, nameColumn = "name"): string {
  const parts = [row.database_name, row.schema_name, row[nameColumn]].filter((part) => part);
  return parts.reduce<string>((parent, part) => childName(parent, quoteName(String(part))), "");
}

/** Rewrites a name whose parts stand in these columns, if the row has it. */
export function mapCells(row: Row, namespace: Namespace, columns: readonly string[], map: NameMap): Row {
  if (!columns.every((column) => row[column])) return row;
  const name = joinName(columns.map((column) => String(row[column])));
  const mapped = map(namespace, name);
  if (mapped === name) return row;
  const parts = splitName(mapped);
  return { ...row, ...Object.fromEntries(columns.map((column, index) => [column, parts[index]])) };
}

export function mapNames<S extends object>(kind: Shape, spec: S, map: NameMap): S {
  const entries = Object.entries(spec).map(([key, value]: [string, unknown]) => {
    const property = kind.properties[key];
    return [
      key,
      value !== undefined && value !== null && property?.mapNames ? property.mapNames(value, map) : value,
    ];
  });
  return Object.fromEntries(entries) as S;
}

/** The objects that a spec's properties refer to. */
export function references(kind: Shape, spec: Spec): ObjectId[] {
  const ids: ObjectId[] = [];
  mapNames(kind, spec, (namespace, name) => {
    ids.push(objectId(namespace, name));
    return name;
  });
  return ids;
}

export function renameStep(kind: Pick<Kind, "objectType" | "namespace">, from: string, to: string): Step {
  const { namespace } = kind;
  const isContainer = namespace === "database" || namespace === "schema";
  const contents = isContainer ? [contentsOf(from), contentsOf(to)] : [];
  return {
    sql: `ALTER ${kind.objectType} ${from} RENAME TO ${to}`,
    touches: [objectId(namespace, from), objectId(namespace, to), ...contents],
    achieves: "name",
    effects: [{ rename: { namespace, from, to } }],
  };
}

/** Wants the properties that one of these specs declares. */
export function declaredIn(...specs: (Spec | undefined)[]): Wanted {
  return (property) => specs.some((spec) => spec?.[property] !== undefined);
}
