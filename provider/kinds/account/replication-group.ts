import { ACCOUNT, objectId } from "../../model/ids";
import {
  type Change,
  type Kind,
  type Live,
  mapCells,
  type Properties,
  type SpecOf,
  type Value,
} from "../../model/kind";
import { conflictIf, Refusal } from "../../model/problems";
import { hazard, type Step } from "../../model/steps";
import type { Listing, Row, World } from "../../model/world";
import { joinName, quoteName, splitName, splitNameList } from "../../sql/identifiers";
import { clauses, literal } from "../../sql/literals";
import { parseSchedule } from "../../sql/schedules";
import { excerpt, TextError } from "../../sql/text-error";
import { adopt, allowDataLoss, comment, name } from "../../model/properties";
import { alterSettings, createClauses, liveFromRow, setValue } from "../../model/clauses";
import { schedule } from "../../model/sql-values";
import {
  cellText,
  choice,
  flag,
  isYes,
  listOf,
  parsedText,
  reference,
  referenceSet,
  sameSet,
} from "../../model/values";

const GROUPS: Listing = { objects: "REPLICATION GROUPS", namespace: "replication-group" };

const ACCOUNT_OBJECTS = [
  "ACCOUNT PARAMETERS",
  "INTEGRATIONS",
  "NETWORK POLICIES",
  "RESOURCE MONITORS",
  "ROLES",
  "USERS",
  "WAREHOUSES",
];
const INTEGRATION_TYPES = ["API", "EXTERNAL ACCESS", "NOTIFICATION", "SECURITY", "STORAGE"];

function choices(item: Value<string>, least: number): Value<string[]> {
  return {
    schema: listOf(item.schema, least),
    read: (cell) =>
      cellText(cell)
        ?.split(",")
        .map((text) => item.read?.(text.trim()) ?? text) ?? null,
    equal: sameSet,
  };
}

const accountName = parsedText((text) => {
  // The form in an account's URL and in the connection's settings.
  const parts = splitName(
    text.replace(/^\s*(\w+)-([\w-]+)\s*$/, (_, org, account) => `${org}.${account.replaceAll("-", "_")}`),
  );
  if (parts.length === 2) return joinName(parts);
  throw new TextError(`${excerpt(text)} is not of the form ORGANIZATION.ACCOUNT.`);
});

const properties = {
  name,
  objectTypes: {
    ...choices(choice(["DATABASES", ...ACCOUNT_OBJECTS]), 1),
    doc: "What is replicated. All but `DATABASES` cover the whole account, and need Business Critical Edition.",
    default: ["DATABASES"],
    column: "object_types",
  },
  allowedDatabases: {
    ...referenceSet(reference("database", 1, ["Database"])),
    doc: "The databases to replicate.",
    fresh: [] as string[],
  },
  allowedIntegrationTypes: {
    ...choices(
      choice(
        INTEGRATION_TYPES.map((type) => `${type} INTEGRATIONS`),
        Object.fromEntries(INTEGRATION_TYPES.map((type) => [type.replace(" ", ""), `${type} INTEGRATIONS`])),
      ),
      1,
    ),
    doc: "The types of integration to replicate.",
    column: "allowed_integration_types",
  },
  allowedAccounts: {
    schema: listOf(accountName, 1),
    equal: sameSet,
    doc: "The accounts that may hold a secondary, each as `ORGANIZATION.ACCOUNT`.",
    required: true,
  },
  ignoreEditionCheck: {
    ...flag,
    doc: "Allow accounts of a lower edition when they are added.",
    change: "setting",
  },
  replicationSchedule: {
    ...schedule,
    schema: parsedText((text) => {
      const parsed = parseSchedule(text);
      if (!parsed.endsWith(" SECONDS")) return parsed;
      throw new TextError(`${excerpt(text)} is not a whole number of minutes. Use such as "10 minutes".`);
    }),
    render: (value: string) => literal(value.replace(/ MINUTES$/, " MINUTE")),
    doc: 'How often secondaries refresh: `"10 minutes"` or `"USING CRON 0 * * * * UTC"`. Only on demand if left out.',
    keyword: "REPLICATION_SCHEDULE",
    column: "replication_schedule",
  },
  comment: { ...comment, setAfterCreate: true },
  adopt,
  allowDataLoss,
} satisfies Properties;

