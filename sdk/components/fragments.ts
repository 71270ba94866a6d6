// Pieces of the SQL that components write.
import { splitName } from "../../provider/sql/identifiers";
import { excerpt, TextError } from "../../provider/sql/text-error";
import { FromName } from "../resolve";
import { Sql, sql } from "../sql";

const NAME_FORMS = ["NAME", "DATABASE.SCHEMA", "DATABASE.SCHEMA.NAME"];

export interface Column {
  name: string;
  type: string;
}

/** Stands, in a resource's arguments, for what `build` makes of the stored parts of a name. */
export function fromName<T>(reference: unknown, parts: 1 | 2 | 3, build: (...stored: string[]) => T): T {
  return new FromName(reference, (name) => {
    const stored = splitName(name);
    if (stored.length === parts) return build(...stored);
    throw new TextError(`${excerpt(name)} is not of the form ${NAME_FORMS[parts - 1]}.`);
  }) as T;
}

export function joined(pieces: readonly Sql[], separator: string): Sql {
  return new Sql(["", ...pieces.slice(1).map(() => separator), ""], pieces);
}

export function columnList(columns: readonly Column[], alias?: string): Sql {
  return sql.raw(columns.map(({ name }) => (alias ? `${alias}.${name}` : name)).join(", "));
}

/** True where two rows agree in these columns, NULLs included. */
export function sameValues(columns: readonly Column[], left: string, right: string): Sql {
  const terms = columns.map(({ name, type }) => {
    // Geospatial values cannot be compared as they are.
    const of = (alias: string): string =>
      type.startsWith("GEO") ? `ST_ASEWKB(${alias}.${name})` : `${alias}.${name}`;
    return `EQUAL_NULL(${of(left)}, ${of(right)})`;
  });
  return sql.raw(terms.join(" AND "));
}
