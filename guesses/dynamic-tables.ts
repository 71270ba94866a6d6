import { LAG, newDynamicTable, newTable, textOf } from "./fixtures";
import { guess, type Lab, NotTried, type Row, verdict } from "./guess";

/** It is never loaded, which saves seconds. */
const UNLOADED = "INITIALIZE = ON_SCHEDULE";

async function plainRow(lab: Lab): Promise<Row> {
  return lab.show("DYNAMIC TABLES", await lab.once(newDynamicTable));
}

async function newUnscheduledTable(lab: Lab): Promise<string> {
  const table = await newDynamicTable(lab, UNLOADED);
  await lab.run(`ALTER DYNAMIC TABLE ${table} SET SCHEDULER = DISABLE`);
  return table;
}

export const DYNAMIC_TABLES = {
  autoRefreshMode: guess({
    assumes: "For a simple query, the refresh mode `AUTO` becomes `ADAPTIVE`.",
    sides: ["ADAPTIVE", "INCREMENTAL"],
    probe: async (lab) => (await plainRow(lab)).refresh_mode,
  }),

  configuredRefreshModeColumn: guess({
    assumes: "`SHOW DYNAMIC TABLES` has the column `configured_refresh_mode`.",
    sides: [true, false],
    probe: async (lab) => "configured_refresh_mode" in (await plainRow(lab)),
  }),

  activeSchedulingState: guess({
    assumes: "A dynamic table that is not suspended is `ACTIVE`.",
    sides: ["ACTIVE", "RUNNING"],
    probe: async (lab) => (await plainRow(lab)).scheduling_state,
  }),

  repeatedTableResume: guess({
    assumes: "Resuming a dynamic table that is not suspended is harmless.",
    sides: ["accepted", "refused"],
    ifWrong:
      "A run that resumes several tables of a pipeline can fail, since resuming one resumes those that read it.",
    async probe(lab) {
      const alter = `ALTER DYNAMIC TABLE ${await newDynamicTable(lab, UNLOADED)}`;
      for (const action of ["SUSPEND", "RESUME"]) await lab.run(`${alter} ${action}`);
      return verdict(lab, `${alter} RESUME`);
    },
  }),

  disabledSchedulerLag: guess({
    assumes: "With the scheduler disabled, the lag is listed as NULL.",
    sides: [null, ""],
    probe: async (lab) => (await lab.show("DYNAMIC TABLES", await newUnscheduledTable(lab))).target_lag,
  }),

  lagEnablesScheduler: guess({
    assumes: "Setting a lag is enough to enable a disabled scheduler.",
    sides: [true, false],
    async probe(lab) {
      const table = await newUnscheduledTable(lab);
      if ((await lab.ask(`ALTER DYNAMIC TABLE ${table} SET ${LAG}`)).code) return false;
      return (await lab.show("DYNAMIC TABLES", table)).scheduler !== "DISABLE";
    },
  }),

  raiseLagAboveReader: guess({
    assumes: "A dynamic table cannot be given a longer lag than one that reads it.",
    sides: ["refused", "accepted"],
    async probe(lab) {
      const source = await newDynamicTable(lab, UNLOADED);
      await newDynamicTable(lab, UNLOADED, source);
      await lab.run(`ALTER DYNAMIC TABLE ${source} SET TARGET_LAG = '6 days'`);
      return verdict(lab, `ALTER DYNAMIC TABLE ${source} SET TARGET_LAG = '8 days'`);
    },
  }),

  frozenWhereColumn: guess({
    assumes: "A frozen region reads back as a whole clause, with its keywords.",
    sides: ["clause", "expression"],
    async probe(lab) {
      const table = await newDynamicTable(lab, `${UNLOADED} IMMUTABLE WHERE (id < 0)`);
      const { frozen_where: frozen, immutable_where: immutable } = await lab.show("DYNAMIC TABLES", table);
      const cell = String(frozen ?? immutable);
      if (!/id < 0/i.test(cell)) return undefined;
      return /WHERE/i.test(cell) ? "clause" : "expression";
    },
  }),

  textFollowsAlter: guess({
    assumes: "A dynamic table's `text` shows later changes to its settings.",
    sides: [true, false],
    async probe(lab) {
      const table = await newDynamicTable(lab, UNLOADED);
      await lab.run(`ALTER DYNAMIC TABLE ${table} SET TARGET_LAG = '6 days'`);
      return textOf(await lab.show("DYNAMIC TABLES", table)).includes("'6 DAYS'");
    },
  }),

  widenedSource: guess({
    assumes: "A dynamic table that names a column fails to refresh once the source has widened it.",
    sides: ["fails", "works"],
    async probe(lab) {
      const source = await lab.make("TABLE", "(id VARCHAR(1)) AS SELECT 'a'");
      const refresh = `ALTER DYNAMIC TABLE ${await newDynamicTable(lab, "", source)} REFRESH`;
      await lab.run(refresh);
      await lab.run(`ALTER TABLE ${source} ALTER COLUMN id SET DATA TYPE VARCHAR(2)`);
      // Without a new row, the refresh has nothing to do. The COMMIT is for an account with AUTOCOMMIT off.
      await lab.run(`BEGIN INSERT INTO ${source} VALUES ('b'); COMMIT; END`);
      return (await lab.ask(refresh)).rows ? "works" : "fails";
    },
  }),

  streamAfterNewQuery: guess({
    assumes:
      "A stream on a dynamic table does not go stale when `CREATE OR ALTER` gives the table a new query.",
    sides: ["kept", "stale"],
    async probe(lab) {
      const mode = "REFRESH_MODE = INCREMENTAL";
      const table = await newDynamicTable(lab, mode);
      const stream = await lab.make("STREAM", `ON DYNAMIC TABLE ${table}`);
      const isStale = async (): Promise<boolean> =>
        String((await lab.show("STREAMS", stream)).stale) === "true";
      if (await isStale()) throw new NotTried("not-applicable");
      const query = `SELECT id FROM ${await lab.once(newTable)} WHERE id > 0`;
      await lab.run(
        `CREATE OR ALTER DYNAMIC TABLE ${table} ${LAG} WAREHOUSE = ${lab.names.compute} ${mode} AS ${query}`,
      );
      await lab.run(`ALTER DYNAMIC TABLE ${table} REFRESH`);
      return (await isStale()) ? "stale" : "kept";
    },
  }),
};
