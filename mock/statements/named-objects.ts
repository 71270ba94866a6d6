// Kinds that matter only because a schema that holds one is not empty, and COMMENT ON for every kind.
import { ALL_KINDS, NAMED_KINDS, pluralOf } from "../catalog/kinds";
import { find, lookUp } from "../catalog/names";
import type { Relation } from "../catalog/types";
import { status } from "../result";
import { columnNamed } from "./columns";
import { create, dropStatement, parseCreation, type Statement, type Statements } from "./objects";
import { showStatement } from "./show";

function family(kind: string): Statements {
  const routine = kind === "FUNCTION" || kind === "PROCEDURE";
  const columns = routine
    ? "created_on, name, schema_name, is_builtin, arguments, description, catalog_name"
    : "created_on, name, database_name, schema_name, owner, comment, owner_role_type";
  const titles = routine ? [pluralOf(kind), `USER ${pluralOf(kind)}`] : [pluralOf(kind)];
  return Object.assign(
    {
      [`CREATE ${kind}`]: (p) => {
        const creation = parseCreation(p, kind, ["SECURE"]);
        const signature = routine ? p.group() : "";
        if (!p.done) p.until();
        return (ctx) => create(ctx, creation, (base) => ({ ...base, props: { SIGNATURE: signature } }));
      },
      [`DROP ${kind}`]: dropStatement(kind),
    } satisfies Statements,
    ...titles.map((title) =>
      showStatement(title, {
        kind,
        columns,
        row: (entity, { catalog }) => ({
          is_builtin: "N",
          arguments: `${entity.name}(${entity.props.SIGNATURE})`,
          catalog_name: catalog.pathOf(entity)[0],
        }),
      }),
    ),
  );
}

const comment: Statement = (p) => {
  const ifExists = p.accept("IF EXISTS");
  p.expect("ON");
  const kind = p.oneOf([...ALL_KINDS, "COLUMN"]);
  const path = p.path();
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
    if (onColumn) columnNamed(entity as Relation, path.at(-1)!).comment = text;
    else entity.props.COMMENT = text;
    ctx.catalog.update(entity, {});
    return status();
  };
};

export const namedObjects: Statements = Object.assign({ COMMENT: comment }, ...NAMED_KINDS.map(family));
