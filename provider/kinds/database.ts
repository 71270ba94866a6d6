import { contentsOf, objectId } from "../plan/ids";
import type { Kind, Properties, SpecOf } from "../plan/kind";
import { childName, quoteName } from "../sql/identifiers";
import { clauses } from "../sql/literals";
import {
  alterContainer,
  containerProperties,
  dropContainer,
  liveContainer,
  schemaContents,
} from "./shared/containers";
import { DATABASES, SCHEMAS } from "./shared/listings";
import { name } from "./shared/properties";
import { validateRetention } from "./shared/retention";
import { createClauses } from "./shared/settings";

const properties = { name, ...containerProperties } satisfies Properties;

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

  create: (spec) => [
    {
      sql: clauses(
        "CREATE",
        spec.transient && "TRANSIENT",
        "DATABASE",
        spec.name,
        createClauses(properties, spec),
      ),
      touches: [contentsOf(spec.name)],
    },
  ],

  alter: (change, world) => alterContainer(database, change, world),

  async drop(spec, live, world) {
    if (world.applying) world.account.forget([contentsOf(spec.name)]);
    const schemas = await world.account.list(SCHEMAS, spec.name);
    const contents = schemas.map(async (row) => {
      const schema = childName(spec.name, quoteName(String(row.name)));
      if (row.name === "INFORMATION_SCHEMA" || world.alsoDropped?.has(objectId("schema", schema))) return [];
      return row.name === "PUBLIC" ? schemaContents(schema, world) : [schema];
    });
    return dropContainer("DATABASE", live.name, (await Promise.all(contents)).flat());
  },
};
