import { objectId } from "../../model/ids";
import type { Change, Kind, Properties, SpecOf, Value } from "../../model/kind";
import { conflictIf } from "../../model/problems";
import { hazard, type Step } from "../../model/steps";
import type { Listing } from "../../model/world";
import { clauses, inBrackets, literal } from "../../sql/literals";
import { excerpt, TextError } from "../../sql/text-error";
import { handOverGrants } from "../access/regrant";
import { adopt, comment, name } from "../../model/properties";
import { alterSettings, createClauses, except, liveFromRow, setValue } from "../../model/clauses";
import { cellText, flag, listOf, parsedText, plainText, sameSet } from "../../model/values";

const MOST_RECIPIENTS = 50;
const LONGEST_SUBJECT = 256;

const INTEGRATIONS: Listing = { objects: "INTEGRATIONS", namespace: "integration" };

function lowerCased(addresses: readonly string[]): string[] {
  return addresses.map((address) => address.toLowerCase());
}

const address = parsedText((text) => {
  if (/^[^\s@,;<>]+@[^\s@,;<>]+$/.test(text.trim())) return text.trim();
  throw new TextError(`${excerpt(text)} is not one email address. Give a list, such as ["ops@example.com"].`);
});

const recipients: Value<string[]> = {
  schema: listOf(address, 1),
  render: (addresses) => inBrackets([...new Set(addresses)].map(literal)),
  read: (cell) => cellText(cell)?.match(/[^\s,"[\]]+/g) ?? null,
  equal: (live, declared) => sameSet(lowerCased(live), lowerCased(declared)),
};

const properties = {
  name,
  enabled: { ...flag, doc: "Whether it sends mail.", default: true, keyword: "ENABLED", column: "enabled" },
  allowedRecipients: {
    ...recipients,
    doc: "The only addresses that it may write to, at most 50. Each must be the verified address of a user. Any such address if left out.",
    keyword: "ALLOWED_RECIPIENTS",
  },
  defaultRecipients: {
    ...recipients,
    doc: "Who gets a notification that names nobody.",
    keyword: "DEFAULT_RECIPIENTS",
  },
  defaultSubject: {
    ...plainText,
    schema: parsedText((text) => {
      if (text !== "" && Array.from(text).length <= LONGEST_SUBJECT) return text;
      throw new TextError(`A subject has 1 to ${LONGEST_SUBJECT} characters.`);
    }),
    doc: "The subject of a notification that has none.",
    keyword: "DEFAULT_SUBJECT",
    fresh: "Snowflake Email Notification",
  },
  comment,
  adopt,
} satisfies Properties;

export type NotificationIntegrationSpec = SpecOf<typeof properties>;

const DESCRIBED = ["allowedRecipients", "defaultRecipients", "defaultSubject"] as const;

function create(spec: NotificationIntegrationSpec): Step[] {
  const sql = clauses(
    "CREATE NOTIFICATION INTEGRATION",
    spec.name,
    "TYPE = EMAIL",
    createClauses(properties, spec),
  );
  return [{ sql }];
}

/** UNSET takes one property at a time here. */
function alter({ name: own, desired, changed }: Change<NotificationIntegrationSpec>): Step[] {
  const unset = [...changed].filter((key) => desired[key as keyof typeof desired] === undefined);
  return [...unset.map((key) => new Set([key])), except(changed, ...unset)].flatMap((keys) =>
    alterSettings(`ALTER NOTIFICATION INTEGRATION ${own}`, properties, { desired, changed: keys }),
  );
}

export const notificationIntegration: Kind<NotificationIntegrationSpec> = {
  name: "NotificationIntegration",
  doc: "Lets alerts and tasks send email to users of the account.",
  objectType: "INTEGRATION",
  namespace: "integration",
  properties,
  listings: [INTEGRATIONS],

  validate({ allowedRecipients, defaultRecipients = [] }) {
    const allowed = allowedRecipients && new Set(lowerCased(allowedRecipients));
    const barred = lowerCased(defaultRecipients).filter((each) => allowed?.has(each) === false);
    return [
      ...conflictIf(
        allowed && allowed.size > MOST_RECIPIENTS,
        "allowedRecipients",
        `Snowflake takes at most ${MOST_RECIPIENTS}. Use a second integration, or leave it out to allow every user.`,
      ),
      ...conflictIf(
        barred.length > 0,
        "defaultRecipients",
        "It has an address that allowedRecipients lacks, so nobody would get the mail. Add it there.",
      ),
    ];
  },

  async observe(spec, world, wanted) {
    const row = await world.account.find(INTEGRATIONS, spec.name);
    if (row?.type !== "EMAIL") return undefined;
    const live = liveFromRow<NotificationIntegrationSpec>(properties, spec.name, row);
    if (!DESCRIBED.some((key) => wanted(key))) return live;
    const rows = await world.account.ask(
      objectId("integration", spec.name),
      (it) => `DESCRIBE NOTIFICATION INTEGRATION ${it}`,
    );
    for (const key of DESCRIBED) {
      const found = rows.find(({ property }) => property === properties[key].keyword);
      if (found) setValue(live, key, properties[key].read?.(found.property_value ?? null));
    }
    return live;
  },

  async occupant(taken, world) {
    const row = await world.account.find(INTEGRATIONS, taken);
    return row && `${String(row.type)} integration`;
  },

  create,
  alter,

  async remake(change, whole, world, successor) {
    const old = change.live.name;
    const message = `Whatever still sends through ${old} fails until it names ${change.name}.`;
    return [
      ...(successor ? alter(successor) : create(whole)).map((step): Step => ({
        ...step,
        achieves: "successor",
      })),
      ...(await handOverGrants(notificationIntegration, change, world)),
      {
        sql: `DROP INTEGRATION IF EXISTS ${old}`,
        hazards: [hazard("downtime", message)],
        touches: [objectId("integration", old)],
        achieves: "definition",
      },
    ];
  },
};
