import type { ReplicationGroupSpec } from "./replication-group";
import { someOf } from "../../model/words";
import type { Rule, RuleContext, RuleEntry } from "../../model/rule";

type Group = { entry: RuleEntry; accountTypes: string[] } & Required<
  Pick<ReplicationGroupSpec, "allowedDatabases" | "allowedAccounts">
>;

function groupsOf({ program }: RuleContext): Group[] {
  return program.ofKind("ReplicationGroup").map((entry) => {
    const {
      objectTypes = [],
      allowedDatabases = [],
      allowedAccounts = [],
    } = entry.spec as Partial<ReplicationGroupSpec>;
    return {
      entry,
      accountTypes: objectTypes.filter((type) => type !== "DATABASES"),
      allowedDatabases,
      allowedAccounts,
    };
  });
}

function interactiveAdvice(
  code: string,
  doc: string,
  advice: (warehouses: string, accounts: string) => string,
): Rule {
  return {
    code,
    severity: "warning",
    doc,
    *check(context) {
      const warehouses = context.program.ofKind("InteractiveWarehouse").map(({ name }) => name);
      for (const { entry, accountTypes, allowedAccounts } of groupsOf(context)) {
        if (warehouses.length > 0 && accountTypes.includes("WAREHOUSES"))
          yield { entry, message: advice(someOf(warehouses), someOf(allowedAccounts)) };
      }
    },
  };
}

export const replicationRules: Rule[] = [
  {
    code: "replication-edition",
    severity: "error",
    doc: "Replicating anything but databases needs Business Critical Edition, and `snowplan:edition` names a lower one.",
    *check(context) {
      if (["BUSINESS_CRITICAL", "VPS"].includes(context.settings.edition)) return;
      for (const { entry, accountTypes } of groupsOf(context)) {
        const message = `Replicating ${accountTypes.join(", ")} needs Business Critical Edition. Replicate only DATABASES, or set snowplan:edition if the account has it.`;
        if (accountTypes.length > 0) yield { entry, property: "objectTypes", message };
      }
    },
  },
  {
    code: "replicated-twice",
    severity: "error",
    doc: "Only one group may hold account objects, and a database goes to each account through one group only.",
    *check(context) {
      const groups = groupsOf(context);
      for (const [index, { entry, accountTypes, allowedDatabases, allowedAccounts }] of groups.entries()) {
        for (const other of groups.slice(0, index)) {
          if (accountTypes.length > 0 && other.accountTypes.length > 0) {
            const message = `${other.entry.label} also holds account objects. Put them all in one group.`;
            yield { entry, property: "objectTypes", message };
          }
          const database = allowedDatabases.find((each) => other.allowedDatabases.includes(each));
          const account = allowedAccounts.find((each) => other.allowedAccounts.includes(each));
          const message = `${other.entry.label} also replicates ${database} to ${account}. Take it out of one group.`;
          if (database && account) yield { entry, property: "allowedDatabases", message };
        }
      }
    },
  },
  interactiveAdvice(
    "replica-region",
    "Snowflake replicates an interactive warehouse without checking that the target region offers them.",
    (warehouses, accounts) =>
      `It replicates ${warehouses}, and Snowflake does not check that the region of ${accounts} has interactive warehouses. Check it, then silence this.`,
  ),
  interactiveAdvice(
    "replica-cold-cache",
    "A replicated interactive warehouse resumes on its first query with a cold cache.",
    (warehouses, accounts) =>
      `In ${accounts}, ${warehouses} resumes with a cold cache, so the first queries are slow. For steady latency keep it running there, which is billed.`,
  ),
  {
    code: "hybrid-not-replicated",
    severity: "warning",
    doc: "Snowflake does not replicate hybrid tables, so the replica of their database lacks them.",
    *check(context) {
      for (const { entry, allowedDatabases } of groupsOf(context)) {
        const skipped = context.program
          .ofKind("HybridTable")
          .map(({ name }) => name)
          .filter((name) => allowedDatabases.some((database) => name.startsWith(`${database}.`)));
        const message = `Snowflake does not replicate hybrid tables, so the replica lacks ${someOf(skipped)}. Copy their rows to a standard table if it needs them.`;
        if (skipped.length > 0) yield { entry, property: "allowedDatabases", message };
      }
    },
  },
];
