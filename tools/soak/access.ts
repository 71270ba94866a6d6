// The roles, grants and other account objects of the model's stacks.
import type { Resources } from "../simulator/stack";
import type { Model } from "./model";
import { SPARE_NAME } from "./spare-name";

export const ACCESS_KNOBS = {
  reader: ["reader", '"Read, only"'],
  team: ["team", SPARE_NAME],
  readerGivenTo: ["team", "sysadmin", undefined],
  readerReads: ["live", "history", "paid", undefined],
  ordersPrivileges: [["SELECT"], ["SELECT", "INSERT"], ["UPDATE", "DELETE"]],
  ordersGrantOption: [undefined, true, false],
  futureGrantIn: ["schema", "database", undefined],
  mail: ["mail", "post"],
  mailRecipients: [undefined, ["ops@example.com"], ["ops@example.com", "dba@example.com"]],
  quota: [100, 250, undefined],
  quotaNotifyAt: [undefined, [50], [50, 90]],
  quotaFrequency: [undefined, "weekly"],
  group: ["recovery", "standby", undefined],
  groupAccounts: [["acme.west"], ["acme.east"], ["acme.east", "acme.west"]],
  groupSchedule: [undefined, "10 minutes", "USING CRON 0 8 * * * UTC"],
} as const;

export function accessOf(model: Model, names: Record<string, string>): Resources {
  const role = model.reader;
  const grant = (on: unknown, privileges: unknown): Resources[string] => ({
    kind: "Grant",
    role,
    on,
    privileges,
  });
  const container = model.futureGrantIn === "schema" ? names.schema : model.database;
  return {
    reader: { kind: "Role", name: role },
    team: { kind: "Role", name: names.team },
    ...(model.readerGivenTo && {
      member: { kind: "RoleGrant", role, to: names[model.readerGivenTo] ?? model.readerGivenTo },
    }),
    ...(model.readerReads && { read: grant(`TABLE ${names[model.readerReads]}`, "SELECT") }),
    ordersGrant: {
      ...grant(`TABLE ${names.orders}`, model.ordersPrivileges),
      withGrantOption: model.ordersGrantOption,
    },
    ordersReferences: grant(`TABLE ${names.orders}`, "REFERENCES"),
    useApi: grant(`WAREHOUSE ${model.api}`, ["USAGE", "MANAGE ATTACHED TABLES"]),
    watchRoot: grant(`TASK ${names.root}`, "MONITOR"),
    ...(model.futureGrantIn && { future: grant({ future: "VIEWS", in: container }, "SELECT") }),
    mail: { kind: "NotificationIntegration", name: model.mail, allowedRecipients: model.mailRecipients },
    useMail: grant(`INTEGRATION ${model.mail}`, "USAGE"),
    ...(model.quota && {
      budget: {
        kind: "ResourceMonitor",
        name: "budget",
        creditQuota: model.quota,
        frequency: model.quotaFrequency,
        notifyAt: model.quotaNotifyAt,
        suspendAt: 100,
      },
    }),
    ...(model.group && {
      group: {
        kind: "ReplicationGroup",
        name: model.group,
        allowedDatabases: [model.database],
        allowedAccounts: model.groupAccounts,
        replicationSchedule: model.groupSchedule,
        comment: "for recovery",
      },
    }),
  };
}

export const ACCESS_BY_HAND: string[][] = [
  ["REVOKE ALL ON TABLE {orders} FROM ROLE {reader}"],
  ["REVOKE USAGE ON WAREHOUSE {api} FROM ROLE {reader}"],
  ["DROP ROLE {reader}"],
  ["DROP INTEGRATION {mail}"],
  ["ALTER RESOURCE MONITOR budget SET CREDIT_QUOTA = 5 TRIGGERS ON 10 PERCENT DO NOTIFY"],
  ["ALTER REPLICATION GROUP recovery ADD acme.north TO ALLOWED_ACCOUNTS"],
];
