// A real account for the runner. Every account-level name gets a prefix of its own on the way out and loses
// it on the way back, so the cases read as they do on the mock and can touch nothing that was there before.
import { randomBytes } from "node:crypto";
import { onTestFinished } from "vitest";
import { kindNamed } from "../../provider/kinds";
import { identityKeys } from "../../provider/model/kind";
import { Connection } from "../../provider/snowflake/connection";
import { resolveConnection } from "../../provider/snowflake/credentials";
import { quoteName, storedName } from "../../provider/sql/identifiers";
import { SimulatedStack } from "../../tools/simulator/stack";
import { isRead } from "../../tools/simulator/statements";
import { withExpectations } from "../support/expectations";

/** In the order in which they can be dropped. */
const ACCOUNT_LEVEL = [
  "REPLICATION GROUP",
  "DATABASE",
  "WAREHOUSE",
  "RESOURCE MONITOR",
  "NOTIFICATION INTEGRATION",
  "USER",
  "ROLE",
];
const CREATES = new RegExp(`^CREATE (?:[A-Z]+ )*?(?:${ACCOUNT_LEVEL.join("|")}) ("[^"]+"|\\w+)`);
const LISTS_ACCOUNT = new RegExp(`^SHOW (${ACCOUNT_LEVEL.join("|")}|INTEGRATION)S$`);

function mapText(value, change) {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapText(item, change));
  if (!value || typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, key === "kind" ? item : mapText(item, change)]),
  );
}

export async function startAccount({ config = {} } = {}) {
  const prefix = `SNOWPLAN_${randomBytes(4).toString("hex").toUpperCase()}_`;
  const names = new Set<string>();
  const scoped = (value) => {
    const known = new RegExp(
      `(?<![\\w$-])(?:${[...names].map((name) => name.replace(/\W/g, "\\$&")).join("|") || "(?!)"})(?![\\w$-])`,
      "gi",
    );
    return mapText(value, (text) => text.replace(known, `${prefix}$&`));
  };
  const unscoped = (value) => mapText(value, (text) => text.replaceAll(prefix, ""));
  const guard = (sql) => {
    if (!isRead(sql) && !sql.includes(prefix))
      throw new Error(`Not sent, as it is outside the scratch objects: ${sql}`);
  };

  const settings = resolveConnection(() => undefined, process.env);
  const connection = new Connection(settings, {
    concurrency: 8,
    deadlineSeconds: 900,
    readDeadlineSeconds: 100,
  });
  const session = { warehouse: `${prefix}SCRATCH` };
  await connection.execute(
    `CREATE WAREHOUSE ${session.warehouse} AUTO_SUSPEND = 60 INITIALLY_SUSPENDED = TRUE`,
  );
  onTestFinished(async () => {
    for (const objectType of ACCOUNT_LEVEL) {
      const own = (await connection.execute(`SHOW ${objectType}S`)).filter(({ name }) =>
        String(name).startsWith(prefix),
      );
      for (const { name } of own) await connection.execute(`DROP ${objectType} ${quoteName(String(name))}`);
    }
    await connection.close();
  });

  async function execute(statement) {
    const created = CREATES.exec(statement)?.[1];
    if (created) names.add(storedName(created));
    const sql = scoped(statement);
    guard(sql);
    const rows = await connection.execute(sql, { ...session, isolated: Boolean(created) });
    const isOwn = ({ name }) => name.startsWith(prefix) && name !== session.warehouse;
    return unscoped(LISTS_ACCOUNT.test(sql) ? rows.filter(isOwn) : rows);
  }

  let sent: string[] = [];
  const beforeStatement = (sql) => {
    guard(sql);
    sent.push(sql);
  };

  const inner = new SimulatedStack({ env: process.env, config, beforeStatement });
  const deploying = (method) => async (resources, env, options) => {
    for (const { kind, name } of Object.values(resources)) {
      if (identityKeys(kindNamed(kind)).join() === "name") names.add(storedName(name));
    }
    return unscoped(await inner[method](scoped(resources), env, options));
  };
  const stack = {
    state: inner.state,
    preview: deploying("preview"),
    up: deploying("up"),
    refresh: () => inner.refresh(),
    destroy: (env) => inner.destroy(env),
  };
  return withExpectations({ stack, execute, sent: () => unscoped(sent), clearSent: () => (sent = []) });
}
