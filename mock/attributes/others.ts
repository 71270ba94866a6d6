// The attributes of everything but tables and views.
import { withDefaults } from "../quirks";
import { ALERT_READERS } from "../statements/alerts";
import { containerReaders } from "../statements/containers";
import { EMAIL_READERS } from "../statements/notifications";
import { policyReaders } from "../statements/policies";
import { LIFECYCLE } from "../statements/policy-uses";
import { GROUP_READERS } from "../statements/replication-groups";
import { MONITOR_READERS } from "../statements/resource-monitors";
import { ROLE_READERS } from "../statements/roles";
import { TASK_READERS } from "../statements/tasks";
import { warehouseReaders } from "../statements/warehouse-properties";
import { type Attribute, type Example, helper, HELPERS, Lister, type Subject, type Witness } from "./model";

const EMAIL = helper("NOTIFICATION INTEGRATION", "TYPE = EMAIL ENABLED = TRUE");

function whileSuspended(it: Lister, attributes: Attribute[]): Attribute[] {
  const state = it.action(it.subject.started ? "SUSPEND" : "RESUME", it.listed("state"));
  const around = (set: string[]): string[] =>
    it.subject.started ? [it.alter("SUSPEND"), ...set, it.alter("RESUME")] : set;
  return [...attributes.map((attribute) => ({ ...attribute, set: around(attribute.set) })), state];
}

const JOB_EXAMPLES = {
  WAREHOUSE: { example: helper("WAREHOUSE") },
  SCHEDULE: { example: "'77 MINUTE'" },
  CONFIG: { example: `'{"by": "hand"}'` },
};

/** For a root task with a schedule. */
export function ofTask(subject: Subject): Attribute[] {
  const it = new Lister("TASK", subject);
  const serverless = (value: string): { example: Example } => ({
    example: [[it.alter("UNSET WAREHOUSE")], value],
  });
  const follower = (name: string, link: string, witness: Witness): Attribute => ({
    name,
    set: [`CREATE TASK ${it.container}.${HELPERS} ${link} ${subject.name} AS SELECT 1`],
    ...witness,
  });
  return whileSuspended(it, [
    ...it.properties(TASK_READERS, {
      ...JOB_EXAMPLES,
      // It is set on another task, below.
      FINALIZE: "left out",
      OVERLAP_POLICY: { example: "ALLOW_ALL_OVERLAP" },
      ERROR_INTEGRATION: { example: EMAIL },
      SUCCESS_INTEGRATION: { example: EMAIL },
      TARGET_COMPLETION_INTERVAL: serverless("'7 MINUTE'"),
      USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE: serverless("SMALL"),
      SERVERLESS_TASK_MAX_STATEMENT_SIZE: { example: "LARGE" },
      // A task can only turn it on, which shows in its level.
      AUTOCOMMIT: { example: "TRUE", column: "level" },
    }),
    follower("FINALIZE", "FINALIZE =", it.listed("task_relations")),
    follower("ADD AFTER", "AFTER", { ...it.listed("predecessors"), where: { name: HELPERS } }),
    it.action("MODIFY AS", it.listed("definition"), "SELECT 'by hand'"),
    it.action("MODIFY WHEN", it.listed("condition"), "7 = 7"),
    it.action("SET EXECUTE AS USER", it.listed("execute_as_user"), helper("USER")),
    it.tag(),
    it.contact(),
    ...it.grants("MONITOR"),
  ]);
}

/** For an alert with a schedule. */
export function ofAlert(subject: Subject): Attribute[] {
  const it = new Lister("ALERT", subject);
  return whileSuspended(it, [
    // No statement of Snowflake's is known to show the failure limit.
    ...it.properties(ALERT_READERS, { ...JOB_EXAMPLES, SUSPEND_ALERT_AFTER_NUM_FAILURES: "left out" }),
    it.action("MODIFY CONDITION", it.listed("condition"), "EXISTS (SELECT 'by hand')"),
    it.action("MODIFY ACTION", it.listed("action"), "SELECT 'by hand'"),
    it.tag(),
    it.contact(),
    ...it.grants("MONITOR"),
  ]);
}

