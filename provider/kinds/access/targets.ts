// What a grant is on. Its normal form is the text after ON: `TABLE A.B.C`, `ACCOUNT`, `FUTURE VIEWS IN SCHEMA A.B`.
import { z } from "zod";
import { type Namespace, type ObjectId, objectId } from "../../model/ids";
import type { Value } from "../../model/kind";
import { joinName, splitName } from "../../sql/identifiers";
import { clauses } from "../../sql/literals";
import { excerpt, TextError } from "../../sql/text-error";
import { catchingTextErrors } from "../../model/values";
import { plural, type Securable, securableNamed, SECURABLES } from "./securables";

export interface Target {
  securable: Securable;
  /** Of the object or, for future objects, of the schema or database. Empty for the account. */
  name: string;
  future?: "DATABASE" | "SCHEMA";
}

const NAME_FORMS = ["no name", "NAME", "DATABASE.SCHEMA", "DATABASE.SCHEMA.NAME"];
const LONGEST_TYPE_IN_WORDS = 3;
const FORMS =
  'Give a resource, a type and a name such as "TABLE SHOP.SERVING.ORDERS", "ACCOUNT", or { future: "TABLES", in: schema }.';

function typeNamed(spelling: string): Securable {
  const securable = securableNamed(spelling);
  if (securable) return securable;
  if (/^role$/i.test(spelling)) throw new TextError("A role is given to another with a RoleGrant.");
  const types = SECURABLES.map(({ type }) => type).join(", ");
  throw new TextError(`A Grant cannot be on ${excerpt(spelling)}. The types are ${types}.`);
}

function oneObject(securable: Securable, name: string): Target {
  const parts = name ? splitName(name) : [];
  if (parts.length === securable.parts) return { securable, name: joinName(parts) };
  throw new TextError(`${securable.type} takes ${NAME_FORMS[securable.parts]}, not ${excerpt(name)}.`);
}

function futureObjects(securable: Securable, container: string, said?: string): Target {
  const parts = splitName(container);
  const future = parts.length === 1 ? "DATABASE" : "SCHEMA";
  if (parts.length < securable.parts && (said ?? future).toUpperCase() === future)
    return { securable, name: joinName(parts), future };
  throw new TextError(
    `Future ${plural(securable.type)} cannot be in ${excerpt(clauses(said, container))}. Name the DATABASE or DATABASE.SCHEMA that will hold them.`,
  );
}

export function parseTarget(given: string): Target {
  const text = given.trim();
  const bulk = /^(future|all)\s+((?:[\w-]+\s+){1,3}?)in\s+(?:(database|schema)\s+)?(.+)$/is.exec(text);
  if (bulk?.[1]?.toUpperCase() === "ALL") {
    throw new TextError(
      "ON ALL covers only what exists at that moment, and cannot be checked later. Grant on each object, and on future ones.",
    );
  }
  if (bulk) return futureObjects(typeNamed(String(bulk[2])), String(bulk[4]), bulk[3]);
  if (/^account$/i.test(text)) return oneObject(typeNamed(text), "");
  for (let words = LONGEST_TYPE_IN_WORDS; words > 0; words--) {
    const [, type = "", name = ""] = new RegExp(`^((?:[\\w-]+\\s+){${words}})(.+)$`, "s").exec(text) ?? [];
    if (securableNamed(type) || (type && words === 1)) return oneObject(typeNamed(type.trim()), name);
  }
  throw new TextError(`${excerpt(text)} does not say what type of object it is. ${FORMS}`);
}

export function targetText({ securable: { type }, name, future }: Target): string {
  return future ? `FUTURE ${plural(type)} IN ${future} ${name}` : clauses(type, name);
}

function namespaceOf({ securable, future }: Target): Namespace {
  return future?.toLowerCase() ?? securable.namespace;
}

/** The object that it names. */
export function targetId(target: Target): ObjectId {
  return objectId(namespaceOf(target), target.name);
}

/** Equal for one grant however it is spelled: Snowflake takes ON TABLE for a dynamic or interactive table too. */
export function targetKey(target: Target): string {
  return target.future ? targetText(target) : targetId(target);
}

export function spellingsOf(target: Target): string[] {
  return SECURABLES.map((securable) => ({ ...target, securable }))
    .filter((other) => targetKey(other) === targetKey(target))
    .map(targetText);
}

const given = z.union(
  [
    z.string(),
    z.strictObject({ type: z.string(), name: z.string() }),
    z.strictObject({ future: z.string(), in: z.string() }),
  ],
  { error: FORMS },
);

export const grantTarget: Value<string> = {
  schema: catchingTextErrors(given, (input) => {
    if (typeof input === "string") return targetText(parseTarget(input));
    return targetText(
      "future" in input
        ? futureObjects(typeNamed(input.future), input.in)
        : oneObject(typeNamed(input.type), input.name),
    );
  }).meta({
    tsType:
      "SnowflakeResource | string | { type: string; name: pulumi.Input<string> } | { future: string; in: pulumi.Input<Database | Schema | string> }",
  }),
  takesAnyKind: true,
  mapNames(text, map) {
    const target = parseTarget(text);
    return target.name ? targetText({ ...target, name: map(namespaceOf(target), target.name) }) : text;
  },
};
