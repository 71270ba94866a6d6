import type * as pulumi from "@pulumi/pulumi";

/** What can be put into `sql`. Text becomes a string literal; use `sql.identifier` or `sql.raw` for anything else. */
export type SqlValue = pulumi.Input<
  pulumi.Resource | Sql | string | number | boolean | Date | null | readonly SqlValue[]
>;

/** A piece of SQL whose resources and outputs are filled in when they are known. */
export class Sql {
  /** @internal */
  constructor(
    /** @internal */ readonly strings: readonly string[],
    /** @internal */ readonly values: readonly unknown[],
    /** @internal */ readonly treatsTextAs: "literal" | "name" | "sql" = "literal",
  ) {}

  /** Keeps it from ending up as "[object Object]" in a plain template string. */
  toString(): never {
    throw new TypeError(
      "An sf.sql value cannot be turned into a string. Put it into another sf.sql template instead.",
    );
  }
}

/**
 * A query or a body. A resource becomes its fully qualified name and a dependency, text becomes a
 * string literal, and a list is joined with commas.
 *
 * @example sf.sql`SELECT * FROM ${orders} WHERE region = ${region}`
 */
export function sql(strings: TemplateStringsArray, ...values: SqlValue[]): Sql {
  return new Sql(
    strings.map((cooked, index) => cooked ?? strings.raw[index]),
    values,
  );
}

/** The name of an object or column that is not a resource, checked and quoted. */
sql.identifier = (name: pulumi.Input<string>): Sql => new Sql(["", ""], [name], "name");

/** SQL that you trust, put in as it is. */
sql.raw = (text: pulumi.Input<string>): Sql => new Sql(["", ""], [text], "sql");