export function ofWarehouse(subject: Subject, type: "STANDARD" | "INTERACTIVE" | "ADAPTIVE"): Attribute[] {
  const it = new Lister("WAREHOUSE", subject);
  const after = (action: string, value: string): { example: Example } => ({
    example: [[it.alter(action)], value],
  });
  // Whichever state it is in, it ends up suspended.
  const suspend = [it.alter("RESUME IF SUSPENDED"), it.alter("SUSPEND")];
  const size: Example = type === "INTERACTIVE" ? [[...suspend, "CALL SYSTEM$WAIT(1)"], "LARGE"] : "LARGE";
  const attributes = it.properties(warehouseReaders(type, withDefaults()), {
    WAREHOUSE_TYPE: { example: type === "ADAPTIVE" ? "STANDARD" : "ADAPTIVE", column: "type" },
    WAREHOUSE_SIZE: { example: size, column: "size" },
    MIN_CLUSTER_COUNT: after("SET MAX_CLUSTER_COUNT = 7", "7"),
    AUTO_SUSPEND: { example: "777777" },
    AUTO_RESUME: { example: "FALSE" },
    SCALING_POLICY: { example: "ECONOMY" },
    ENABLE_QUERY_ACCELERATION: { example: "FALSE" },
    GENERATION: { example: "'1'" },
    RESOURCE_CONSTRAINT: after(
      "SET WAREHOUSE_TYPE = 'SNOWPARK-OPTIMIZED' WAREHOUSE_SIZE = LARGE",
      "MEMORY_64X",
    ),
    RESOURCE_MONITOR: { example: helper("RESOURCE MONITOR") },
    FALLBACK_WAREHOUSE: { example: helper("WAREHOUSE") },
  });
  const [makeTable, table] = helper("INTERACTIVE TABLE", "(id INT) CLUSTER BY (id)");
  const own = {
    STANDARD: [{ name: "SUSPEND", set: [...suspend, "CALL SYSTEM$WAIT(1)"], ...it.listed("state") }],
    INTERACTIVE: [it.action("ADD TABLES", it.listed("tables"), [makeTable, `(${table})`])],
    ADAPTIVE: [it.action("DISABLE", it.listed("state"))],
  };
  return [...attributes, ...own[type], it.tag(), ...it.grants("USAGE")];
}

export function ofContainer(subject: Subject, kind: "DATABASE" | "SCHEMA"): Attribute[] {
  const it = new Lister(kind, subject);
  const [makeRole, role] = helper("ROLE");
  const bulk = (name: string, what: string): Attribute => ({
    name: `${name} GRANT`,
    set: [...makeRole, `GRANT ${what} TABLES IN ${kind} ${subject.name} TO ROLE ${role}`],
    read: `SHOW ${name} GRANTS IN ${kind} ${subject.name}`,
    column: "grantee_name",
  });
  return [
    ...it.properties(containerReaders(kind), {
      OBJECT_VISIBILITY: { example: "PRIVILEGED" },
      SERVERLESS_TASK_MAX_STATEMENT_SIZE: { example: "LARGE" },
    }),
    ...(kind === "SCHEMA" ? [it.action("ENABLE MANAGED ACCESS", it.listed("options"))] : []),
    bulk("FUTURE", "SELECT ON FUTURE"),
    bulk("INHERITED", "INHERITED SELECT ON ALL"),
    it.tag(),
    it.contact(),
    ...it.grants("USAGE"),
  ];
}

export function ofRole(subject: Subject): Attribute[] {
  const it = new Lister("ROLE", subject);
  const set = [`GRANT MONITOR USAGE ON ACCOUNT TO ROLE ${subject.name}`];
  const held = { name: "A PRIVILEGE", set, read: `SHOW GRANTS TO ROLE ${subject.name}`, column: "privilege" };
  return [...it.properties(ROLE_READERS), held, it.tag(), ...it.grants("")];
}

