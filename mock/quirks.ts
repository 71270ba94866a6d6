/** Each point on which the evidence about Snowflake conflicts or is silent, with its sides. The first is the default. */
export const QUIRKS = {
  interactiveStartsSuspended: [false, true],
  interactiveAutoSuspendDefault: [86400, null],
  interactiveAutoResumeDefault: [true, false],
  lowInteractiveAutoSuspend: ["raised", "refused"],
  interactiveScalingPolicy: ["refused", "accepted"],
  zeroAutoSuspend: [0, null],
  automaticScaleFactor: [8, 2],
  generationAsResourceConstraint: [false, true],
  attachedTableLimit: [100, 10],
  attachedTablesColumn: ["names", "bracketed", "count"],
  attachMissingTable: ["refused", "skipped"],
  attachStandardTable: ["accepted", "refused"],
  queryUnattachedTable: ["accepted", "refused"],
  replaceDetaches: [true, false],
  fallbackColumn: [false, true],
  fallbackFollowsRename: [false, true],
  interactiveCopyGrants: ["refused", "accepted"],
  interactiveDownstreamLag: ["accepted", "refused"],
  interactiveSearchOptimization: ["accepted", "refused"],
  interactiveListedAsDynamic: [false, true],
  revokeOnInteractiveTable: ["accepted", "refused"],
  initializationWarehouseShown: [true, false],
  replaceTableWithInteractive: ["refused", "accepted"],
  autoRefreshMode: ["ADAPTIVE", "INCREMENTAL"],
  configuredRefreshModeColumn: [true, false],
  activeSchedulingState: ["ACTIVE", "RUNNING"],
  disabledSchedulerLag: [null, ""],
  raiseLagAboveReader: ["refused", "accepted"],
  lagEnablesScheduler: [true, false],
  frozenWhereColumn: ["clause", "expression"],
  textFollowsAlter: [true, false],
  defaultVarcharLength: [16777216, 134217728],
  hybridAddConstraint: ["accepted", "refused"],
  replaceStartedRoot: ["refused", "accepted"],
  alterStartedAlert: ["refused", "accepted"],
  taskStateCase: ["lower", "capitalized"],
  serverlessWarehouse: [null, "null"],
  bodyKeepsSemicolon: [false, true],
  clusteredInteractiveView: ["interactive", "plain"],
  hybridRowCount: ["counted", null],
  alteredViewQuery: ["accepted", "refused"],
  granteeName: ["quoted", "bare"],
  databaseRolePrefix: [false, true],
  hiddenPolicyReferences: ["error", "empty"],
  hiddenPolicyName: ["shown", "unknown"],
  describeNeedsWarehouse: ["none", "selected", "running"],
  errorPositions: ["utf-16", "code points", "bytes"],
  interactiveFollowsStar: [false, true],
  widenedSource: ["fails", "works"],
} as const;

type Sides = { -readonly [Name in keyof typeof QUIRKS]: (typeof QUIRKS)[Name][number] };

/** Column names for every SHOW, or by what is shown, as in `{ "DYNAMIC TABLES": ["scheduler"] }`. */
export type ColumnChoice = string[] | Record<string, string[]>;

export interface Quirks extends Omit<Sides, "attachedTableLimit"> {
  attachedTableLimit: number;
  omitColumns: ColumnChoice;
  extraColumns: ColumnChoice;
  /** More columns by what is shown, each with one value for every row. */
  extraCells: Record<string, Record<string, string | number | boolean>>;
  /** `text` is empty, as it is for a role that may see an object but not its definition. */
  emptyText: boolean;
  /** The account's default, which ALTER ACCOUNT and ALTER SESSION override. */
  quotedIdentifiersIgnoreCase: boolean;
  /** Objects made within one millisecond have the same `created_on`, as those made at the same time can on Snowflake. */
  sharedCreationTimes: boolean;
  /** A suspension or an index build is over after this many listings have shown it under way... */
  transitionPolls: number;
  /** ...or after this much real time. */
  transitionMs: number;
  /** A statement that takes longer than this is answered with 333334 and has to be polled. */
  longStatementMs: number;
}

export function withDefaults(chosen: Partial<Quirks> = {}): Quirks {
  const defaults: Quirks = {
    ...(Object.fromEntries(Object.entries(QUIRKS).map(([name, sides]) => [name, sides[0]])) as Sides),
    omitColumns: [],
    extraColumns: [],
    extraCells: {},
    emptyText: false,
    quotedIdentifiersIgnoreCase: false,
    sharedCreationTimes: false,
    transitionPolls: 1,
    transitionMs: 1000,
    longStatementMs: 2000,
  };
  const unknown = Object.keys(chosen).find((name) => !(name in defaults));
  if (unknown)
    throw new Error(`Unknown quirk "${unknown}". Choose from: ${Object.keys(defaults).join(", ")}.`);
  return { ...defaults, ...chosen };
}
