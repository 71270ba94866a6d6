import type { Namespace } from "./ids";
import type { Listing } from "./world";

function paged(objects: string, namespace: Namespace): Listing {
  return { objects, namespace, paged: true };
}

function inSchemas(objects: string, namespace: Namespace): Listing {
  return { ...paged(objects, namespace), spansDatabase: true };
}

export const WAREHOUSES: Listing = { objects: "WAREHOUSES", namespace: "warehouse" };
export const ROLES = paged("ROLES", "role");
export const DATABASES = paged("DATABASES", "database");
export const SCHEMAS = paged("SCHEMAS", "schema");
export const TABLES = inSchemas("TABLES", "relation");
export const DYNAMIC_TABLES = inSchemas("DYNAMIC TABLES", "relation");
export const INTERACTIVE_TABLES = inSchemas("INTERACTIVE TABLES", "relation");
export const VIEWS = inSchemas("VIEWS", "relation");
export const MATERIALIZED_VIEWS: Listing = { ...inSchemas("MATERIALIZED VIEWS", "relation"), paged: false };
export const LIFECYCLE_POLICIES: Listing = {
  objects: "STORAGE LIFECYCLE POLICIES",
  namespace: "lifecycle-policy",
};
export const TASKS = inSchemas("TASKS", "task");
export const ALERTS = inSchemas("ALERTS", "alert");
export const COLUMNS: Listing = {
  objects: "COLUMNS",
  namespace: "relation",
  spansDatabase: true,
  nameColumn: "table_name",
  single: (name) => `SHOW COLUMNS IN TABLE ${name}`,
};

/** Without COLUMNS, which is too large to fetch on a guess. */
export const COMMON_LISTINGS = [
  TABLES,
  DYNAMIC_TABLES,
  INTERACTIVE_TABLES,
  VIEWS,
  MATERIALIZED_VIEWS,
  TASKS,
  ALERTS,
];
