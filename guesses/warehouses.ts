// Warehouses, as far as they can be tried without starting one.
import { idleWarehouse, spareWarehouse, sqlCodeOf } from "./fixtures";
import { guess, type Lab, NotTried, type Row, verdict } from "./guess";

async function spareRow(lab: Lab): Promise<Row> {
  return lab.show("WAREHOUSES", await lab.once(spareWarehouse));
}

async function withFallback(lab: Lab): Promise<string> {
  const { name } = await lab.once(idleWarehouse);
  await lab.run(`ALTER WAREHOUSE ${name} SET FALLBACK_WAREHOUSE = ${await lab.once(spareWarehouse)}`);
  return name;
}

async function whileSpareIsRenamed<T>(lab: Lab, look: () => Promise<T>): Promise<T> {
  await lab.renameWarehouse("spare", "other");
  try {
    return await look();
  } finally {
    await lab.renameWarehouse("other", "spare");
  }
}

export const WAREHOUSES = {
  zeroAutoSuspend: guess({
    assumes: "An auto-suspend of 0 reads back as 0.",
    sides: [0, null],
    probe: async (lab) => (await spareRow(lab)).auto_suspend,
  }),

  automaticScaleFactor: guess({
    assumes: "Where query acceleration is on by default, its scale factor is 8.",
    sides: [8, 2],
    ifWrong:
      "The cost estimate's upper end is off for a warehouse that declares no factor. With 2, it is too high.",
    async probe(lab) {
      const row = await spareRow(lab);
      if (String(row.enable_query_acceleration) !== "true") throw new NotTried("not-applicable");
      return Number(row.query_acceleration_max_scale_factor);
    },
  }),

  generationAsResourceConstraint: guess({
    assumes: "A standard warehouse's `resource_constraint` does not name its generation.",
    sides: [false, true],
    probe: async (lab) => String((await spareRow(lab)).resource_constraint).startsWith("STANDARD_GEN"),
  }),

  suspendErrorInScripts: guess({
    assumes: "In Snowflake Scripting, suspending a suspended warehouse gives the SQLCODE 90064.",
    sides: [90064, "other"],
    ifWrong:
      "A scaling task that suspends or resizes a warehouse fails if the warehouse is suspended already.",
    async probe(lab) {
      const code = await sqlCodeOf(lab, `ALTER WAREHOUSE ${await lab.once(spareWarehouse)} SUSPEND`);
      return code === 90064 ? code : "other";
    },
  }),

  sessionFollowsWarehouseRename: guess({
    assumes: "When a warehouse is renamed, other sessions that were using it lose it.",
    sides: [false, true],
    async probe(lab) {
      const spare = await lab.once(spareWarehouse);
      return lab.inOwnSession(async (session) => {
        await session.run(`USE WAREHOUSE ${spare}`);
        const [row] = await whileSpareIsRenamed(lab, () => session.run("SELECT CURRENT_WAREHOUSE() AS NAME"));
        return row?.NAME === lab.names.other;
      });
    },
  }),

  interactiveAutoSuspendDefault: guess({
    assumes: "An interactive warehouse suspends after a day by default.",
    sides: [86400, null],
    probe: async (lab) => (await lab.once(idleWarehouse)).asCreated.auto_suspend,
  }),

  interactiveAutoResumeDefault: guess({
    assumes: "An interactive warehouse resumes by itself by default.",
    sides: [true, false],
    probe: async (lab) => String((await lab.once(idleWarehouse)).asCreated.auto_resume) === "true",
  }),

  lowInteractiveAutoSuspend: guess({
    assumes: "An interactive warehouse's auto-suspend below a day is raised to a day.",
    sides: ["raised", "refused"],
    async probe(lab) {
      const { name } = await lab.once(idleWarehouse);
      await lab.run(`ALTER WAREHOUSE ${name} SET AUTO_SUSPEND = 172800`);
      if ((await lab.ask(`ALTER WAREHOUSE ${name} SET AUTO_SUSPEND = 600`)).code) return "refused";
      return Number((await lab.show("WAREHOUSES", name)).auto_suspend) === 86400 ? "raised" : undefined;
    },
  }),

  interactiveScalingPolicy: guess({
    assumes: "An interactive warehouse refuses `SCALING_POLICY`.",
    sides: ["refused", "accepted"],
    async probe(lab) {
      const set = (name: string): string => `ALTER WAREHOUSE ${name} SET SCALING_POLICY = STANDARD`;
      await lab.run(set(await lab.once(spareWarehouse)));
      return verdict(lab, set((await lab.once(idleWarehouse)).name));
    },
  }),

  fallbackColumn: guess({
    assumes: "`SHOW WAREHOUSES` has no column for the fallback warehouse.",
    sides: [false, true],
    async probe(lab) {
      const row = await lab.show("WAREHOUSES", await lab.once(withFallback));
      return Object.keys(row).some((column) => column.toLowerCase() === "fallback_warehouse");
    },
  }),

  fallbackFollowsRename: guess({
    assumes: "A fallback warehouse that is renamed is no longer the fallback.",
    sides: [false, true],
    async probe(lab) {
      const show = `SHOW PARAMETERS LIKE 'FALLBACK_WAREHOUSE' IN WAREHOUSE ${await lab.once(withFallback)}`;
      const [parameter] = await whileSpareIsRenamed(lab, () => lab.run(show));
      return parameter?.value === lab.names.other;
    },
  }),
};
