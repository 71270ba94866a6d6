// `cloneOf`, for databases and schemas. What the clone brings is taken over in plan/clones.ts.
import { objectId } from "../../model/ids";
import { type Live, nameInRow, type Property, type Value } from "../../model/kind";
import { Refusal } from "../../model/problems";
import { type Clone, type Hazard, hazard, type Step } from "../../model/steps";
import type { Listing, World } from "../../model/world";
import { moved, namesContainer, parentName, storedName } from "../../sql/identifiers";
import { querySources, renameInQuery, splitDefinition } from "../../sql/queries";
import { unlessUnreadable } from "../../sql/text-error";
import { schemasOf } from "./containers";
import type { Derived } from "../relations/derived";
import { ALERTS, DYNAMIC_TABLES, TASKS, VIEWS } from "../../model/listings";
import { nameOfParts } from "../relations/policies";
import { sameMeaning } from "../../model/sql-values";
import { isYes } from "../../model/values";

export function cloneOf(source: Value<string>): Property<string> {
  return {
    ...source,
    doc: "Create it as a zero-copy clone of this one. The objects that come with it are taken over without `adopt`. It matters only at creation.",
    change: "creation",
  };
}

/** Their text is copied as it is, and no resource will correct it. */
async function strayHazards(clone: Clone, world: World): Promise<Hazard[]> {
  const schemas = parentName(clone.source) ? [clone.source] : await schemasOf(clone.source, world.account);
  const straysIn = async (listing: Listing, schema: string): Promise<string[]> =>
    (await world.account.list(listing, schema))
      .filter((row) => {
        const query = unlessUnreadable(() => splitDefinition(String(row.text ?? ""))?.query);
        const sql = [query, row.definition, row.condition, row.action].join(" ");
        return !isYes(row.is_materialized) && namesContainer(sql, clone.source);
      })
      .map((row) => moved(nameInRow(row), clone.source, clone.name))
      .filter((name) => !world.program.get(objectId(listing.namespace, name)));
  const found = schemas.flatMap((schema) =>
    [VIEWS, DYNAMIC_TABLES, TASKS, ALERTS].map((listing) => straysIn(listing, schema)),
  );
  return (await Promise.all(found)).flat().map((name) => {
    const message = `${name} comes with the clone and still names ${clone.source}. Declare it, or drop it afterwards.`;
    return hazard("adopts", message);
  });
}

/** What a CREATE with a CLONE clause has besides its SQL. */
export async function cloneStep(listing: Listing, clone: Clone, world: World): Promise<Omit<Step, "sql">> {
  if (!(await world.account.find(listing, clone.source))) {
    const message = `${clone.source} does not exist, or this role cannot see it. Deploy it first, or take cloneOf out.`;
    throw new Refusal({ code: "invalid-value", property: "cloneOf", message });
  }
  return {
    effects: [{ clone }],
    hazards: await strayHazards(clone, world),
  };
}

/**
 * Alone among the kinds, a cloned materialized view reads the cloned table whatever its text says. A view
 * that is declared as its text stands is left so, which keeps a rename of its schema a change to its query.
 */
export function followClonedBase(live: Live<Derived>, spec: Derived): void {
  const { source_database_name: database, source_schema_name: schema, source_table_name: table } = live.row;
  const { query } = live.values;
  if (!query || !database || !schema || (spec.query && sameMeaning(query, spec.query))) return;
  const [spelled] = querySources(query, spec.schema);
  if (!spelled || storedName(spelled) !== table) return;
  const base = nameOfParts(database, schema, table);
  live.values.query = renameInQuery(query, spec.schema, (name) => (name === spelled ? base : name));
}
