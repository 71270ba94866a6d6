// Tasks and alerts.
import { lastPart, tableFunction } from "./fixtures";
import { guess, type Lab, verdict } from "./guess";

/** Eight days, the longest there is, so that nothing runs by itself. */
const SCHEDULE = "SCHEDULE = '11520 MINUTE'";
const SERVERLESS = "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE = 'XSMALL' USER_TASK_TIMEOUT_MS = 30000";
const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

function taskDefinition(lab: Lab, clauses = SCHEDULE, body = "SELECT 1"): string {
  return `WAREHOUSE = ${lab.names.compute} ${clauses} AS ${body}`;
}

function alertDefinition(lab: Lab, action = "SELECT 1"): string {
  return `WAREHOUSE = ${lab.names.compute} ${SCHEDULE} IF (EXISTS (SELECT 1)) THEN ${action}`;
}

async function newStarted(lab: Lab, type: "TASK" | "ALERT"): Promise<string> {
  const name = await lab.make(type, type === "TASK" ? taskDefinition(lab) : alertDefinition(lab));
  await lab.run(`ALTER ${type} ${name} RESUME`);
  return name;
}

async function repeating(lab: Lab, type: "TASK" | "ALERT"): Promise<"accepted" | "refused"> {
  const alter = `ALTER ${type} ${await newStarted(lab, type)}`;
  if ((await lab.ask(`${alter} RESUME`)).code) return "refused";
  await lab.run(`${alter} SUSPEND`);
  return verdict(lab, `${alter} SUSPEND`);
}

/** A run is over some time after EXECUTE has returned. It leaves its outcome in this table's comment. */
async function newMailbox(lab: Lab): Promise<{ send(text: string): string; read(): Promise<string> }> {
  const table = await lab.make("TABLE", "(id INT)");
  return {
    send: (text) => `COMMENT ON TABLE ${table} IS '${text}';`,
    read: () => lab.waitFor(async () => String((await lab.show("TABLES", table)).comment ?? "") || undefined),
  };
}

