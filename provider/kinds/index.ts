import { erased, type Kind } from "../plan/kind";
import { alert } from "./alert";
import { attachedTable } from "./attached-table";
import { database } from "./database";
import { dynamicTable } from "./dynamic-table";
import { fallbackWarehouse } from "./fallback-warehouse";
import { grant } from "./grant";
import { hybridTable } from "./hybrid-table";
import { interactiveTable } from "./interactive-table";
import { interactiveWarehouse } from "./interactive-warehouse";
import { materializedView } from "./materialized-view";
import { notificationIntegration } from "./notification-integration";
import { replicationGroup } from "./replication-group";
import { resourceMonitor } from "./resource-monitor";
import { role } from "./role";
import { roleGrant } from "./role-grant";
import { scalingTask } from "./scaling-task";
import { scheduledCapacity } from "./scheduled-capacity";
import { schema } from "./schema";
import { storageLifecyclePolicy } from "./storage-lifecycle-policy";
import { table } from "./table";
import { task } from "./task";
import { view } from "./view";
import { warehouse } from "./warehouse";

export const KINDS: readonly Kind[] = [
  erased(interactiveWarehouse),
  erased(attachedTable),
  erased(fallbackWarehouse),
  erased(interactiveTable),
  erased(dynamicTable),
  erased(materializedView),
  erased(scalingTask),
  erased(scheduledCapacity),
  erased(task),
  erased(alert),
  erased(warehouse),
  erased(database),
  erased(schema),
  erased(table),
  erased(hybridTable),
  erased(view),
  erased(storageLifecyclePolicy),
  erased(role),
  erased(roleGrant),
  erased(grant),
  erased(notificationIntegration),
  erased(resourceMonitor),
  erased(replicationGroup),
];

export function kindNamed(name: unknown): Kind {
  const kind = KINDS.find((candidate) => candidate.name === name);
  if (!kind)
    throw new Error(
      `This release of pulumi-snowplan has no ${String(name)}. Install the release that deployed it.`,
    );
  return kind;
}
