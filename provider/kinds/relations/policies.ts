// Existing policies, set on a table, a view or their columns.
import { z } from "zod";
import { LIFECYCLE_POLICIES } from "../../model/listings";
import { type NameMap, objectId } from "../../model/ids";
import {
  type Change,
  type Live,
  mapCells,
  type Properties,
  type SpecOf,
  type Value,
  type Wanted,
} from "../../model/kind";
import type { Step } from "../../model/steps";
import type { Cell, Row, World } from "../../model/world";
import { joinName, quoteName, splitName, splitNameList } from "../../sql/identifiers";
import { clauses, inBrackets, literal } from "../../sql/literals";
import { existingWarehouse } from "../warehouses/compute";
import type { RelationType } from "./relation-types";
import { setValue } from "../../model/clauses";
import { cellText, identifier, identifiers, listOf, reference } from "../../model/values";

export interface PolicyUse {
  name: string;
  on?: string[];
}

export interface Mask {
  column: string;
  name: string;
  using?: string[];
}

const policyName = reference("policy", "relative", []).schema.describe("The policy's name.");

export function sameList(left: readonly string[] = [], right: readonly string[] = []): boolean {
  return left.join() === right.join();
}

export function policyUse(schema: z.ZodType<PolicyUse>, namespace = "policy"): Value<PolicyUse> {
  return {
    schema,
    relative: true,
    equal: (live, declared) =>
      live.name === declared.name && (!declared.on || sameList(live.on, declared.on)),
    mapNames: ({ name, on }, map) => ({
      name: map(namespace, name),
      ...(on && { on: identifiers.mapNames?.(on, map) }),
    }),
  };
}

function sameMask(live: Mask | undefined, declared: Mask): boolean {
  return live?.name === declared.name && sameList(live.using, declared.using);
}

const masks: Value<Mask[]> = {
  schema: listOf(
    z.strictObject({
      column: identifier.schema.describe("The column to mask."),
      name: policyName,
      using: identifiers.schema.optional().describe("The other columns that a conditional policy takes."),
    }),
  ),
  relative: true,
  // A mask that someone else put on another column is not ours to remove.
  equal: (live, declared) =>
    declared.every((mask) =>
      sameMask(
        live.find(({ column }) => column === mask.column),
        mask,
      ),
    ),
  mapNames: (list, map) =>
    list.map((mask) => ({ ...mask, column: map("identifier", mask.column), name: map("policy", mask.name) })),
};

export const viewPolicyProperties = {
  maskingPolicies: {
    ...masks,
    doc: "Existing masking policies, by column. Masks on other columns are left alone.",
    fresh: [],
    pinned: true,
  },
  rowAccessPolicy: {
    ...policyUse(
      z.strictObject({ name: policyName, on: identifiers.schema.describe("The columns that it takes.") }),
    ),
    doc: "An existing row access policy.",
  },
  aggregationPolicy: {
    ...policyUse(
      z.strictObject({ name: policyName, on: identifiers.schema.optional().describe("The entity key.") }),
    ),
    doc: "An existing aggregation policy.",
    pinned: true,
  },
} satisfies Properties;

export const joinPolicy = {
  ...policyUse(z.strictObject({ name: policyName })),
  doc: "An existing join policy.",
};

export type Governed = SpecOf<typeof viewPolicyProperties> & {
  joinPolicy?: PolicyUse;
  storageLifecyclePolicy?: PolicyUse;
  warehouse?: string;
};

/** Each table-level policy, by its POLICY_KIND: its property, its SQL, and the word before its columns. */
export const TABLE_POLICIES = {
  ROW_ACCESS_POLICY: { key: "rowAccessPolicy", words: "ROW ACCESS POLICY", columns: "ON" },
  AGGREGATION_POLICY: { key: "aggregationPolicy", words: "AGGREGATION POLICY", columns: "ENTITY KEY" },
  JOIN_POLICY: { key: "joinPolicy", words: "JOIN POLICY", columns: "ALLOWED JOIN KEYS" },
  STORAGE_LIFECYCLE_POLICY: {
    key: "storageLifecyclePolicy",
    words: "STORAGE LIFECYCLE POLICY",
    columns: "ON",
  },
} as const;

type TablePolicy = (typeof TABLE_POLICIES)[keyof typeof TABLE_POLICIES];

export function policyClause({ words, columns }: TablePolicy, { name, on }: PolicyUse): string {
  return clauses(words, name, on && `${columns} ${inBrackets(on)}`);
}

export function maskClause({ column, name, using }: Mask): string {
  return clauses(`MASKING POLICY ${name}`, using && `USING ${inBrackets([column, ...using])}`);
}

export function nameOfParts(...cells: (Cell | undefined)[]): string {
  return joinName(cells.map(String));
}

/** The function is in the database of the object that it is about. */
export function informationSchemaCall(name: string, call: (quotedName: string) => string): string {
  const database = quoteName(splitName(name)[0] as string);
  return `SELECT * FROM TABLE(${database}.INFORMATION_SCHEMA.${call(literal(name))})`;
}

