export type { ComponentArgs } from "./component";
export * from "./dynamic-table-pipeline";
export * from "./fan-in";
export * from "./health-alerts";
export * from "./hot-cold-tiering";
export * from "./interactive-serving";
export * from "./scaling-schedule";
