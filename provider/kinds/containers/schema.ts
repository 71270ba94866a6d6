import { contentsOf } from "../../model/ids";
import { fullName, type Kind, type Properties, type SpecOf } from "../../model/kind";
import { conflictIf } from "../../model/problems";
import { clauses } from "../../sql/literals";
import { cloneOf, cloneStep } from "./cloning";
import {
  alterContainer,
  containerProperties,
  dropContainer,
  liveContainer,
  schemaContents,
} from "./containers";
import { SCHEMAS } from "../../model/listings";
import { name } from "../../model/properties";
import { validateRetention } from "./retention";
import { createClauses, setValue } from "../../model/clauses";
import { flag, reference } from "../../model/values";

const properties = {
  name,
  database: { ...reference("database", 1, ["Database"]), doc: "The database that holds it.", required: true },
  cloneOf: cloneOf(reference("schema", 2, [])),
  managedAccess: { ...flag, doc: "Only the schema's owner grants on the objects in it.", fresh: false },
  ...containerProperties,
} satisfies Properties;

export type SchemaSpec = SpecOf<typeof properties>;

export const schema: Kind<SchemaSpec> = {
  name: "Schema",
  doc: "A schema. It is never rebuilt, and is dropped only when empty.",
  objectType: "SCHEMA",
  namespace: "schema",
  properties,
  listings: [SCHEMAS],

  validate: (spec) => [
    ...validateRetention(spec),
    ...conflictIf(
      spec.name === "INFORMATION_SCHEMA",
      "name",
      "Snowflake owns this schema. Choose another name.",
    ),
  ],

  async observe(spec, world, wanted) {
    const qualified = fullName(schema, spec);
    const row = await world.account.find(SCHEMAS, qualified);
    if (!row) return undefined;
    const live = await liveContainer<SchemaSpec>(properties, qualified, row, world, wanted);
    if (row.options !== undefined)
      setValue(live, "managedAccess", /MANAGED ACCESS/.test(String(row.options)));
    return live;
  },

  async create(spec, world) {
    const qualified = fullName(schema, spec);
    const sql = clauses(
      "CREATE",
      spec.transient && "TRANSIENT",
      `SCHEMA ${qualified}`,
      // Snowflake refuses to clone a schema with its hybrid tables.
      spec.cloneOf && `CLONE ${spec.cloneOf} IGNORE HYBRID TABLES`,
      spec.managedAccess && "WITH MANAGED ACCESS",
      createClauses(properties, spec),
    );
    if (!spec.cloneOf) return [{ sql, createsEmpty: qualified }];
    const clone = await cloneStep(SCHEMAS, { name: qualified, source: spec.cloneOf }, world);
    return [{ sql, touches: [contentsOf(qualified)], ...clone }];
  },

  async alter(change, world) {
    const steps = await alterContainer(schema, change, world);
    if (!change.changed.has("managedAccess")) return steps;
    const action = change.desired.managedAccess ? "ENABLE" : "DISABLE";
    return [...steps, { sql: `ALTER SCHEMA ${change.name} ${action} MANAGED ACCESS` }];
  },

  drop: (_spec, { name: dropped }, world) =>
    dropContainer("SCHEMA", dropped, (now) => schemaContents(dropped, now), world),
};
