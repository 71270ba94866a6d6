// Tags themselves. labels.ts puts them on objects.
import type { Catalog } from "../catalog/catalog";
import type { Entity } from "../catalog/types";
import { invented } from "../errors";
import { splitType } from "../sql/data-types";
import type { Parser } from "../sql/parser";
import { choice, parseOptions, type Readers, readProps, text } from "../sql/properties";
import { type Actions, alterStatement, propertyActions, renameAction } from "./alterations";
import { allowedValues, applicable } from "./labels";
import { create, dropStatement, parseCreation, type Statements } from "./objects";
import { showStatement } from "./show";

const MASKING = "MASKING POLICY";
const READERS: Readers = {
  COMMENT: text,
  PROPAGATE: choice("ON_DEPENDENCY_AND_DATA_MOVEMENT, ON_DEPENDENCY, ON_DATA_MOVEMENT"),
  ON_CONFLICT: text,
};

const parseValues = (p: Parser): string[] => p.separated(() => p.string());

/** The masking policies that the tag brings to the columns that it is on. */
export function policiesOfTag(catalog: Catalog, { props }: Entity): Entity[] {
  return ((props.MASKING_POLICIES ?? []) as string[]).flatMap((id) => catalog.get(Number(id)) ?? []);
}

export const maskedFamily = ({ props }: Entity): string =>
  splitType((props.ARGUMENT_TYPES as string[])[0]!).family;

function changeMasks(adds: boolean): Actions<Entity>[string] {
  return (p) => {
    const paths = [p.path()];
    while (p.accept(`, ${MASKING}`)) paths.push(p.path());
    const force = adds && p.accept("FORCE");
    return (tag, ctx) => {
      const named = paths.map((path) => applicable(ctx, MASKING, path));
      const others = policiesOfTag(ctx.catalog, tag).filter((it) => !named.includes(it));
      const rivals = adds ? others.filter((it) => named.map(maskedFamily).includes(maskedFamily(it))) : [];
      if (rivals.length > 0 && !force)
        throw invented(`Tag '${tag.name}' already has a masking policy for that type.`);
      const kept = [...others.filter((it) => !rivals.includes(it)), ...(adds ? named : [])];
      tag.props.MASKING_POLICIES = kept.map(({ id }) => String(id));
    };
  };
}

function changeValues(adds: boolean): Actions<Entity>[string] {
  return (p) => {
    const values = parseValues(p);
    return ({ props }) => {
      const kept = [...allowedValues(props).filter((it) => !values.includes(it)), ...(adds ? values : [])];
      props.ALLOWED_VALUES = kept.length > 0 ? JSON.stringify(kept) : null;
    };
  };
}

export const tags: Statements = {
  "CREATE TAG": (p) => {
    const creation = parseCreation(p, "TAG", ["OR ALTER"]);
    let ALLOWED_VALUES: string | null = null;
    const assignments = parseOptions(p, {
      ALLOWED_VALUES: () => (ALLOWED_VALUES = JSON.stringify(parseValues(p))),
    });
    return (ctx) => {
      const define = (tag: Entity): Entity => {
        const { MASKING_POLICIES = [] } = tag.props;
        return Object.assign(tag, {
          props: { ...readProps(ctx, "TAG", READERS, assignments), ALLOWED_VALUES, MASKING_POLICIES },
        });
      };
      return create(ctx, creation, define, define);
    };
  },
  "ALTER TAG": alterStatement("TAG", {
    ...renameAction(),
    ...propertyActions({ readers: READERS }),
    "ADD ALLOWED_VALUES": changeValues(true),
    "DROP ALLOWED_VALUES": changeValues(false),
    "UNSET ALLOWED_VALUES":
      () =>
      ({ props }) =>
        delete props.ALLOWED_VALUES,
    "SET MASKING POLICY": changeMasks(true),
    "UNSET MASKING POLICY": changeMasks(false),
  }),
  "DROP TAG": dropStatement("TAG"),
  ...showStatement("TAGS", {
    kind: "TAG",
    columns:
      "created_on, name, database_name, schema_name, owner, comment, allowed_values, owner_role_type, propagate",
    row: ({ props }) => ({ allowed_values: props.ALLOWED_VALUES, propagate: props.PROPAGATE ?? "NONE" }),
  }),
};