export type ReplicationGroupSpec = SpecOf<typeof properties>;

function listClause(keyword: string, items: readonly string[] = []): string | false {
  return items.length > 0 && `${keyword} = ${[...new Set(items)].join(", ")}`;
}

function without(
  items: readonly string[] | null | undefined,
  others: readonly string[] | null | undefined,
): string[] {
  return [...new Set(items)].filter((item) => !others?.includes(item));
}

function accountOf(row: Row): string {
  return joinName([String(row.organization_name), String(row.account_name)]);
}

/** The listing also has the groups of other accounts that replicate to this one. */
async function ownPrimary(group: string, world: World): Promise<Row | undefined> {
  const primaries = (await world.account.findAll(GROUPS, group)).filter((row) => isYes(row.is_primary));
  if (primaries.length < 2) return primaries[0];
  const [own = {}] = await world.account.ask(ACCOUNT, () => "SELECT CURRENT_ACCOUNT()");
  return primaries.find((row) => Object.values(own).includes(row.account_locator));
}

async function secondariesOf({ row }: Live<ReplicationGroupSpec>, world: World): Promise<string[]> {
  const rows = await world.account.list(GROUPS, "");
  return rows.filter((other) => !isYes(other.is_primary) && other.primary === row.primary).map(accountOf);
}

/** A refresh makes a secondary account match the group, by dropping what does not belong. */
function changeMembers(
  { name: group, desired, live: { values }, changed }: Change<ReplicationGroupSpec>,
  secondaries: string[],
): Step[] {
  const step = (action: string, loss?: string | false): Step => ({
    sql: `ALTER REPLICATION GROUP ${group} ${action}`,
    hazards: loss && secondaries.length > 0 ? [hazard("loses-data", loss)] : [],
  });
  const drops = (what: readonly string[]): string | false =>
    what.length > 0 && `The next refresh can drop ${what.join(", ")} in ${secondaries.join(", ")}.`;
  const difference = (key: "allowedDatabases" | "allowedAccounts"): [string[], string[]] =>
    changed.has(key) ? [without(desired[key], values[key]), without(values[key], desired[key])] : [[], []];
  const steps: Step[] = [];

  if (changed.has("objectTypes") || changed.has("allowedIntegrationTypes")) {
    const before = [...(values.objectTypes ?? []), ...(values.allowedIntegrationTypes ?? [])];
    const after = [...desired.objectTypes, ...(desired.allowedIntegrationTypes ?? [])];
    const added = without(after, [...before, "DATABASES"]).map((type) => `the locally made ${type}`);
    const set = clauses(
      listClause("OBJECT_TYPES", desired.objectTypes),
      listClause("ALLOWED_INTEGRATION_TYPES", desired.allowedIntegrationTypes),
    );
    steps.push(
      step(
        `SET ${set}`,
        drops([...without(before, after).map((type) => `the replicated ${type}`), ...added]),
      ),
    );
  }
  const [newDatabases, oldDatabases] = difference("allowedDatabases");
  if (newDatabases.length > 0) steps.push(step(`ADD ${newDatabases.join(", ")} TO ALLOWED_DATABASES`));
  // Taking DATABASES out of the types has emptied the list.
  if (oldDatabases.length > 0 && desired.objectTypes.includes("DATABASES"))
    steps.push(step(`REMOVE ${oldDatabases.join(", ")} FROM ALLOWED_DATABASES`, drops(oldDatabases)));

  const [newAccounts, oldAccounts] = difference("allowedAccounts");
  if (newAccounts.length > 0)
    steps.push(step(clauses(`ADD ${newAccounts.join(", ")} TO ALLOWED_ACCOUNTS`, editionCheck(desired))));
  const cutOff = oldAccounts.filter((account) => secondaries.includes(account));
  const loss = cutOff.length > 0 && `The secondary in ${cutOff.join(", ")} gets no more refreshes.`;
  if (oldAccounts.length > 0)
    steps.push(step(`REMOVE ${oldAccounts.join(", ")} FROM ALLOWED_ACCOUNTS`, loss));
  return steps;
}

