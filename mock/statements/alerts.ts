import { authorize, authorizeJob } from "../access/requirements";
import type { Context } from "../account";
import { find } from "../catalog/names";
import type { Job, Path } from "../catalog/types";
import { runAlert } from "../clock/runs";
import { intervalSeconds, schedule } from "../clock/schedule";
import { invalidProperty, invalidValue, invented } from "../errors";
import { type Row, status, tabulate, trueFalse } from "../result";
import { parseBody } from "../scripting/grammar";
import type { Parser } from "../sql/parser";
import { integer, parseOptions, type Reader, type Readers, readProps, text } from "../sql/properties";
import { type Actions, alterStatement, propertyActions } from "./alterations";
import { checkRepeat, JOB_READERS, jobCells, newJob, resumedJob, suspendedJob } from "./jobs";
import { contactActions } from "./labels";
import {
  create,
  type Creation,
  dropStatement,
  type Execution,
  labelClauses,
  parseCreation,
  type Statement,
  type Statements,
} from "./objects";
import { commonCells, describeStatement, showStatement } from "./show";

const wholeMinutes: Reader = (raw, property, ctx) => {
  if ((intervalSeconds(raw.text) ?? 0) % 60 !== 0) throw invalidValue(raw.text, property);
  return schedule(raw, property, ctx);
};

export const ALERT_READERS: Readers = {
  ...JOB_READERS,
  SCHEDULE: wholeMinutes,
  RUNBOOK: text,
  SUSPEND_ALERT_AFTER_NUM_FAILURES: integer(),
};
const COLUMNS = `created_on, name, database_name, schema_name, owner, comment, warehouse, schedule, state, condition,
  action, owner_role_type, runbook, config, was_auto_suspended`;

/** As typed, comments included, without the whitespace around it. */
function parseCondition(p: Parser): string {
  p.expect("EXISTS");
  if (!["SELECT", "WITH", "SHOW", "CALL", "("].includes(p.word(1))) throw p.unexpected(p.peek(1));
  const from = p.peek().end;
  p.group();
  return p.sql.slice(from, p.peek(-1).start).trim();
}

function requireSuspended({ started, name }: Job, { quirks }: Context): void {
  if (started && quirks.alterStartedAlert === "refused")
    throw invented(`Unable to update alert ${name} since it is not suspended.`);
}

/** The copy has every property and label of the original, and is suspended. */
function cloneAlert(creation: Creation, path: Path): Execution {
  return (ctx) => {
    const original = authorize(ctx, "run a task or alert", find<Job>(ctx, "ALERT", path));
    const { props, body, condition, tags, contacts } = structuredClone(original);
    return create<Job>(ctx, creation, (base) => {
      const alert = { ...newJob(base), props, body, condition, tags, contacts };
      authorizeJob(ctx, alert, "create");
      return alert;
    });
  };
}

const createAlert: Statement = (p) => {
  const creation = parseCreation(p, "ALERT", ["OR ALTER"]);
  if (p.accept("CLONE")) return cloneAlert(creation, p.path());
  const assignments = parseOptions(p, labelClauses(p, creation));
  p.expect("IF");
  const condition = p.parenthesized(() => parseCondition(p));
  p.expect("THEN");
  const first = p.peek();
  const body = parseBody(p);
  return (ctx) => {
    if (first.value === "DECLARE" && ctx.quirks.alertWithDeclare === "refused") throw p.unexpected(first);
    const define = (alert: Job): Job => {
      Object.assign(alert, { props: readProps(ctx, "ALERT", ALERT_READERS, assignments), body, condition });
      authorizeJob(ctx, alert, "create");
      return alert;
    };
    return create<Job>(
      ctx,
      creation,
      (base) => define(newJob(base)),
      (draft) => {
        requireSuspended(draft, ctx);
        if (assignments.has("SCHEDULE") !== "SCHEDULE" in draft.props)
          throw invented("An alert cannot gain or lose its schedule.");
        define(draft);
      },
    );
  };
};

const actions: Actions<Job> = {
  ...propertyActions<Job>({
    readers: ALERT_READERS,
    set({ id }, { catalog }, given) {
      if (given.SCHEDULE && !catalog.get(id)!.props.SCHEDULE)
        throw invented("An alert on new data cannot be given a schedule.");
    },
    unset(_alert, _ctx, name) {
      if (name === "SCHEDULE") throw invalidProperty(name, "ALERT");
    },
  }),
  ...contactActions,
  RESUME: () => (alert, ctx) => {
    authorizeJob(ctx, alert, "run");
    Object.assign(alert, resumedJob(ctx, alert));
  },
  SUSPEND: () => (alert, ctx) => Object.assign(alert, suspendedJob(ctx, alert, "USER_SUSPENDED")),
  "MODIFY CONDITION": (p) => {
    const condition = parseCondition(p);
    return (alert) => (alert.condition = condition);
  },
  "MODIFY ACTION": (p) => {
    const body = parseBody(p);
    return (alert) => (alert.body = body);
  },
};

function row(alert: Job, ctx: Context): Partial<Row> {
  const was_auto_suspended = alert.autoSuspended === undefined ? null : trueFalse(alert.autoSuspended);
  return { ...jobCells(alert, ctx), runbook: alert.props.RUNBOOK, was_auto_suspended };
}

export const alerts: Statements = {
  "CREATE ALERT": createAlert,
  "ALTER ALERT": alterStatement("ALERT", actions, {
    before(alert, ctx, action) {
      checkRepeat(alert, ctx, action);
      if (action !== "RESUME" && action !== "SUSPEND") requireSuspended(alert, ctx);
    },
  }),
  "DROP ALERT": dropStatement("ALERT"),
  "EXECUTE ALERT": (p) => {
    const path = p.path();
    return async (ctx) => {
      const alert = authorize(ctx, "run a task or alert", find<Job>(ctx, "ALERT", path));
      authorizeJob(ctx, alert, "run");
      await runAlert(ctx, alert, ctx.account.now());
      return status(`Alert ${alert.name} is scheduled to run immediately.`);
    };
  },
  ...showStatement("ALERTS", { kind: "ALERT", columns: COLUMNS, row }),
  ...describeStatement<Job>("ALERT", (alert, ctx) =>
    tabulate(COLUMNS, [{ ...commonCells(alert, ctx), ...row(alert, ctx) }]),
  ),
};
