// An interactive warehouse that runs. It bills until it is dropped, so these guesses come last.
import { newFilledStaticTable, sqlCodeOf, startedWarehouse, tableFunction } from "./fixtures";
import { type Answer, guess, type Lab, NotTried } from "./guess";

const NOT_BOUND = "010402";

async function read(lab: Lab, relation: string): Promise<Answer> {
  return lab.inOwnSession(async (session) => {
    await session.run(`USE WAREHOUSE ${lab.names.started}`);
    return session.ask(`SELECT label FROM ${relation} WHERE id > 0`);
  });
}

/** A table that the warehouse has answered a query on. */
async function servedTable(lab: Lab): Promise<string> {
  const table = await newFilledStaticTable(lab);
  const { name } = await lab.once(startedWarehouse);
  await lab.run(`ALTER WAREHOUSE ${name} ADD TABLES (${table})`);
  const { code } = await read(lab, table);
  if (code) throw new NotTried("set-up", { statement: "SELECT", code });
  return table;
}

export const RUNNING = {
  interactiveStartsSuspended: guess({
    assumes: "A new interactive warehouse is running.",
    sides: [false, true],
    startsInteractive: true,
    probe: async (lab) => (await lab.once(startedWarehouse)).asCreated.state === "SUSPENDED",
  }),

  queryUnattachedTable: guess({
    assumes: "An interactive warehouse can query a table that is not attached to it.",
    sides: ["accepted", "refused"],
    ifWrong: "Queries on a rebuilt table fail with 010402 until the run has attached it again.",
    startsInteractive: true,
    async probe(lab) {
      await lab.once(servedTable);
      const { code } = await read(lab, await lab.once(newFilledStaticTable));
      if (!code) return "accepted";
      return code === NOT_BOUND ? "refused" : undefined;
    },
  }),

  viewOnInteractiveWarehouse: guess({
    assumes: "An interactive warehouse can query a plain view of an attached table.",
    sides: ["accepted", "refused"],
    startsInteractive: true,
    async probe(lab) {
      const view = await lab.make("VIEW", `AS SELECT id, label FROM ${await lab.once(servedTable)}`);
      return (await read(lab, view)).rows ? "accepted" : "refused";
    },
  }),

  interactiveTypeInHistory: guess({
    assumes: "The query history gives a query on an interactive warehouse the `warehouse_type` INTERACTIVE.",
    sides: ["INTERACTIVE", "STANDARD"],
    ifWrong: "The `fallbackRate` alert of HealthAlerts reads 100%, and fires although no query fell back.",
    startsInteractive: true,
    async probe(lab) {
      await lab.once(servedTable);
      const history = tableFunction(
        lab,
        `QUERY_HISTORY_BY_WAREHOUSE(WAREHOUSE_NAME => '${lab.names.started}')`,
      );
      const types = `SELECT warehouse_type FROM ${history} WHERE query_type = 'SELECT' AND warehouse_type IS NOT NULL`;
      return (await lab.waitFor(async () => (await lab.run(types))[0])).WAREHOUSE_TYPE;
    },
  }),

  resizeErrorInScripts: guess({
    assumes: "In Snowflake Scripting, resizing an interactive warehouse that runs gives the SQLCODE 90094.",
    sides: [90094, "other"],
    ifWrong: "A scaling task that resizes an interactive warehouse fails, and resumes it at its old size.",
    startsInteractive: true,
    async probe(lab) {
      const { name } = await lab.once(startedWarehouse);
      // The size that it has: a larger one would cost more if Snowflake took it.
      const code = await sqlCodeOf(lab, `ALTER WAREHOUSE ${name} SET WAREHOUSE_SIZE = XSMALL`);
      return code === 90094 ? code : "other";
    },
  }),

  // It leaves the warehouse suspended, so it is the very last.
  alterWhileSuspending: guess({
    assumes: "An interactive warehouse's auto-resume and comment can be set while it suspends.",
    sides: ["accepted", "refused"],
    ifWrong: "A resize can fail, which leaves the warehouse at its old size with a cold cache.",
    startsInteractive: true,
    async probe(lab) {
      const { name } = await lab.once(startedWarehouse);
      const set = `ALTER WAREHOUSE ${name} SET COMMENT = 'tried' AUTO_RESUME = FALSE`;
      await lab.run(set);
      await lab.run(`ALTER WAREHOUSE ${name} SUSPEND`);
      if ((await lab.ask(set)).code) return "refused";
      if ((await lab.show("WAREHOUSES", name)).state !== "SUSPENDING") throw new NotTried("not-applicable");
      return "accepted";
    },
  }),
};
