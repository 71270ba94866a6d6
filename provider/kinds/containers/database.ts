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
import { DATABASES } from "../../model/listings";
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
      ...(spec.cloneOf && (await cloneStep(DATABASES, { name: spec.name, source: spec.cloneOf }, world))),
    },
  ],

  alter: (change, world) => alterContainer(database, change, world),

  async drop(spec, live, world) {
    if (world.applying) world.account.forget([contentsOf(spec.name)]);
    const schemas = await schemasOf(spec.name, world.account);
    const contents = schemas.map(async (schema) => {
      if (world.alsoDropped?.has(objectId("schema", schema))) return [];
      return storedName(schema) === "PUBLIC" ? schemaContents(schema, world) : [schema];
    });
    return dropContainer("DATABASE", live.name, (await Promise.all(contents)).flat());
  },
};
