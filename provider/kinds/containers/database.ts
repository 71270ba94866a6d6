import { contentsOf, objectId } from "../../model/ids";
import type { Kind, Properties, SpecOf } from "../../model/kind";
import { storedName } from "../../sql/identifiers";
import { clauses } from "../../sql/literals";
import { cloneOf, cloneStep } from "./cloning";
import {
  alterContainer,
  containerProperties,
  dropContainer,
  liveContainer,
  schemaContents,
  schemasOf,
} from "./containers";
import { cellsEffect, type Effect } from "../../model/steps";
import type { World } from "../../model/world";
import { DATABASES, SCHEMAS } from "../../model/listings";
import { name } from "../../model/properties";
import { validateRetention } from "./retention";
import { createClauses } from "../../model/clauses";
import { reference } from "../../model/values";

const properties = {
  name,
  cloneOf: cloneOf(reference("database", 1, [])),
  ...containerProperties,
} satisfies Properties;

export type DatabaseSpec = SpecOf<typeof properties>;

async function databaseContents(container: string, world: World): Promise<string[]> {
  const contents = (await schemasOf(container, world.account)).map(async (schema) => {
    if (world.isRemoved(objectId("schema", schema))) return [];
    return storedName(schema) === "PUBLIC" ? schemaContents(schema, world) : [schema];
  });
  return (await Promise.all(contents)).flat();
}

/** Every new database comes with one. */
function publicSchemaOf(container: string): Effect {
  const cells = { comment: "", options: "", retention_time: null };
  return cellsEffect(SCHEMAS, `${container}.PUBLIC`, cells);
}

export const database: Kind<DatabaseSpec> = {
  name: "Database",
  doc: "A database. It is never rebuilt, and is dropped only when empty.",
  objectType: "DATABASE",
  namespace: "database",
  properties,
  listings: [DATABASES],
  validate: validateRetention,

  async observe(spec, world, wanted) {
    const row = await world.account.find(DATABASES, spec.name);
    return row && liveContainer(properties, spec.name, row, world, wanted);
  },

  create: async (spec, world) => [
    {
      sql: clauses(
        "CREATE",
        spec.transient && "TRANSIENT",
        "DATABASE",
        spec.name,
        spec.cloneOf && `CLONE ${spec.cloneOf}`,
        createClauses(properties, spec),
      ),
      touches: [contentsOf(spec.name)],
      effects: [publicSchemaOf(spec.name)],
      ...(spec.cloneOf && (await cloneStep(DATABASES, { name: spec.name, source: spec.cloneOf }, world))),
    },
  ],

  alter: (change, world) => alterContainer(database, change, world),

  drop: (_spec, { name: dropped }, world) =>
    dropContainer("DATABASE", dropped, (now) => databaseContents(dropped, now), world),
};
