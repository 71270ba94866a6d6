export { SnowflakeResource } from "./resource";
export * from "./resources";
export { type Sql, sql, type SqlValue } from "./sql";
