// What the lists of attributes are made of.
import { depthOf, pluralOf, underscored } from "../catalog/kinds";
import type { Path } from "../catalog/types";
import { literal, qualified, quoteName } from "../sql/lexer";
import { parsePath } from "../sql/parser";
import type { Readers } from "../sql/properties";
import { PARAMETERS } from "../statements/parameter-table";

/** The object that attributes are set on. */
export interface Subject {
  /** In full, as SQL. */
  name: string;
  /** Of a table or view: a VARCHAR column that is in no key. `NAME` by default. */
  column?: string;
  /** Of a dynamic table, for the attributes that only its CREATE sets. */
  definition?: { query: string; warehouse: string; targetLag: string };
  /** Of a task or alert: it is suspended for the change and then resumed. */
  started?: boolean;
}

export interface Witness {
  /** A statement whose result shows the attribute... */
  read: string;
  /** ...in the rows that have these cells... */
  where?: Record<string, string>;
  /** ...in this column. */
  column: string;
}

export interface Attribute extends Witness {
  /** Snowflake's name for the property, or the clause that sets it. */
  name: string;
  /** The statements that set it, after those that make what it refers to. */
  set: string[];
}

/** The database for the policies, tags and other objects that attributes refer to. */
export const HELPERS = "BY_HAND";

/** The statements that make a helper, and its name. */
export function helper(kind: string, definition = "", name = underscored(kind)): [string[], string] {
  const full =
    depthOf(kind.replace(/.* (INTEGRATION|WAREHOUSE)/, "$1")) === 1
      ? `${HELPERS}_${name}`
      : `${HELPERS}.PUBLIC.BY_HAND_${name}`;
  const home = full.includes(".") ? [`CREATE DATABASE IF NOT EXISTS ${HELPERS}`] : [];
  return [[...home, `CREATE ${kind} IF NOT EXISTS ${full} ${definition}`.trim()], full];
}

/** A value as SQL, or a helper's name after the statements that make it. */
export type Example = string | [before: string[], value: string];

/** Writes the attributes of one object. */
export class Lister {
  readonly path: Path;
  /** Its database, or its database and schema. */
  readonly container: string;

  constructor(
    /** What ALTER and GRANT call it. */
    readonly keyword: string,
    readonly subject: Subject,
    /** Where that is not its keyword. */
    readonly kind = keyword,
  ) {
    this.path = parsePath(subject.name);
    if (this.path.length !== depthOf(keyword))
      throw new Error(`${subject.name} is not the full name of a ${keyword.toLowerCase()}.`);
    this.container = qualified(this.path.slice(0, -1));
  }

  alter(action: string, keyword = this.keyword): string {
    return `ALTER ${keyword} ${this.subject.name} ${action}`;
  }

  /** A cell of its row in a listing. */
  listed(column: string, listing = pluralOf(this.kind)): Witness {
    const scope = ["", ` IN DATABASE ${this.container}`, ` IN SCHEMA ${this.container}`][
      this.path.length - 1
    ];
    return { read: `SHOW ${listing}${scope}`, where: { name: this.path.at(-1)! }, column };
  }

  /** A table function of the Information Schema. */
  selected(call: string, column: string, where?: Witness["where"]): Witness {
    return { read: `SELECT * FROM TABLE(SNOWFLAKE.INFORMATION_SCHEMA.${call})`, where, column };
  }

  /** An attribute that one ALTER sets. */
  action(name: string, witness: Witness, example: Example = "", keyword = this.keyword): Attribute {
    const [before, value] = typeof example === "string" ? [[], example] : example;
    return { name, set: [...before, this.alter(`${name} ${value}`.trim(), keyword)], ...witness };
  }

