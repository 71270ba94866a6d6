import { z } from "zod";
import { everyObject, objectId } from "../../model/ids";
import {
  type Change,
  fullName,
  type Kind,
  type Properties,
  renameStep,
  type SpecOf,
  type Value,
} from "../../model/kind";
import { conflictIf, Refusal } from "../../model/problems";
import { cellsEffect, type Hazard, hazard, type Step, withEffects } from "../../model/steps";
import type { World } from "../../model/world";
import { parseDataType, typeFamily } from "../../sql/data-types";
import { canonicalName } from "../../sql/identifiers";
import { clauses, inBrackets } from "../../sql/literals";
import { splitAtCommas, textOf, tokenize, unwrap } from "../../sql/tokens";
import { existingWarehouse } from "../warehouses/compute";
import { heldGrants, regrant } from "../access/regrant";
import { describePolicy, LIFECYCLE_POLICY, shorterArchive } from "./lifecycle-use";
import { LIFECYCLE_POLICIES } from "../../model/listings";
import { type HeldGrant, splitNote, withNote } from "../../model/notes";
import { informationSchemaCall, nameOfParts } from "./policies";
import { adopt, allowDataLoss, comment, inSchema } from "../../model/properties";
import { tolerant } from "./rebuild";
import { alterSettings, createClauses, liveFromRow, setComment } from "../../model/clauses";
import { expression } from "../../model/sql-values";
import {
  choice,
  identifier,
  integer,
  listOf,
  parsedText,
  readWith,
  standardWarehouse,
} from "../../model/values";

const OBJECT_TYPE = "STORAGE LIFECYCLE POLICY";
const LEAST_DAYS = { COOL: 90, COLD: 180 };
const MOST_DAYS = 2_147_483_647;

/** Snowflake reports the types of a signature without their sizes. */
const signature: Value<{ name: string; type: string }[]> = {
  schema: listOf(
    z.strictObject({
      name: identifier.schema.describe("The name that the body uses."),
      type: parsedText(parseDataType).describe("The type of the column that is passed for it."),
    }),
    1,
  ),
  read: readWith((text) =>
    splitAtCommas(unwrap(tokenize(text))).map(([name, ...type]) => ({
      name: canonicalName(name?.text ?? ""),
      type: parseDataType(textOf(text, type)),
    })),
  ),
  equal: (live, declared) =>
    live.length === declared.length &&
    live.every(
      ({ name, type }, index) =>
        name === declared[index]?.name && typeFamily(type) === typeFamily(declared[index].type),
    ),
  mapNames: (list, map) => list.map((argument) => ({ ...argument, name: map("identifier", argument.name) })),
};

const properties = {
  ...inSchema,
  signature: {
    ...signature,
    doc: "Its arguments. They can change only while no table uses the policy.",
    required: true,
    column: "signature",
    change: "rebuild",
  },
  body: {
    ...expression,
    doc: "True for the rows to archive or delete. Without `archiveForDays`, a new one needs `allowDataLoss`.",
    required: true,
    column: "body",
  },
  archiveTier: {
    ...choice(["COOL", "COLD"]),
    doc: "Where rows are archived. Azure has no COLD. Once set, it can change only while no table uses the policy.",
    keyword: "ARCHIVE_TIER",
    column: "archive_tier",
  },
  archiveForDays: {
    ...integer(LEAST_DAYS.COOL, MOST_DAYS),
    doc: "How long rows stay in the archive before they are deleted for good. Left out, they are deleted at once. Lowering or removing it needs `allowDataLoss`.",
    keyword: "ARCHIVE_FOR_DAYS",
    column: "archive_for_days",
    absentIsUnset: true,
  },
  comment,
  warehouse: {
    ...standardWarehouse,
    doc: "A standard warehouse for finding the tables that use it, before a rebuild.",
    change: "setting",
  },
  adopt,
  allowDataLoss,
} satisfies Properties;

export type StorageLifecyclePolicySpec = SpecOf<typeof properties>;
type PolicyChange = Change<StorageLifecyclePolicySpec>;

function definition(spec: StorageLifecyclePolicySpec): string {
  const parameters = inBrackets(spec.signature.map(({ name, type }) => `${name} ${type}`));
  return clauses(
    `${OBJECT_TYPE} ${fullName(storageLifecyclePolicy, spec)} AS ${parameters} RETURNS BOOLEAN -> ${spec.body}`,
    createClauses(properties, spec),
  );
}

async function refuseWhileAttached({ live, desired }: PolicyChange, world: World): Promise<void> {
  const warehouse = await existingWarehouse(world, [desired.warehouse], `Finding the tables of ${live.name}`);
  const [row] = await world.account.ask(
    objectId(LIFECYCLE_POLICY, live.name),
    (name) => informationSchemaCall(name, (quoted) => `POLICY_REFERENCES(POLICY_NAME => ${quoted})`),
    { warehouse },
  );
  if (!row) return;
  const table = nameOfParts(row.REF_DATABASE_NAME, row.REF_SCHEMA_NAME, row.REF_ENTITY_NAME);
  const message =
    `${table} uses ${live.name}, so its signature and tier cannot change. ` +
    "Restore them, or declare a second policy and set that one on the tables.";
  throw new Refusal({ code: "cannot-change", message });
}