export const JOBS = {
  taskStateCase: guess({
    assumes: "A task's state is listed in lower case.",
    sides: ["lower", "capitalized"],
    async probe(lab) {
      const { state } = await lab.show("TASKS", await lab.make("TASK", taskDefinition(lab)));
      return { suspended: "lower", Suspended: "capitalized" }[String(state)];
    },
  }),

  bodyKeepsSemicolon: guess({
    assumes: "The body of a task or alert reads back without its last semicolon.",
    sides: [false, true],
    async probe(lab) {
      const task = await lab.make("TASK", taskDefinition(lab, SCHEDULE, "BEGIN SELECT 1; END;"));
      return /;\s*$/.test(String((await lab.show("TASKS", task)).definition));
    },
  }),

  serverlessWarehouse: guess({
    assumes: "The warehouse of a serverless task or alert is listed as NULL, and not as the text `null`.",
    sides: [null, "null"],
    async probe(lab) {
      return (await lab.show("TASKS", await lab.make("TASK", `${SERVERLESS} AS SELECT 1`))).warehouse;
    },
  }),

  taskAutocommit: guess({
    assumes: "A task can set `AUTOCOMMIT = TRUE` as a session parameter.",
    sides: ["accepted", "refused"],
    ifWrong:
      "On an account with AUTOCOMMIT off, the tasks of FanIn and HotColdTiering cannot be made to write.",
    async probe(lab) {
      await lab.make("TASK", taskDefinition(lab, "TIMEZONE = 'UTC'"));
      return verdict(lab, `CREATE TASK ${lab.newName()} ${taskDefinition(lab, "AUTOCOMMIT = TRUE")}`);
    },
  }),

  replaceStartedRoot: guess({
    assumes: "A root task that is started cannot be replaced.",
    sides: ["refused", "accepted"],
    async probe(lab) {
      return verdict(lab, `CREATE OR REPLACE TASK ${await newStarted(lab, "TASK")} ${taskDefinition(lab)}`);
    },
  }),

  repeatedTaskState: guess({
    assumes: "Suspending a suspended task, or resuming a started one, is harmless.",
    sides: ["accepted", "refused"],
    ifWrong: "A change to a task fails if it finds the task in the state that it asks for.",
    probe: (lab) => repeating(lab, "TASK"),
  }),

  repeatedAlertState: guess({
    assumes: "Suspending a suspended alert, or resuming a started one, is harmless.",
    sides: ["accepted", "refused"],
    ifWrong: "A change to an alert fails if it finds the alert in the state that it asks for.",
    probe: (lab) => repeating(lab, "ALERT"),
  }),

  alterStartedAlert: guess({
    assumes: "An alert that is started cannot be changed.",
    sides: ["refused", "accepted"],
    async probe(lab) {
      return verdict(lab, `ALTER ALERT ${await newStarted(lab, "ALERT")} MODIFY ACTION SELECT 2`);
    },
  }),

  bareLastWeekday: guess({
    assumes: "A bare `L` as the weekday of a cron schedule is refused, although the documentation allows it.",
    sides: ["refused", "Saturday", "Sunday"],
    ifWrong:
      "The provider reads it as Saturday. With another day, the cost estimate and a scaling schedule's current window are off.",
    async probe(lab) {
      const on = (weekday: string): string => `SCHEDULE = 'USING CRON 0 12 * * ${weekday} UTC'`;
      const task = await lab.make("TASK", taskDefinition(lab, on("5L")));
      for (const action of ["RESUME", "SUSPEND"]) await lab.run(`ALTER TASK ${task} ${action}`);
      for (const action of [`SET ${on("L")}`, "RESUME"])
        if ((await lab.ask(`ALTER TASK ${task} ${action}`)).code) return "refused";
      const history = tableFunction(lab, `TASK_HISTORY(TASK_NAME => '${lastPart(task)}')`);
      const coming = `SELECT scheduled_time FROM ${history} WHERE state = 'SCHEDULED' AND database_name = '${lab.names.database}'`;
      const next = await lab.waitFor(async () => (await lab.run(coming))[0]);
      await lab.run(`ALTER TASK ${task} SUSPEND`);
      return WEEKDAYS[new Date(String(next.SCHEDULED_TIME)).getUTCDay()];
    },
  }),

  alertWithDeclare: guess({
    assumes: "An alert's action can be a block that starts with `DECLARE`.",
    sides: ["accepted", "refused"],
    ifWrong: "No alert of HealthAlerts can be created.",
    async probe(lab) {
      await lab.make("ALERT", alertDefinition(lab));
      const [mailbox, alert] = [await newMailbox(lab), lab.newName()];
      const action = `DECLARE report VARCHAR; BEGIN ${mailbox.send("accepted")} END`;
      if ((await lab.ask(`CREATE ALERT ${alert} ${alertDefinition(lab, action)}`)).code) return "refused";
      // CREATE ALERT does not check all of an action.
      await lab.run(`EXECUTE ALERT ${alert}`);
      return mailbox.read();
    },
  }),

  serverlessResultScan: guess({
    assumes: "A serverless task can scan the result of `SHOW`.",
    sides: ["accepted", "refused"],
    ifWrong: "Each run of a scaling task that resizes a warehouse fails, unless the task has a warehouse.",
    async probe(lab) {
      const mailbox = await newMailbox(lab);
      const scan =
        `DECLARE found VARCHAR; BEGIN SHOW WAREHOUSES LIKE '${lab.names.compute}'; ` +
        'SELECT "name" INTO :found FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()));';
      await lab.run(`${scan} END`);
      const body = `${scan} ${mailbox.send("accepted")} EXCEPTION WHEN OTHER THEN ${mailbox.send("refused")} END`;
      await lab.run(`EXECUTE TASK ${await lab.make("TASK", `${SERVERLESS} AS ${body}`)}`);
      return mailbox.read();
    },
  }),
};
