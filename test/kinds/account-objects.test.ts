import { runCases } from "./runner";
import { commentCase, setting } from "./shared-cases";

const INTEGRATION = "ALTER NOTIFICATION INTEGRATION";

runCases({
  kind: "NotificationIntegration",
  around: {},
  base: { name: "mail" },
  drop: "DROP INTEGRATION $",
  cases: [
    {
      to: { name: "post" },
      sql: [
        "CREATE NOTIFICATION INTEGRATION POST TYPE = EMAIL ENABLED = TRUE",
        "DROP INTEGRATION IF EXISTS MAIL",
      ],
      hazards: ["downtime"],
      rebuilds: true,
    },
    setting(INTEGRATION, "enabled", false, "ENABLED = FALSE", "TRUE"),
    setting(
      INTEGRATION,
      "allowedRecipients",
      [" ops@example.com", "o'neil@example.com"],
      "ALLOWED_RECIPIENTS = ('ops@example.com', 'o''neil@example.com')",
      "('ops@example.com')",
    ),
    setting(
      INTEGRATION,
      "defaultRecipients",
      "ops@example.com",
      "DEFAULT_RECIPIENTS = ('ops@example.com')",
      "('x@example.com')",
    ),
    setting(INTEGRATION, "defaultSubject", "Slow, again", "DEFAULT_SUBJECT = 'Slow, again'", "'by hand'"),
    commentCase(INTEGRATION),
    {
      from: { defaultSubject: "Slow", comment: "old" },
      to: {},
      sql: [`${INTEGRATION} $ UNSET DEFAULT_SUBJECT`, `${INTEGRATION} $ UNSET COMMENT`],
    },
    {
      to: { defaultRecipients: ["a@example.com"], allowedRecipients: ["b@example.com"] },
      refused: "invalid-combination",
    },
  ],
});

const MONITOR = "ALTER RESOURCE MONITOR";
const SUSPENDS = "ON 100 PERCENT DO SUSPEND";

runCases({
  kind: "ResourceMonitor",
  around: {},
  setUp: ["CREATE USER ANN", 'CREATE USER "Bo Li"'],
  base: { name: "budget", creditQuota: 100, suspendAt: 100 },
  drop: "DROP RESOURCE MONITOR $",
  cases: [
    { to: { name: "limits" }, refused: "cannot-change" },
    setting(MONITOR, "creditQuota", 250, "CREDIT_QUOTA = 250", "9000"),
    {
      to: { frequency: "weekly" },
      sql: [`${MONITOR} $ SET FREQUENCY = WEEKLY START_TIMESTAMP = IMMEDIATELY`],
      drift: [`${MONITOR} $ SET FREQUENCY = NEVER START_TIMESTAMP = IMMEDIATELY`],
    },
    {
      to: { startTimestamp: "2099-01-01T01:30:00+01:00" },
      sql: [`${MONITOR} $ SET FREQUENCY = MONTHLY START_TIMESTAMP = '2099-01-01 00:30'`],
    },
    {
      to: { startTimestamp: "2001-01-01" },
      sql: [`${MONITOR} $ SET FREQUENCY = MONTHLY START_TIMESTAMP = IMMEDIATELY`],
    },
    setting(MONITOR, "endTimestamp", "2099-06-30", "END_TIMESTAMP = '2099-06-30 00:00'", "NULL", {
      hazards: ["downtime"],
    }),
    { to: { endTimestamp: "2099-02-30" }, refused: "invalid-value" },
    setting(MONITOR, "notifyUsers", ["ann", '"Bo Li"'], 'NOTIFY_USERS = (ANN, "Bo Li")', "(ANN)"),
    {
      to: { notifyAt: [90, "50"] },
      sql: [`${MONITOR} $ TRIGGERS ON 50 PERCENT DO NOTIFY ON 90 PERCENT DO NOTIFY ${SUSPENDS}`],
      drift: [`${MONITOR} $ TRIGGERS ${SUSPENDS}`],
    },
    { to: { notifyAt: [1, 2, 3, 4, 5, 6] }, refused: "invalid-combination" },
    { to: { suspendAt: 95 }, drift: [`${MONITOR} $ TRIGGERS ${SUSPENDS}`] },
    { to: { suspendImmediatelyAt: 110 }, drift: [`${MONITOR} $ TRIGGERS ${SUSPENDS}`] },
    { to: { suspendAt: undefined }, refused: "cannot-change" },
    {
      from: { suspendAt: undefined },
      to: { suspendAt: undefined, creditQuota: undefined },
      sql: [`${MONITOR} $ SET CREDIT_QUOTA = NULL`],
    },
    { to: { allowDataLoss: true }, sql: [] },
  ],
});

const GROUP = "ALTER REPLICATION GROUP";
const INTEGRATIONS = { objectTypes: ["databases", "integrations"], allowedIntegrationTypes: ["api"] };

runCases({
  kind: "ReplicationGroup",
  config: { "snowplan:edition": "business critical" },
  around: { shop: { kind: "Database", name: "shop" }, store: { kind: "Database", name: "store" } },
  base: { name: "recovery", allowedDatabases: ["shop"], allowedAccounts: ["acme.west"] },
  drop: "DROP REPLICATION GROUP $",
  cases: [
    { to: { name: "standby" }, sql: [`${GROUP} RECOVERY RENAME TO STANDBY`] },
    {
      to: { objectTypes: ["warehouses", "Databases", "resource_monitors"] },
      sql: [`${GROUP} $ SET OBJECT_TYPES = WAREHOUSES, DATABASES, RESOURCE MONITORS`],
      drift: [`${GROUP} $ SET OBJECT_TYPES = ROLES`],
    },
    {
      to: { objectTypes: ["roles"], allowedDatabases: undefined },
      sql: [`${GROUP} $ SET OBJECT_TYPES = ROLES`],
    },
    {
      to: { allowedDatabases: ["store"] },
      sql: [`${GROUP} $ ADD STORE TO ALLOWED_DATABASES`, `${GROUP} $ REMOVE SHOP FROM ALLOWED_DATABASES`],
      drift: [`${GROUP} $ ADD SHOP TO ALLOWED_DATABASES`],
    },
    { to: { allowedDatabases: [] }, refused: "invalid-combination" },
    { to: INTEGRATIONS },
    {
      from: INTEGRATIONS,
      to: { ...INTEGRATIONS, allowedIntegrationTypes: ["notification integrations"] },
      drift: [
        `${GROUP} $ SET OBJECT_TYPES = DATABASES, INTEGRATIONS ALLOWED_INTEGRATION_TYPES = API INTEGRATIONS`,
      ],
    },
    {
      to: { allowedAccounts: ["acme-far-east"], ignoreEditionCheck: true },
      sql: [
        `${GROUP} $ ADD ACME.FAR_EAST TO ALLOWED_ACCOUNTS IGNORE EDITION CHECK`,
        `${GROUP} $ REMOVE ACME.WEST FROM ALLOWED_ACCOUNTS`,
      ],
      drift: [`${GROUP} $ ADD ACME.NORTH TO ALLOWED_ACCOUNTS`],
    },
    setting(GROUP, "replicationSchedule", "2 hours", "REPLICATION_SCHEDULE = '120 MINUTE'", "'5 MINUTE'"),
    { to: { replicationSchedule: "90 seconds" }, refused: "invalid-value" },
    commentCase(GROUP),
    { to: { allowDataLoss: true }, sql: [] },
  ],
});
