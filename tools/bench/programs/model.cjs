// The baseline: a model of a provider that reads each object by itself. For each operation it sends, one after
// another, as many statements as the Terraform provider v2.20 does by its source. The mock takes the same time
// over every statement, so one cheap statement stands for them all.
const { dirname } = require("node:path");

const built = dirname(require.resolve("pulumi-snowplan/provider"));
const { Connection } = require(`${built}/snowflake/connection`);
const { resolveConnection } = require(`${built}/snowflake/credentials`);

const STATEMENT = "SHOW DATABASES LIKE 'SHOP'";

// A read includes the second SHOW PARAMETERS of a plan. Kinds that it lacks count as its cheapest.
const CHEAPEST = { create: 2, read: 1, update: 2 };
const COUNTS = {
  Database: { create: 5, read: 5, update: 5 },
  Schema: { create: 4, read: 4, update: 4 },
  Warehouse: { create: 3, read: 3, update: 3 },
  InteractiveWarehouse: { create: 3, read: 3, update: 3 },
  // There, these two are properties of the warehouse, and are read with it.
  AttachedTable: { create: 1, read: 0, update: 1 },
  FallbackWarehouse: { create: 1, read: 0, update: 1 },
  Table: { create: 4, read: 3, update: 4 },
  MaterializedView: { create: 3, read: 1, update: 2 },
  Task: { create: 5, read: 3, update: 9 },
  Alert: { create: 3, read: 1, update: 6 },
};
const CHILD_TASK = { create: 8, read: 3, update: 11 };

const connection = new Connection(
  resolveConnection(() => undefined, process.env),
  { concurrency: 256, deadlineSeconds: 60, readDeadlineSeconds: 60 },
);

async function send(operation, { kind, after }) {
  const counts = { delete: 1, ...(after ? CHILD_TASK : (COUNTS[kind] ?? CHEAPEST)) };
  for (let sent = 0; sent < counts[operation]; sent++) await connection.execute(STATEMENT);
}

exports.create = (inputs) => send("create", inputs).then(() => ({ id: inputs.key, outs: inputs }));
exports.read = (id, props) => send("read", props).then(() => ({ id, props }));
exports.update = (_id, _olds, news) => send("update", news).then(() => ({ outs: news }));
exports.delete = (_id, props) => send("delete", props);
