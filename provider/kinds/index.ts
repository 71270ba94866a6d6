import { erased, type Kind } from "../model/kind";
import { alert } from "./scheduled/alert";
import { attachedTable } from "./warehouses/attached-table";
import { database } from "./containers/database";
import { dynamicTable } from "./relations/dynamic-table";
import { fallbackWarehouse } from "./warehouses/fallback-warehouse";
import { grant } from "./access/grant";
import { hybridTable } from "./relations/hybrid/hybrid-table";
import { interactiveTable } from "./relations/interactive-table";
import { interactiveWarehouse } from "./warehouses/interactive-warehouse";
import { materializedView } from "./relations/materialized-view";
import { notificationIntegration } from "./account/notification-integration";
import { replicationGroup } from "./account/replication-group";
import { resourceMonitor } from "./account/resource-monitor";
import { role } from "./access/role";
import { roleGrant } from "./access/role-grant";
import { scalingTask } from "./scheduled/scaling-task";
import { scheduledCapacity } from "./warehouses/scheduled-capacity";
import { schema } from "./containers/schema";
import { storageLifecyclePolicy } from "./relations/storage-lifecycle-policy";
import { table } from "./relations/table";
import { task } from "./scheduled/task";
import { view } from "./relations/view";
import { warehouse } from "./warehouses/warehouse";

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
