// Tags and contacts on objects of any kind.
import { authorizeApply } from "../access/requirements";
import type { Context } from "../account";
import { find } from "../catalog/names";
import type { Entity, Path, Props } from "../catalog/types";
import { invented } from "../errors";
import { list } from "../result";
import type { Parser } from "../sql/parser";
import { type Clauses, optionalWith } from "../sql/properties";
import type { Actions } from "./alterations";

const PURPOSES = list("STEWARD, SUPPORT, ACCESS_APPROVAL, SECURITY_COMPLIANCE");
const MAX_TAG_VALUE = 256;

export interface TagValue {
  tag: Path;
  value: string;
}

export type Contacts = [purpose: string, contact: Path][];

export function parseTagValue(p: Parser): TagValue {
  const tag = p.path();
  p.expect("=");
  return { tag, value: p.string() };
}

export function tagClause(p: Parser, tags: TagValue[]): Clauses {
  return optionalWith({ TAG: () => tags.push(...p.listOf(() => parseTagValue(p))) });
}

export const applicable = (ctx: Context, kind: string, path: Path): Entity =>
  authorizeApply(ctx, find(ctx, kind, path));

export function resolveTags(ctx: Context, tags: TagValue[]): Entity["tags"] {
  return Object.fromEntries(
    tags.map(({ tag, value }) => {
      const { id, name, props } = applicable(ctx, "TAG", tag);
      if (value.length > MAX_TAG_VALUE || (props.ALLOWED_VALUES && !allowedValues(props).includes(value)))
        throw invented(`Value '${value}' is not allowed by tag '${name}'.`);
      return [id, value];
    }),
  );
}

export const allowedValues = (props: Props): string[] =>
  JSON.parse(String(props.ALLOWED_VALUES ?? "[]")) as string[];

export function withoutTags(ctx: Context, tags: Entity["tags"], unset: Path[]): Entity["tags"] {
  const ids = unset.map((tag) => String(applicable(ctx, "TAG", tag).id));
  return Object.fromEntries(Object.entries(tags).filter(([id]) => !ids.includes(id)));
}

export const tagActions: Actions<Entity> = {
  "SET TAG": (p) => {
    const tags = p.separated(() => parseTagValue(p));
    return (draft, ctx) => Object.assign(draft.tags, resolveTags(ctx, tags));
  },
  "UNSET TAG": (p) => {
    const tags = p.separated(() => p.path());
    return (draft, ctx) => (draft.tags = withoutTags(ctx, draft.tags, tags));
  },
};

function parseContacts(p: Parser): Contacts {
  const contact = (): Contacts[number] => {
    const purpose = p.oneOf(PURPOSES);
    p.expect("=");
    return [purpose, p.path()];
  };
  return p.sees("(") ? p.listOf(contact) : p.separated(contact);
}

export function contactClause(p: Parser, contacts: Contacts): Clauses {
  return { "WITH CONTACT": () => contacts.push(...parseContacts(p)) };
}

export function resolveContacts(ctx: Context, contacts: Contacts): Entity["contacts"] {
  if (contacts.length === 0) return undefined;
  return Object.fromEntries(
    contacts.map(([purpose, path]) => [purpose, applicable(ctx, "CONTACT", path).id]),
  );
}

export const contactActions: Actions<Entity> = {
  "SET CONTACT": (p) => {
    const contacts = parseContacts(p);
    return (draft, ctx) => (draft.contacts = { ...draft.contacts, ...resolveContacts(ctx, contacts) });
  },
  "UNSET CONTACT": (p) => {
    const purposes = p.separated(() => p.oneOf(PURPOSES));
    return (draft) => purposes.forEach((purpose) => delete draft.contacts?.[purpose]);
  },
};