function editionCheck({ ignoreEditionCheck }: ReplicationGroupSpec): string | undefined {
  return ignoreEditionCheck ? "IGNORE EDITION CHECK" : undefined;
}

export const replicationGroup: Kind<ReplicationGroupSpec> = {
  name: "ReplicationGroup",
  doc: "The primary side of a replication group. Each target account makes its own secondary.",
  objectType: "REPLICATION GROUP",
  namespace: "replication-group",
  properties,
  listings: [GROUPS],

  validate({ objectTypes, allowedDatabases = [], allowedIntegrationTypes = [] }) {
    const pairs = [
      ["DATABASES", "allowedDatabases", allowedDatabases],
      ["INTEGRATIONS", "allowedIntegrationTypes", allowedIntegrationTypes],
    ] as const;
    return [
      ...pairs.flatMap(([type, property, list]) =>
        conflictIf(
          objectTypes.includes(type) !== list.length > 0,
          property,
          `It goes together with ${type} in objectTypes. Give both or neither.`,
        ),
      ),
      ...conflictIf(
        allowedIntegrationTypes.includes("SECURITY INTEGRATIONS") && !objectTypes.includes("ROLES"),
        "objectTypes",
        "Security integrations are replicated only with ROLES. Add it.",
      ),
    ];
  },

  async observe(spec, world, wanted) {
    const row = await ownPrimary(spec.name, world);
    if (row?.type !== "REPLICATION") return undefined;
    const live = liveFromRow<ReplicationGroupSpec>(properties, spec.name, row);
    if (row.allowed_accounts !== undefined) {
      // The list has the primary's own account too, and may have the group's name after each.
      const accounts = splitNameList(String(row.allowed_accounts ?? "")).map((each) =>
        joinName(splitName(each).slice(0, 2)),
      );
      setValue(live, "allowedAccounts", without(accounts, without([accountOf(row)], spec.allowedAccounts)));
    }
    if (wanted("allowedDatabases")) {
      const rows = await world.account.ask(
        objectId(GROUPS.namespace, spec.name),
        (it) => `SHOW DATABASES IN REPLICATION GROUP ${it}`,
        {
          alsoAbout: spec.allowedDatabases?.map((database) => objectId("database", database)),
          mapNames: (row, map) => mapCells(row, "database", ["name"], map),
        },
      );
      setValue(
        live,
        "allowedDatabases",
        rows.map((database) => quoteName(String(database.name))),
      );
    }
    return live;
  },

  async occupant(taken, world) {
    return (await ownPrimary(taken, world))?.type === "FAILOVER" ? "failover group" : undefined;
  },

  create: (spec) => [
    {
      sql: clauses(
        `CREATE REPLICATION GROUP ${spec.name}`,
        listClause("OBJECT_TYPES", spec.objectTypes),
        listClause("ALLOWED_DATABASES", spec.allowedDatabases),
        listClause("ALLOWED_INTEGRATION_TYPES", spec.allowedIntegrationTypes),
        listClause("ALLOWED_ACCOUNTS", spec.allowedAccounts),
        editionCheck(spec),
        createClauses(properties, spec, ["replicationSchedule"]),
      ),
    },
    // CREATE takes no comment.
    ...alterSettings(`ALTER REPLICATION GROUP ${spec.name}`, properties, {
      desired: spec,
      changed: new Set(spec.comment ? ["comment"] : []),
    }),
  ],

  alter: async (change, world) => [
    ...changeMembers(change, await secondariesOf(change.live, world)),
    // Each has a form of ALTER to itself.
    ...[...change.changed].flatMap((key) =>
      alterSettings(`ALTER REPLICATION GROUP ${change.name}`, properties, {
        ...change,
        changed: new Set([key]),
      }),
    ),
  ],

  async drop(_spec, live, world) {
    const secondaries = await secondariesOf(live, world);
    if (secondaries.length === 0) return [{ sql: `DROP REPLICATION GROUP IF EXISTS ${live.name}` }];
    const message = `${live.name} cannot be dropped while it has a secondary in ${secondaries.join(", ")}. Drop the secondary there first, or keep the group with Pulumi's retainOnDelete.`;
    throw new Refusal({ code: "cannot-change", message });
  },
};