function mapGovernanceNames(row: Row, map: NameMap): Row {
  const namespace = row.POLICY_KIND === "STORAGE_LIFECYCLE_POLICY" ? LIFECYCLE_POLICIES.namespace : "policy";
  const mapped = mapCells(row, namespace, ["POLICY_DB", "POLICY_SCHEMA", "POLICY_NAME"], map);
  return mapCells(mapped, "tag", ["TAG_DATABASE", "TAG_SCHEMA", "TAG_NAME"], map);
}

/** The rows of an Information Schema function about one relation. The only reads that need a warehouse. */
export async function governanceRows(
  call: (name: string) => string,
  live: Live<Governed>,
  own: string | undefined,
  world: World,
): Promise<Row[]> {
  const warehouse = await existingWarehouse(
    world,
    [own, live.values.warehouse],
    `Reading the policies of ${live.name}`,
  );
  return world.account.ask(objectId("relation", live.name), (name) => informationSchemaCall(name, call), {
    warehouse,
    mapNames: mapGovernanceNames,
  });
}

/** Policies that come with a tag are left out: they come back with the tag. */
export async function policyRows(
  type: RelationType,
  live: Live<Governed>,
  own: string | undefined,
  world: World,
): Promise<Row[]> {
  const call = (name: string): string =>
    `POLICY_REFERENCES(REF_ENTITY_NAME => ${name}, REF_ENTITY_DOMAIN => '${type.domain}')`;
  return (await governanceRows(call, live, own, world)).filter((row) => cellText(row.TAG_NAME) === null);
}

function argumentColumns(row: Row): string[] | undefined {
  const columns = splitNameList(cellText(row.REF_ARG_COLUMN_NAMES) ?? "");
  return columns.length > 0 ? columns : undefined;
}

export function policyInRow(row: Row): string {
  return nameOfParts(row.POLICY_DB, row.POLICY_SCHEMA, row.POLICY_NAME);
}

export async function readPolicies(
  type: RelationType,
  live: Live<Governed>,
  spec: Governed,
  world: World,
  wanted: Wanted,
): Promise<void> {
  if (!wanted("maskingPolicies") && !Object.values(TABLE_POLICIES).some(({ key }) => wanted(key))) return;
  const rows = await policyRows(type, live, spec.warehouse, world);
  for (const [policyKind, { key }] of Object.entries(TABLE_POLICIES)) {
    const row = rows.find((candidate) => candidate.POLICY_KIND === policyKind);
    const on = row && argumentColumns(row);
    setValue(live, key, row ? { name: policyInRow(row), ...(on && { on }) } : null);
  }
  live.values.maskingPolicies = rows
    .filter((row) => row.POLICY_KIND === "MASKING_POLICY")
    .map((row) => {
      const column = quoteName(String(row.REF_COLUMN_NAME));
      const using = argumentColumns(row)?.filter((other) => other !== column);
      return { column, name: policyInRow(row), ...(using?.length ? { using } : {}) };
    });
}

/** The live masks, less those that the program took out, under the declared ones. */
export function masksAfter({ previous, desired, live }: Change<Governed>): Mask[] {
  const managed = [...(previous?.maskingPolicies ?? []), ...(desired.maskingPolicies ?? [])].map(
    ({ column }) => column,
  );
  const byHand = (live.values.maskingPolicies ?? []).filter(({ column }) => !managed.includes(column));
  return [...byHand, ...(desired.maskingPolicies ?? [])];
}

function alterTablePolicy(
  policy: TablePolicy,
  before: PolicyUse | undefined,
  after: PolicyUse | undefined,
): string[] {
  const clause = after && policyClause(policy, after);
  if (policy.key === "rowAccessPolicy") {
    return [
      [before && `DROP ${policy.words} ${before.name}`, clause && `ADD ${clause}`].filter(Boolean).join(", "),
    ];
  }
  if (policy.key === "storageLifecyclePolicy")
    return [...(before ? [`DROP ${policy.words}`] : []), ...(clause ? [`ADD ${clause}`] : [])];
  return [clause ? clauses(`SET ${clause}`, before && "FORCE") : `UNSET ${policy.words}`];
}

/** A policy is switched in one statement wherever Snowflake can, so that no row is exposed in between. */
export function alterPolicies(type: RelationType, change: Change<Governed>): Step[] {
  const { name, desired, live, changed } = change;
  const before = live.values.maskingPolicies ?? [];
  const after = changed.has("maskingPolicies") ? masksAfter(change) : before;
  const maskOn = (list: Mask[], column: string): Mask | undefined =>
    list.find((mask) => mask.column === column);
  const statements = [
    ...after
      .filter((mask) => !sameMask(maskOn(before, mask.column), mask))
      .map((mask) =>
        clauses(
          `MODIFY COLUMN ${mask.column} SET ${maskClause(mask)}`,
          maskOn(before, mask.column) && "FORCE",
        ),
      ),
    ...before
      .filter(({ column }) => !maskOn(after, column))
      .map(({ column }) => `MODIFY COLUMN ${column} UNSET MASKING POLICY`),
    ...Object.values(TABLE_POLICIES)
      .filter(({ key }) => changed.has(key))
      .flatMap((policy) =>
        alterTablePolicy(policy, live.values[policy.key] ?? undefined, desired[policy.key]),
      ),
  ];
  return statements.map((statement) => ({ sql: `ALTER ${type.governedAs} ${name} ${statement}` }));
}
