import type { Namespace } from "../../plan/ids";
import type { Listing } from "../../plan/world";

function paged(objects: string, namespace: Namespace): Listing {
  return { objects, namespace, paged: true };
}

export const WAREHOUSES: Listing = { objects: "WAREHOUSES", namespace: "warehouse" };
export const ROLES = paged("ROLES", "role");
export const DATABASES = paged("DATABASES", "database");
export const SCHEMAS = paged("SCHEMAS", "schema");
export const TABLES = paged("TABLES", "relation");
export const DYNAMIC_TABLES = paged("DYNAMIC TABLES", "relation");
export const INTERACTIVE_TABLES = paged("INTERACTIVE TABLES", "relation");
export const VIEWS = paged("VIEWS", "relation");
export const MATERIALIZED_VIEWS: Listing = { objects: "MATERIALIZED VIEWS", namespace: "relation" };
export const LIFECYCLE_POLICIES: Listing = {
  objects: "STORAGE LIFECYCLE POLICIES",
  namespace: "lifecycle-policy",
};
export const TASKS = paged("TASKS", "task");
export const ALERTS = paged("ALERTS", "alert");
export const COLUMNS: Listing = {
  objects: "COLUMNS",
  namespace: "relation",
  nameColumn: "table_name",
  single: (name) => `SHOW COLUMNS IN TABLE ${name}`,
};
