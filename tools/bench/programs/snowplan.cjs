// Declares objects.json as a user would: with resources as references, and in sf.sql.
const sf = require("pulumi-snowplan");

const SQL_PROPERTIES = ["query", "body", "condition", "action"];
const resources = new Map();

function linked(property, value) {
  if (property === "name") return value;
  if (Array.isArray(value)) return value.map((item) => linked(property, item));
  if (!SQL_PROPERTIES.includes(property)) return resources.get(value) ?? value;
  const [before, table, after] = value.split(/(\w+\.\w+\.\w+)/);
  return sf.sql([before, after], resources.get(table));
}

for (const { kind, key, args } of require("./objects.json")) {
  const entries = Object.entries(args).map(([property, value]) => [property, linked(property, value)]);
  resources.set(key, new sf[kind](key, Object.fromEntries(entries)));
}
