// What several probes need. Those without arguments are meant for `lab.once`.
import { type Lab, NotTried, type Row } from "./guess";

/** Long, so that nothing refreshes by itself if the probe is killed. */
export const LAG = "TARGET_LAG = '7 days'";

export interface Created {
  name: string;
  asCreated: Row;
}

export function newTable(lab: Lab): Promise<string> {
  return lab.make("TABLE", "(id INT, label VARCHAR) AS SELECT 1, 'a'");
}

export function newStaticTable(lab: Lab): Promise<string> {
  return lab.make("INTERACTIVE TABLE", "(id INT, label VARCHAR) CLUSTER BY (id)");
}

export async function newFilledStaticTable(lab: Lab): Promise<string> {
  return lab.make("INTERACTIVE TABLE", `CLUSTER BY (id) AS SELECT * FROM ${await lab.once(newTable)}`);
}

export async function newRefreshingTable(lab: Lab, query?: string): Promise<string> {
  const warehouses = `WAREHOUSE = ${lab.names.compute} INITIALIZATION_WAREHOUSE = ${lab.names.compute}`;
  const select = query ?? `SELECT * FROM ${await lab.once(newTable)}`;
  return lab.make("INTERACTIVE TABLE", `CLUSTER BY (id) ${LAG} ${warehouses} AS ${select}`);
}

export async function newDynamicTable(lab: Lab, clauses = "", source?: string): Promise<string> {
  const query = `SELECT id FROM ${source ?? (await lab.once(newTable))}`;
  return lab.make("DYNAMIC TABLE", `${LAG} WAREHOUSE = ${lab.names.compute} ${clauses} AS ${query}`);
}

export function newDatabaseRole(lab: Lab): Promise<string> {
  const name = `${lab.names.database}.READER`;
  return lab.run(`CREATE DATABASE ROLE ${name}`).then(() => name);
}

export function newMaskingPolicy(lab: Lab): Promise<string> {
  return lab.make("MASKING POLICY", "AS (label VARCHAR) RETURNS VARCHAR -> '*'");
}

export function policyReferences(lab: Lab, table: string): string {
  const subject = `REF_ENTITY_NAME => '${table}', REF_ENTITY_DOMAIN => 'TABLE'`;
  return `SELECT * FROM ${tableFunction(lab, `POLICY_REFERENCES(${subject})`)}`;
}

export function tableFunction(lab: Lab, call: string): string {
  return `TABLE(${lab.names.database}.INFORMATION_SCHEMA.${call})`;
}

export function lastPart(name: string): string {
  return name.slice(name.lastIndexOf(".") + 1);
}

/** The `text` cell in upper case, with single spaces and no closing semicolon. */
export function textOf({ text }: Row): string {
  // It is empty for a role that may not see the definition.
  if (!text) throw new NotTried("privilege");
  return String(text)
    .toUpperCase()
    .replace(/\s+/g, " ")
    .replace(/[ ;]+$/, "");
}

export function spareWarehouse(lab: Lab): Promise<string> {
  return lab.create("spare", "AUTO_SUSPEND = 0 AUTO_RESUME = FALSE INITIALLY_SUSPENDED = TRUE");
}

/** It is made with the default auto-resume, which is then turned off so that nothing can start it. */
export async function idleWarehouse(lab: Lab): Promise<Created> {
  const name = await lab.create("idle", "WAREHOUSE_SIZE = XSMALL INITIALLY_SUSPENDED = TRUE");
  const asCreated = await lab.show("WAREHOUSES", name);
  await lab.run(`ALTER WAREHOUSE ${name} SET AUTO_RESUME = FALSE`);
  return { name, asCreated };
}

/** Each start bills an hour, so it is started here and nowhere else. */
export async function startedWarehouse(lab: Lab): Promise<Created> {
  const name = await lab.create(
    "started",
    "WAREHOUSE_SIZE = XSMALL AUTO_SUSPEND = 86400 AUTO_RESUME = FALSE",
  );
  const asCreated = await lab.show("WAREHOUSES", name);
  await lab.run(`ALTER WAREHOUSE ${name} RESUME IF SUSPENDED`);
  await lab.waitFor(async () => (await lab.show("WAREHOUSES", name)).state === "STARTED" || undefined);
  return { name, asCreated };
}

/** The SQLCODE that a Snowflake Scripting block gets for a statement that should fail. */
export async function sqlCodeOf(lab: Lab, statement: string): Promise<number> {
  const [row = {}] = await lab.run(
    `BEGIN ${statement}; RETURN 0; EXCEPTION WHEN STATEMENT_ERROR THEN RETURN SQLCODE; END`,
  );
  const code = Number(Object.values(row)[0]);
  if (code === 0) throw new NotTried("not-applicable");
  return code;
}
