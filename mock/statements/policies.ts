// Policies and tags themselves. A policy's body is kept as text and never applied to rows.
import type { Context } from "../account";
import { pluralOf, POLICY_KINDS, underscored } from "../catalog/kinds";
import type { Entity } from "../catalog/types";
import { invalidValue, invented, SqlError } from "../errors";
import { tabulate } from "../result";
import { parseType, splitType } from "../sql/data-types";
import { quoteName } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import { boolean, choice, integer, parseOptions, type Readers, readProps, text } from "../sql/properties";
import {
  alterStatement,
  create,
  dropStatement,
  parseCreation,
  propertyActions,
  renameAction,
  type Statement,
  type Statements,
  tagClause,
} from "./objects";
import { LIFECYCLE } from "./policy-uses";
import { describeStatement, showStatement } from "./show";

const LIFECYCLE_READERS: Readers = {
  COMMENT: text,
  ARCHIVE_TIER: choice("COOL, COLD"),
  ARCHIVE_FOR_DAYS: integer(1),
};
const MIN_ARCHIVE_DAYS: Record<string, number> = { COOL: 90, COLD: 180 };

const readersOf = (kind: string): Readers =>
  kind === LIFECYCLE ? LIFECYCLE_READERS : { COMMENT: text, EXEMPT_OTHER_POLICIES: boolean };

function parsePolicyBody(p: Parser): string {
  p.expect("->");
  const startsOption = (word: string): boolean =>
    (/^(COMMENT|ARCHIVE_TIER|ARCHIVE_FOR_DAYS|EXEMPT_OTHER_POLICIES)$/.test(word) && p.word(1) === "=") ||
    p.sees("WITH TAG") ||
    p.sees("TAG (");
  return p.text(p.until(startsOption));
}

function refuseIfAttached(policy: Entity, { catalog }: Context): void {
  if (catalog.referring(`id:${policy.id}`).length === 0) return;
  throw new SqlError(
    "003531",
    "23001",
    `SQL compilation error: Policy ${policy.name} cannot be dropped/replaced as it is associated with one or more entities.`,
  );
}

function checkArchive({ props }: Entity, _ctx: Context, old?: Entity): void {
  const { ARCHIVE_TIER: tier, ARCHIVE_FOR_DAYS: days } = props;
  if (old?.props.ARCHIVE_TIER && old.props.ARCHIVE_TIER !== tier)
    throw invented("ARCHIVE_TIER cannot be changed once set.");
  if (days === undefined) return;
  if (!tier) throw invented("ARCHIVE_FOR_DAYS needs an ARCHIVE_TIER.");
  if (Number(days) < MIN_ARCHIVE_DAYS[String(tier)]!) throw invalidValue(days, "ARCHIVE_FOR_DAYS");
}

function createPolicy(kind: string): Statement {
  return (p) => {
    const creation = parseCreation(p, kind);
    p.expect("AS");
    const takesArguments = /MASKING|ROW|STORAGE/.test(kind);
    if (!takesArguments) p.expect("( )");
    const parameters = takesArguments ? p.listOf(() => ({ name: p.name(), type: parseType(p) })) : [];
    p.expect("RETURNS");
    const returns = takesArguments ? parseType(p) : p.take("word");
    const body = parsePolicyBody(p);
    const assignments = parseOptions(p, tagClause(p, creation.tags));
    return (ctx) =>
      create(ctx, creation, (base, old) => {
        if (kind !== LIFECYCLE) ctx.account.requireEnterprise(kind);
        if (old) refuseIfAttached(old, ctx);
        const signature = parameters.map(({ name, type }) => `${quoteName(name)} ${splitType(type).family}`);
        const props = {
          ...readProps(ctx, kind, readersOf(kind), assignments),
          SIGNATURE: `(${signature.join(", ")})`,
          ARGUMENT_TYPES: parameters.map(({ type }) => type),
          RETURNS: returns,
          BODY: body,
        };
        checkArchive({ ...base, props }, ctx);
        return { ...base, props };
      });
  };
}

function family(kind: string): Statements {
  const archiveColumns = kind === LIFECYCLE ? ", archive_for_days, archive_tier" : "";
  return {
    [`CREATE ${kind}`]: createPolicy(kind),
    [`ALTER ${kind}`]: alterStatement(
      kind,
      {
        ...renameAction(),
        ...propertyActions({ readers: readersOf(kind) }),
        "SET BODY": (p) => {
          const body = parsePolicyBody(p);
          return (draft) => (draft.props.BODY = body);
        },
      },
      { check: checkArchive },
    ),
    [`DROP ${kind}`]: dropStatement(kind, refuseIfAttached),
    ...showStatement(pluralOf(kind), {
      kind,
      columns: "created_on, name, database_name, schema_name, kind, owner, comment, owner_role_type, options",
      row: () => ({ kind: underscored(kind), options: "" }),
    }),
    ...describeStatement(kind, ({ name, props }) =>
      tabulate(`name, signature, return_type, body${archiveColumns}`, [
        {
          name,
          signature: props.SIGNATURE,
          return_type: props.RETURNS,
          body: props.BODY,
          archive_for_days: props.ARCHIVE_FOR_DAYS,
          archive_tier: props.ARCHIVE_TIER ?? "",
        },
      ]),
    ),
  };
}

const tags: Statements = {
  "CREATE TAG": (p) => {
    const creation = parseCreation(p, "TAG");
    const allowed = p.accept("ALLOWED_VALUES") ? JSON.stringify(p.separated(() => p.string())) : null;
    const assignments = parseOptions(p);
    return (ctx) =>
      create(ctx, creation, (base) => ({
        ...base,
        props: { ...readProps(ctx, "TAG", { COMMENT: text }, assignments), ALLOWED_VALUES: allowed },
      }));
  },
  "DROP TAG": dropStatement("TAG"),
  ...showStatement("TAGS", {
    kind: "TAG",
    columns: "created_on, name, database_name, schema_name, owner, comment, allowed_values, owner_role_type",
    row: ({ props }) => ({ allowed_values: props.ALLOWED_VALUES }),
  }),
};

export const policies: Statements = Object.assign(tags, ...POLICY_KINDS.map(family));