function restoreGrants({ name }: PolicyChange, grants: readonly HeldGrant[]): Step[] {
  return regrant(`${OBJECT_TYPE} ${name}`, grants);
}

/** Snowflake hides the tables of other roles that use a policy, so it always counts as attached. */
function bodyHazards({ name, desired }: PolicyChange): Hazard[] {
  const message = `With its new body, ${name} may delete more rows of the tables that use it.`;
  return desired.archiveForDays === undefined ? [hazard("loses-data", message)] : [];
}

/** The tables that take the policy are planned by what it will do with their rows. */
function leavingArchive(spec: StorageLifecyclePolicySpec, steps: Step[]): Step[] {
  const name = fullName(storageLifecyclePolicy, spec);
  const cells = { archive_tier: spec.archiveTier ?? null, archive_for_days: spec.archiveForDays ?? null };
  return withEffects(steps, cellsEffect(LIFECYCLE_POLICIES, name, cells));
}

export const storageLifecyclePolicy: Kind<StorageLifecyclePolicySpec> = {
  name: "StorageLifecyclePolicy",
  doc: "A rule for which rows Snowflake archives or deletes each day. Tables name it in `storageLifecyclePolicy`.",
  objectType: OBJECT_TYPE,
  namespace: LIFECYCLE_POLICY,
  properties,
  listings: [LIFECYCLE_POLICIES],

  validate: ({ archiveTier: tier, archiveForDays: days, signature: parameters }) => [
    ...conflictIf(days && !tier, "archiveTier", "Archiving needs a tier. Set it to COOL or COLD."),
    ...conflictIf(
      days && tier === "COLD" && days < LEAST_DAYS.COLD,
      "archiveForDays",
      `The COLD tier keeps rows for at least ${LEAST_DAYS.COLD} days. Raise it, or use COOL.`,
    ),
    ...conflictIf(
      new Set(parameters.map(({ name }) => name)).size < parameters.length,
      "signature",
      "Two arguments have the same name. Give each its own.",
    ),
  ],

  async observe(spec, world, wanted) {
    const name = fullName(storageLifecyclePolicy, spec);
    const row = await world.account.find(LIFECYCLE_POLICIES, name);
    if (!row) return undefined;
    return liveFromRow(properties, name, {
      ...(wanted("body") && (await describePolicy(name, world))),
      ...row,
    });
  },

  create: (spec) => leavingArchive(spec, [{ sql: `CREATE ${definition(spec)}` }]),

  rename({ renamedFrom = "", name }) {
    const step = renameStep(storageLifecyclePolicy, renamedFrom, name);
    return [{ ...step, touches: [...(step.touches ?? []), everyObject("relation")] }];
  },

  rebuildReasons: ({ changed, live }) =>
    changed.has("archiveTier") && live.values.archiveTier ? ["its archive tier cannot change once set"] : [],

  async rebuild(change, whole, world) {
    const { live, name } = change;
    await refuseWhileAttached(change, world);
    const grants = [
      ...(splitNote(live.row.comment).note?.grants ?? []),
      ...(await heldGrants(OBJECT_TYPE, objectId(LIFECYCLE_POLICY, live.name), world)),
    ];
    const noted = grants.length > 0 ? { ...whole, comment: withNote(whole.comment, { grants }) } : whole;
    return leavingArchive(whole, [
      { sql: `CREATE OR REPLACE ${definition(noted)}`, achieves: "definition" },
      ...restoreGrants(change, grants),
      ...(grants.length > 0 ? setComment(`ALTER ${OBJECT_TYPE} ${name}`, properties, whole.comment) : []),
    ]);
  },

  alter(change) {
    const { name, desired, live, changed } = change;
    const alter = `ALTER ${OBJECT_TYPE} ${name}`;
    const { comment: text, note } = splitNote(live.row.comment);
    const sooner = shorterArchive(name, live.values.archiveForDays, desired.archiveForDays);
    const setting = (key: string, hazards?: Hazard[]): Step[] =>
      changed.has(key) ? alterSettings(alter, properties, { desired, changed: new Set([key]) }, hazards) : [];
    const days = setting("archiveForDays", sooner);
    const body = changed.has("body")
      ? [{ sql: `${alter} SET BODY -> ${desired.body}`, hazards: bodyHazards(change) }]
      : [];
    return leavingArchive({ archiveTier: live.values.archiveTier ?? undefined, ...desired }, [
      ...(note ? tolerant(restoreGrants(change, note.grants ?? [])) : []),
      ...(note ? setComment(alter, properties, text) : []),
      ...setting("archiveTier"),
      // The policy may run between two statements, so the one that keeps more rows goes first.
      ...(sooner.length > 0 ? [...body, ...days] : [...days, ...body]),
      ...setting("comment"),
    ]);
  },
};
