// Declares objects.json as a user would: with resources as references, and in sf.sql.
const pulumi = require("@pulumi/pulumi");
const sf = require("pulumi-snowplan");

const SQL_PROPERTIES = ["query", "body", "condition", "action"];
const resources = new Map();

const variant = process.env.BENCH_VARIANT;
let arrival = Promise.resolve();

if (variant === "transform") pulumi.runtime.registerResourceTransform(({ props, opts }) => ({ props, opts }));

/** Each comes by itself, a moment after the one before. */
function late(value) {
  arrival = arrival.then(() => new Promise((resolve) => setTimeout(resolve, 1, value)));
  return pulumi.output(arrival);
}

function linked(property, value) {
  if (property === "name") return value;
  if (property === "comment" && variant === "late" && resources.size % 10 === 0) return late(value);
  if (Array.isArray(value)) return value.map((item) => linked(property, item));
  if (!SQL_PROPERTIES.includes(property)) return resources.get(value) ?? value;
  const [before, table, after] = value.split(/(\w+\.\w+\.\w+)/);
  return sf.sql([before, after], resources.get(table));
}

for (const { kind, key, args } of require("./objects.json")) {
  const entries = Object.entries(args).map(([property, value]) => [property, linked(property, value)]);
  resources.set(key, new sf[kind](key, Object.fromEntries(entries)));
}