export function ofIntegration(subject: Subject): Attribute[] {
  const it = new Lister("INTEGRATION", subject);
  const described = (property: string): Witness => ({
    read: `DESCRIBE INTEGRATION ${subject.name}`,
    where: { property },
    column: "property_value",
  });
  const address = "('by.hand@example.com')";
  const clear = (property: string): string[] => [it.alter(`UNSET ${property}`)];
  const special = {
    ENABLED: { example: "FALSE" },
    ALLOWED_RECIPIENTS: {
      ...described("ALLOWED_RECIPIENTS"),
      example: [clear("DEFAULT_RECIPIENTS"), address] satisfies Example,
    },
    DEFAULT_RECIPIENTS: {
      ...described("DEFAULT_RECIPIENTS"),
      example: [clear("ALLOWED_RECIPIENTS"), address] satisfies Example,
    },
    DEFAULT_SUBJECT: described("DEFAULT_SUBJECT"),
  };
  return [...it.properties(EMAIL_READERS, special), it.tag(), ...it.grants("USAGE")];
}

/** For a policy with no tier, or the tier COOL. */
export function ofLifecyclePolicy(subject: Subject): Attribute[] {
  const it = new Lister(LIFECYCLE, subject);
  const described = (column: string): Witness => ({
    read: `DESCRIBE ${LIFECYCLE} ${subject.name}`,
    where: undefined,
    column,
  });
  return [
    ...it.properties(policyReaders(LIFECYCLE), {
      ARCHIVE_TIER: described("archive_tier"),
      ARCHIVE_FOR_DAYS: {
        ...described("archive_for_days"),
        example: [[it.alter("SET ARCHIVE_TIER = COOL")], "777"],
      },
    }),
    it.action("SET BODY", described("body"), "-> 7 = 8"),
    it.tag(),
    ...it.grants("APPLY"),
  ];
}

export function ofResourceMonitor(subject: Subject): Attribute[] {
  const it = new Lister("RESOURCE MONITOR", subject);
  const [makeUser, user] = helper("USER");
  return [
    ...it.properties(MONITOR_READERS, {
      CREDIT_QUOTA: { example: "777" },
      FREQUENCY: { example: "YEARLY START_TIMESTAMP = IMMEDIATELY" },
      START_TIMESTAMP: { example: "'2077-07-07' FREQUENCY = MONTHLY", column: "start_time" },
      END_TIMESTAMP: { example: "'2078-07-07'", column: "end_time" },
      NOTIFY_USERS: { example: [makeUser, `(${user})`] },
    }),
    it.action("TRIGGERS", it.listed("notify_at"), "ON 77 PERCENT DO NOTIFY"),
    ...it.grants("MONITOR"),
  ];
}

/** For a group that replicates databases. */
export function ofReplicationGroup(subject: Subject): Attribute[] {
  const it = new Lister("REPLICATION GROUP", subject);
  const [makeDatabase, database] = helper("DATABASE");
  const databases = { read: `SHOW DATABASES IN REPLICATION GROUP ${subject.name}`, column: "name" };
  const types = "OBJECT_TYPES = DATABASES, INTEGRATIONS ALLOWED_INTEGRATION_TYPES = API INTEGRATIONS";
  return [
    // SHOW REPLICATION GROUPS has no column for the error integration.
    ...it.properties(GROUP_READERS, {
      REPLICATION_SCHEDULE: { example: "'77 MINUTE'" },
      ERROR_INTEGRATION: "left out",
    }),
    { ...it.action("SET", it.listed("allowed_integration_types"), types), name: "OBJECT_TYPES" },
    {
      ...it.action("ADD", databases, [makeDatabase, `${database} TO ALLOWED_DATABASES`]),
      name: "ALLOWED_DATABASES",
    },
    {
      ...it.action("ADD", it.listed("allowed_accounts"), "FAR.AWAY TO ALLOWED_ACCOUNTS"),
      name: "ALLOWED_ACCOUNTS",
    },
    it.tag(),
    ...it.grants("MONITOR"),
  ];
}