  /**
   * One attribute for each property that the mock's ALTER takes. A parameter needs nothing more. Any other property
   * is read from the listing's column of its name, unless `special` says otherwise.
   */
  properties(
    readers: Readers,
    special: Record<string, (Partial<Witness> & { example?: Example }) | "left out"> = {},
  ): Attribute[] {
    return Object.entries(readers).flatMap(([name, { examples = [] }]) => {
      const own = special[name] ?? {};
      if (own === "left out") return [];
      const parameter = PARAMETERS[name];
      const isDefault = (value: string): boolean =>
        value.replaceAll("'", "").toUpperCase() === String(parameter?.fallback).toUpperCase();
      const { example = examples.find((it) => !isDefault(it)), ...witness } = own;
      // A parameter with one value cannot be changed.
      if (example === undefined && examples.length > 0) return [];
      if (example === undefined) throw new Error(`The property ${name} of ${this.keyword} has no example.`);
      const level = /TABLE|VIEW/.test(this.keyword) ? "TABLE" : this.keyword;
      const usual = parameter
        ? { read: `SHOW PARAMETERS IN ${level} ${this.subject.name}`, where: { key: name }, column: "value" }
        : this.listed(name.toLowerCase());
      return { ...this.action(`SET ${name} =`, { ...usual, ...witness }, example), name };
    });
  }

  tag(keyword = this.keyword): Attribute {
    const [before, tag] = helper("TAG");
    const domain = /TABLE|VIEW/.test(keyword) ? "TABLE" : keyword;
    const witness = this.selected(`TAG_REFERENCES(${literal(this.subject.name)}, '${domain}')`, "TAG_VALUE");
    return this.action("SET TAG", witness, [before, `${tag} = 'by hand'`], keyword);
  }

  contact(): Attribute {
    const [before, contact] = helper("CONTACT", "URL = 'https://example.com/help'");
    const domain = /TABLE|VIEW/.test(this.keyword) ? "TABLE" : this.keyword;
    const read = `SELECT * FROM TABLE(SNOWFLAKE.CORE.GET_CONTACTS(${literal(this.subject.name)}, '${domain}'))`;
    return this.action("SET CONTACT", { read, column: "URL" }, [before, `SUPPORT = ${contact}`]);
  }

  /** A grant of a privilege to each sort of grantee, and a new owner. */
  grants(privilege: string, keyword = this.keyword): Attribute[] {
    const on = `${keyword} ${this.subject.name}`;
    const witness = (held: string, column = "grantee_name"): Witness => ({
      read: `SHOW GRANTS ON ${on}`,
      where: { privilege: held },
      column,
    });
    const [makeRole, role] = helper("ROLE");
    const grantees: Record<string, [string[], string]> = {
      ROLE: [makeRole, `ROLE ${role}`],
      "A ROLE WITH A QUOTED NAME": [['CREATE ROLE IF NOT EXISTS "by-hand"'], 'ROLE "by-hand"'],
      USER: [helper("USER")[0], `USER ${helper("USER")[1]}`],
    };
    if (this.path.length > 1) {
      const name = `${quoteName(this.path[0]!)}.${HELPERS}`;
      grantees["DATABASE ROLE"] = [[`CREATE DATABASE ROLE IF NOT EXISTS ${name}`], `DATABASE ROLE ${name}`];
    }
    const give = privilege === "" ? `GRANT ${on}` : `GRANT ${privilege} ON ${on}`;
    return [
      ...Object.entries(grantees).map(([sort, [before, grantee]]) => ({
        name: `GRANT TO ${sort}`,
        set: [...before, `${give} TO ${grantee}`],
        ...witness(privilege || "USAGE"),
      })),
      ...(privilege === ""
        ? []
        : [
            {
              name: "WITH GRANT OPTION",
              set: [...makeRole, `${give} TO ROLE ${role} WITH GRANT OPTION`],
              ...witness(privilege, "grant_option"),
            },
          ]),
      // The new owner inherits ACCOUNTADMIN, so that a view or a refresh still works.
      {
        name: "OWNERSHIP",
        set: [
          ...helper("ROLE", "", "OWNER")[0],
          `GRANT ROLE ACCOUNTADMIN TO ROLE ${HELPERS}_OWNER`,
          `GRANT OWNERSHIP ON ${on} TO ROLE ${HELPERS}_OWNER COPY CURRENT GRANTS`,
        ],
        ...witness("OWNERSHIP"),
      },
    ];
  }
}
