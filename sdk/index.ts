export * from "./components";
export { SnowflakeResource } from "./resource";
export * from "./resources";
export { sql } from "./sql";
// Apart, because the TypeScript that Pulumi falls back on cannot read `type` inside the braces.
export type { Sql, SqlValue } from "./sql";
