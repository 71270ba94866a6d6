import type { Value } from "../../model/kind";
import { conflictIf, type Problem } from "../../model/problems";
import { excerpt, TextError } from "../../sql/text-error";
import { listOf, parsedText } from "../../model/values";
import { MANAGE_ATTACHED_TABLES, OWNERSHIP, type Securable, SECURABLES } from "./securables";

export function privilegeSpelling(text: string): string {
  return text
    .toUpperCase()
    .replace(/[\s_-]+/g, " ")
    .trim();
}

function parsePrivileges(text: string): string[] {
  return text.split(",").map((word) => {
    const privilege = privilegeSpelling(word);
    if (/^[A-Z][A-Z ]{0,80}$/.test(privilege) && !/\b(ON|TO)\b/.test(privilege)) return privilege;
    throw new TextError(`${excerpt(word)} is not a privilege. Write one such as SELECT or EXECUTE TASK.`);
  });
}

const list = listOf(parsedText(parsePrivileges), 1);

export const privilegeSet: Value<string[]> = {
  schema: list.transform((lists) => [...new Set(lists.flat())].sort()).meta({ ...list.meta() }),
};

function typesWith(privilege: string): string[] {
  return SECURABLES.filter(({ privileges }) => privileges.includes(privilege)).map(({ type }) => type);
}

/** Snowflake keeps adding privileges on the account and on schemas, so one that only looks right gets a warning. */
export function isUnlisted(privilege: string, { type }: Securable): boolean {
  const form = { ACCOUNT: /^\w+ /, SCHEMA: /^CREATE / }[type];
  return form?.test(privilege) === true && typesWith(privilege).length === 0;
}

function whyNot(privilege: string, securable: Securable): string | undefined {
  const { type, privileges } = securable;
  if (/^ALL( PRIVILEGES)?$/.test(privilege)) {
    const general = privileges.filter((each) => each !== MANAGE_ATTACHED_TABLES);
    return `Snowflake does not store ALL, so a revoked privilege would go unnoticed. List those that the role needs, out of ${general.join(", ")}.`;
  }
  if (privilege === OWNERSHIP) {
    return `OWNERSHIP cannot be revoked, and would take the object from the deploying role. Deploy with the role that should own it, or grant some of ${privileges.join(", ")}.`;
  }
  if (privileges.includes(privilege) || isUnlisted(privilege, securable)) return undefined;
  const elsewhere = typesWith(privilege);
  const belongs = elsewhere.length === 1 ? ` It is granted on ${elsewhere.join()}.` : "";
  return `${type} has no privilege ${privilege}.${belongs} ${type} takes ${privileges.join(", ")}.`;
}

export function checkPrivileges(privileges: readonly string[], securable: Securable): Problem[] {
  return privileges.flatMap((privilege) => {
    const reason = whyNot(privilege, securable);
    return conflictIf(reason, "privileges", reason ?? "");
  });
}
