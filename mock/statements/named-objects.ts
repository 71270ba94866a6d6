// Kinds that matter because they are there: a schema that holds one is not empty. Also COMMENT ON, for every kind.
import { authorizeAlter } from "../access/requirements";
import type { Context } from "../account";
import {
  ALL_KINDS,
  CLASS_KINDS,
  NAMED_ACCOUNT_KINDS,
  NAMED_KINDS,
  pluralOf,
  ROUTINE_KINDS,
} from "../catalog/kinds";
import { find, lookUp } from "../catalog/names";
import type { Entity, Props, Relation } from "../catalog/types";
import { unsupported } from "../errors";
import { type Row, status, tabulate, yesNo } from "../result";
import { opensBlock, parseBlock } from "../scripting/grammar";
import { keyword } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import type { Clauses } from "../sql/properties";
import { type Actions, alterStatement, renameAction } from "./alterations";
import { columnNamed } from "./columns";
import { contactActions, tagActions } from "./labels";
import {
  create,
  type Creation,
  dropStatement,
  labelClauses,
  parseCreation,
  parseName,
  type Statement,
  type Statements,
} from "./objects";
import { releaseGrants } from "./roles";
import { commonCells, describeStatement, showStatement } from "./show";

const COLUMNS = "created_on, name, database_name, schema_name, owner, comment, owner_role_type";
const ROUTINE_COLUMNS =
  "created_on, name, schema_name, is_builtin, arguments, description, catalog_name, is_external_function";
const KEPT_SETTINGS = /^(COMMENT|EMAIL_DISTRIBUTION_LIST|URL|USERS)$/;

/** Passes over the rest of a definition, and picks out its tags and the few settings that the mock reads back. */
function skimDefinition(p: Parser, creation?: Creation): Props {
  const clauses: Clauses = creation
    ? { ...labelClauses(p, creation), "COPY GRANTS": () => (creation.copyGrants = true) }
    : {};
  const props: Props = {};
  while (!p.done) {
    const clause = p.word(1) === "=" ? undefined : p.acceptAny(clauses);
    if (clause !== undefined) clauses[clause]!();
    else if (p.word(-1) === "AS" && opensBlock(p)) parseBlock(p);
    else if (KEPT_SETTINGS.test(p.word()) && p.word(1) === "=") {
      const name = p.next().value;
      p.next();
      props[name] = p.sees("(") ? p.listOf(() => p.next().value) : p.next().value;
    } else if (p.sees("(")) p.group();
    else if (keyword(p.next()) === ")") throw p.unexpected(p.peek(-1));
  }
  return props;
}

function createNamed(kind: string, fixed: Props = {}): Statement {
  return (p) => {
    const creation = parseCreation(p, kind, ["SECURE", "TEMPORARY", "OR ALTER"]);
    const props = { ...skimDefinition(p, creation), ...fixed };
    const define = (entity: Entity): Entity => Object.assign(entity, { props: { ...props } });
    return (ctx) => create(ctx, creation, define, define);
  };
}

const actions: Actions<Entity> = {
  ...renameAction(),
  ...tagActions,
  ...contactActions,
  "UNSET COMMENT": () => (draft) => delete draft.props.COMMENT,
  // Any other action.
  "": (p) => {
    if (p.done) throw p.unexpected();
    const props = skimDefinition(p);
    return (draft) => Object.assign(draft.props, props);
  },
};

function routineCells({ name, props }: Entity, database: string | undefined): Partial<Row> {
  return {
    name: name.slice(0, name.indexOf("(")),
    is_builtin: "N",
    arguments: name,
    description: props.COMMENT,
    catalog_name: database,
    is_external_function: yesNo(props.EXTERNAL),
  };
}

function listing(title: string, kind: string, includes?: (entity: Entity) => boolean): Statements {
  if (!ROUTINE_KINDS.includes(kind)) return showStatement(title, { kind, columns: COLUMNS });
  const row = (entity: Entity, { catalog }: Context): Partial<Row> =>
    routineCells(entity, catalog.pathOf(entity)[0]);
  return showStatement(title, { kind, columns: ROUTINE_COLUMNS, row, includes });
}

function family(kind: string): Statements {
  // The parser sees the name of a class as words and dots.
  const words = kind.replaceAll(".", " . ");
  return {
    [`CREATE ${words}`]: createNamed(kind),
    [`ALTER ${words}`]: alterStatement(kind, actions),
    [`DROP ${words}`]: dropStatement(kind, (entity, ctx) => releaseGrants(entity, ctx)),
    ...listing(CLASS_KINDS.includes(kind) ? words : pluralOf(kind), kind),
    ...describeStatement(kind, (entity, ctx) => tabulate(COLUMNS, [commonCells(entity, ctx)]), words),
  };
}

const comment: Statement = (p) => {
  const ifExists = p.accept("IF EXISTS");
  p.expect("ON");
  const kind = p.oneOf([...ALL_KINDS, "COLUMN"]);
  const path = parseName(p, kind);
  p.expect("IS");
  const text = p.string();
  return (ctx) => {
    const onColumn = kind === "COLUMN";
    const entity = (ifExists ? lookUp : find)(
      ctx,
      onColumn ? "OBJECT" : kind,
      onColumn ? path.slice(0, -1) : path,
    );
    if (!entity) return status();
    authorizeAlter(ctx, entity, ["SET COMMENT"]);
    if (!onColumn && entity.kind === "INTERACTIVE TABLE" && ctx.quirks.interactiveTableComment === "refused")
      throw unsupported("COMMENT ON an interactive table");
    if (onColumn) columnNamed(entity as Relation, path.at(-1)!).comment = text;
    else entity.props.COMMENT = text;
    ctx.catalog.update(entity, {});
    return status();
  };
};

export const namedObjects: Statements = Object.assign(
  {
    COMMENT: comment,
    "CREATE EXTERNAL FUNCTION": createNamed("FUNCTION", { EXTERNAL: true }),
    "CREATE AGGREGATE FUNCTION": createNamed("FUNCTION"),
    ...listing("EXTERNAL FUNCTIONS", "FUNCTION", ({ props }) => props.EXTERNAL === true),
    ...listing("USER FUNCTIONS", "FUNCTION"),
    ...listing("USER PROCEDURES", "PROCEDURE"),
  },
  ...[...NAMED_KINDS, ...NAMED_ACCOUNT_KINDS, ...CLASS_KINDS].map(family),
);
