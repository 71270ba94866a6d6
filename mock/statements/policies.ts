// Policies themselves. A policy's body is kept as text and never applied to rows.
import type { Context } from "../account";
import { pluralOf, POLICY_KINDS, underscored } from "../catalog/kinds";
import type { Entity } from "../catalog/types";
import { invalidValue, invented, SqlError } from "../errors";
import { tabulate } from "../result";
import { parseType, splitType } from "../sql/data-types";
import { quoteName } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import { boolean, choice, integer, parseOptions, type Readers, readProps, text } from "../sql/properties";
import { alterStatement, propertyActions, renameAction } from "./alterations";
import { tagClause } from "./labels";
import { create, dropStatement, parseCreation, type Statement, type Statements } from "./objects";
import { LIFECYCLE } from "./policy-uses";
import { describeStatement, showStatement } from "./show";
import { policiesOfTag } from "./tags";

const LIFECYCLE_READERS: Readers = {
  COMMENT: text,
  ARCHIVE_TIER: choice("COOL, COLD"),
  ARCHIVE_FOR_DAYS: integer(1),
};
const MIN_ARCHIVE_DAYS: Record<string, number> = { COOL: 90, COLD: 180 };

export const policyReaders = (kind: string): Readers =>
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
  const onTag = catalog.referring("kind:TAG").some((tag) => policiesOfTag(catalog, tag).includes(policy));
  if (catalog.referring(`id:${policy.id}`).length === 0 && !onTag) return;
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
    const creation = parseCreation(p, kind, /MASKING|ROW/.test(kind) ? ["OR ALTER"] : []);
    p.expect("AS");
    const takesArguments = /MASKING|ROW|STORAGE/.test(kind);
    if (!takesArguments) p.expect("( )");
    const parameters = takesArguments ? p.listOf(() => ({ name: p.name(), type: parseType(p) })) : [];
    p.expect("RETURNS");
    const returns = takesArguments ? parseType(p) : p.take("word");
    const body = parsePolicyBody(p);
    const assignments = parseOptions(p, tagClause(p, creation.tags));
    const signature = parameters.map(({ name, type }) => `${quoteName(name)} ${splitType(type).family}`);
    const shape = {
      SIGNATURE: `(${signature.join(", ")})`,
      ARGUMENT_TYPES: parameters.map(({ type }) => type),
      RETURNS: returns,
    };
    return (ctx) => {
      const props = { ...readProps(ctx, kind, policyReaders(kind), assignments), ...shape, BODY: body };
      const build = (base: Entity, old?: Entity): Entity => {
        if (kind !== LIFECYCLE) ctx.account.requireEnterprise(kind);
        if (old) refuseIfAttached(old, ctx);
        checkArchive({ ...base, props }, ctx);
        return { ...base, props };
      };
      return create(ctx, creation, build, (draft) => {
        if (draft.props.SIGNATURE !== shape.SIGNATURE || draft.props.RETURNS !== returns)
          throw invented("CREATE OR ALTER cannot change the signature of a policy.");
        draft.props = props;
      });
    };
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
        ...propertyActions({ readers: policyReaders(kind) }),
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
      onStandard: kind === LIFECYCLE ? undefined : "policiesOnStandard",
    }),
    ...describeStatement(kind, ({ name, props }, { quirks }) =>
      tabulate(`name, signature, return_type, body${archiveColumns}`, [
        {
          name,
          signature: props.SIGNATURE,
          return_type: props.RETURNS,
          body: props.BODY,
          archive_for_days: props.ARCHIVE_FOR_DAYS,
          archive_tier: props.ARCHIVE_TIER ?? quirks.missingArchiveTier,
        },
      ]),
    ),
  };
}

export const policies: Statements = Object.assign({}, ...POLICY_KINDS.map(family));
