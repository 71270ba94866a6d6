// The attributes of tables and views.
import { POLICY_KINDS, underscored } from "../catalog/kinds";
import { literal, quoteName } from "../sql/lexer";
import { parsePath } from "../sql/parser";
import type { Readers } from "../sql/properties";
import { DYNAMIC_READERS, REFRESH_READERS } from "../statements/dynamic-tables";
import { BEFORE_COLUMNS, LIFECYCLE } from "../statements/policy-uses";
import { STORAGE_READERS, TABLE_READERS } from "../statements/tables";
import { MATERIALIZED_VIEW_READERS, VIEW_READERS } from "../statements/views";
import { type Attribute, type Example, helper, HELPERS, Lister, type Subject, type Witness } from "./model";

const POLICIES: Record<string, string> = {
  "MASKING POLICY": "AS (v VARCHAR) RETURNS VARCHAR -> '*'",
  "PROJECTION POLICY": "AS () RETURNS PROJECTION_CONSTRAINT -> PROJECTION_CONSTRAINT(ALLOW => TRUE)",
  "ROW ACCESS POLICY": "AS (v VARCHAR) RETURNS BOOLEAN -> TRUE",
  "AGGREGATION POLICY": "AS () RETURNS AGGREGATION_CONSTRAINT -> NO_AGGREGATION_CONSTRAINT()",
  "JOIN POLICY": "AS () RETURNS JOIN_CONSTRAINT -> JOIN_CONSTRAINT(JOIN_REQUIRED => FALSE)",
  "STORAGE LIFECYCLE POLICY": "AS (v VARCHAR) RETURNS BOOLEAN -> FALSE",
};

const columnOf = ({ subject }: Lister): string => subject.column ?? "NAME";
const references = ({ subject }: Lister): string =>
  `REF_ENTITY_NAME => ${literal(subject.name)}, REF_ENTITY_DOMAIN => 'TABLE'`;

function described(it: Lister, column: string, name = columnOf(it)): Witness {
  return { read: `DESCRIBE TABLE ${it.subject.name}`, where: { name: parsePath(name)[0]! }, column };
}

function onColumn(
  it: Lister,
  action: string,
  witness: Witness,
  example: Example = "",
  keyword = it.keyword,
): Attribute {
  return {
    ...it.action(`MODIFY COLUMN ${columnOf(it)} ${action}`, witness, example, keyword),
    name: `COLUMN ${action}`,
  };
}

function policy(it: Lister, kind: string, keyword: string): Attribute {
  const [before, name] = helper(kind, POLICIES[kind]);
  const witness = it.selected(`POLICY_REFERENCES(${references(it)})`, "POLICY_NAME", {
    POLICY_KIND: underscored(kind),
  });
  if (/MASKING|PROJECTION/.test(kind)) return onColumn(it, `SET ${kind}`, witness, [before, name], keyword);
  const takesColumn = BEFORE_COLUMNS[kind] === "ON";
  return it.action(
    `${takesColumn ? "ADD" : "SET"} ${kind}`,
    witness,
    [before, takesColumn ? `${name} ON (${columnOf(it)})` : name],
    keyword,
  );
}

/** What every kind of table and view can have. `keyword` is that of the ALTER which sets it. */
function governance(it: Lister, keyword: string, hasLifecycle: boolean): Attribute[] {
  const [makeTag, tag] = helper("TAG");
  const columnTags = it.selected(
    `TAG_REFERENCES_ALL_COLUMNS(${literal(it.subject.name)}, 'TABLE')`,
    "TAG_VALUE",
  );
  return [
    ...POLICY_KINDS.filter((kind) => hasLifecycle || kind !== LIFECYCLE).map((kind) =>
      policy(it, kind, keyword),
    ),
    onColumn(it, "COMMENT", described(it, "comment"), "'set by hand'", keyword),
    onColumn(it, "SET TAG", columnTags, [makeTag, `${tag} = 'by hand'`], keyword),
    it.tag(keyword),
    it.contact(),
    ...it.grants("SELECT"),
  ];
}

function metrics(it: Lister): Attribute[] {
  const metric = `SNOWFLAKE.CORE.NULL_COUNT ON (${columnOf(it)})`;
  const witness = it.selected(`DATA_METRIC_FUNCTION_REFERENCES(${references(it)})`, "SCHEDULE_STATUS");
  const added = it.action("ADD DATA METRIC FUNCTION", witness, metric);
  return [added, it.action("MODIFY DATA METRIC FUNCTION", witness, [added.set, `${metric} SUSPEND`])];
}

function clustering(it: Lister): Attribute[] {
  const key = it.action("CLUSTER BY", it.listed("cluster_by"), `(${columnOf(it)})`);
  return [key, it.action("SUSPEND RECLUSTER", it.listed("automatic_clustering"))];
}

function search(it: Lister): Attribute[] {
  const witness = { read: `DESCRIBE SEARCH OPTIMIZATION ON ${it.subject.name}`, column: "active" };
  const added = it.action("ADD SEARCH OPTIMIZATION", witness, `ON SUBSTRING(${columnOf(it)})`);
  return [added, it.action("SUSPEND SEARCH OPTIMIZATION", witness, [added.set, ""])];
}

function stream({ keyword, subject }: Lister): Attribute {
  const [set] = helper("STREAM", `ON ${keyword} ${subject.name}`);
  return { name: "STREAM", set, read: `SHOW STREAMS IN DATABASE ${HELPERS}`, column: "stale" };
}

/** What a column can only be given when it is added. */
function newColumns(it: Lister): Attribute[] {
  const added = (name: string, definition: string, column: string): Attribute => ({
    ...it.action("ADD COLUMN", described(it, column, HELPERS), `${HELPERS} ${definition}`),
    name,
  });
  return [
    added("ADD COLUMN", "INT", "type"),
    added("COLUMN DEFAULT", "INT DEFAULT 7", "default"),
    added("COLUMN AUTOINCREMENT", "INT AUTOINCREMENT", "default"),
    added("COLUMN COLLATE", "VARCHAR COLLATE 'de'", "type"),
  ];
}

function keys(it: Lister): Attribute[] {
  const column = columnOf(it);
  const listed = (what: string, cell: string): Witness => ({
    read: `SHOW ${what} KEYS IN TABLE ${it.subject.name}`,
    column: cell,
  });
  const parent = `${it.container}.${HELPERS}_PARENT`;
  const hybrid = it.kind === "HYBRID TABLE";
  const makeParent = `CREATE ${it.kind} IF NOT EXISTS ${parent} (id VARCHAR PRIMARY KEY)`;
  const unique = it.action("ADD UNIQUE", listed("UNIQUE", "column_name"), `(${column})`);
  const shared = [
    unique,
    it.action("ADD CONSTRAINT", listed("UNIQUE", "constraint_name"), `${HELPERS} UNIQUE (${column})`),
    it.action("ADD FOREIGN", listed("IMPORTED", "fk_column_name"), [
      [makeParent],
      `KEY (${column}) REFERENCES ${parent} (id)`,
    ]),
  ];
  if (hybrid) return shared;
  const checks = {
    read: `SELECT * FROM ${quoteName(it.path[0]!)}.INFORMATION_SCHEMA.CHECK_CONSTRAINTS`,
    where: { CONSTRAINT_TABLE: it.path[2]! },
    column: "CHECK_CLAUSE",
  };
  return [
    ...shared,
    it.action("ADD PRIMARY", listed("PRIMARY", "column_name"), `KEY (${column})`),
    it.action("ADD CHECK", checks, `(${column} <> 'by hand')`),
    it.action("MODIFY UNIQUE", listed("UNIQUE", "rely"), [unique.set, `(${column}) RELY`]),
  ];
}

export function ofTable(subject: Subject): Attribute[] {
  const it = new Lister("TABLE", subject);
  return [
    ...it.properties(TABLE_READERS),
    ...governance(it, "TABLE", true),
    ...metrics(it),
    ...clustering(it),
    ...search(it),
    ...keys(it),
    ...newColumns(it),
    {
      ...it.action("ADD COLUMN", described(it, "expression", HELPERS), `${HELPERS} INT AS (7)`),
      name: "COLUMN AS",
    },
    onColumn(it, "SET NOT NULL", described(it, "null?")),
    onColumn(it, "SET DATA TYPE", described(it, "type"), "VARCHAR(134217728)"),
    {
      name: "TRANSIENT",
      set: [`CREATE OR REPLACE TRANSIENT TABLE ${subject.name} CLONE ${subject.name} COPY GRANTS`],
      ...it.listed("kind"),
    },
    stream(it),
  ];
}

export function ofHybridTable(subject: Subject): Attribute[] {
  const it = new Lister("TABLE", subject, "HYBRID TABLE");
  const index = `CREATE INDEX ${HELPERS} ON ${subject.name} (${columnOf(it)})`;
  return [
    ...it.properties(STORAGE_READERS),
    ...governance(it, "TABLE", false),
    ...keys(it),
    ...newColumns(it),
    {
      name: "INDEX",
      set: [index],
      read: `SHOW INDEXES IN TABLE ${subject.name}`,
      where: { name: HELPERS },
      column: "columns",
    },
  ];
}

function refreshing(it: Lister, readers: Readers, warehouseColumn: string): Attribute[] {
  const warehouse = helper("WAREHOUSE");
  return [
    ...it.properties(readers, {
      TARGET_LAG: { example: "'7 days'" },
      WAREHOUSE: { example: warehouse, column: warehouseColumn },
      INITIALIZATION_WAREHOUSE: { example: warehouse },
      SCHEDULER: { example: "DISABLE" },
      ROW_TIMESTAMP: it.listed("row_timestamp", "TABLES"),
    }),
    it.action("SUSPEND", it.listed("scheduling_state")),
  ];
}

/** These replace the table, as someone would who sets them by hand. */
function atCreation(it: Lister): Attribute[] {
  const { name, definition } = it.subject;
  if (!definition) throw new Error("The attributes of a dynamic table need its `definition`.");
  const { query, warehouse, targetLag } = definition;
  const replace = (options: string, modifier = ""): string =>
    `CREATE OR REPLACE ${modifier}DYNAMIC TABLE ${name} TARGET_LAG = ${literal(targetLag)} WAREHOUSE = ${warehouse} ${options} COPY GRANTS AS ${query}`;
  const ddl = it.listed("text");
  const [makeHistory, history] = helper("TABLE", `AS SELECT * FROM ${name}`);
  const frozen = `FROZEN WHERE (${columnOf(it)} < 'm') BACKFILL FROM ${history}`;
  return [
    { name: "REFRESH_MODE", set: [replace("REFRESH_MODE = FULL")], ...it.listed("refresh_mode") },
    { name: "INITIALIZE", set: [replace("INITIALIZE = ON_SCHEDULE")], ...ddl },
    { name: "REQUIRE USER", set: [replace("INITIALIZE = ON_SCHEDULE REQUIRE USER")], ...ddl },
    { name: "BACKFILL FROM", set: [...makeHistory, replace(frozen)], ...it.listed("backfill_from") },
    { name: "TRANSIENT", set: [replace("", "TRANSIENT ")], ...it.listed("kind", "TABLES") },
  ];
}

export function ofDynamicTable(subject: Subject): Attribute[] {
  const it = new Lister("DYNAMIC TABLE", subject);
  const [makeUser, user] = helper("USER");
  const secondary = it.action("SET EXECUTE AS USER", it.listed("secondary_role_names"), [
    makeUser,
    `${user} USE SECONDARY ROLES ALL`,
  ]);
  return [
    ...refreshing(it, DYNAMIC_READERS, "warehouse"),
    ...["FROZEN", "IMMUTABLE"].map((word) =>
      it.action(`SET ${word} WHERE`, it.listed("immutable_where"), `(${columnOf(it)} < 'm')`),
    ),
    it.action("SET EXECUTE AS USER", it.listed("execute_as_user"), [makeUser, user]),
    { ...secondary, name: "USE SECONDARY ROLES" },
    ...atCreation(it),
    ...governance(it, "DYNAMIC TABLE", true),
    ...metrics(it),
    ...clustering(it),
    ...search(it),
    stream(it),
  ];
}

export function ofInteractiveTable(subject: Subject, refreshes: boolean): Attribute[] {
  const it = new Lister("TABLE", subject, "INTERACTIVE TABLE");
  const [makeWarehouse, warehouse] = helper("INTERACTIVE WAREHOUSE");
  const attachment = { read: "SHOW WAREHOUSES", where: { name: warehouse }, column: "tables" };
  return [
    ...it.properties({ COMMENT: STORAGE_READERS.COMMENT! }),
    ...(refreshes
      ? refreshing(new Lister("INTERACTIVE TABLE", subject), REFRESH_READERS, "refresh_warehouse")
      : []),
    ...governance(it, "TABLE", !refreshes),
    ...search(it),

    {
      name: "ADD TABLES",
      set: [...makeWarehouse, `ALTER WAREHOUSE ${warehouse} ADD TABLES (${subject.name})`],
      ...attachment,
    },
  ];
}

export function ofView(subject: Subject): Attribute[] {
  const it = new Lister("VIEW", subject);
  return [
    ...it.properties(VIEW_READERS),
    it.action("SET SECURE", it.listed("is_secure")),
    ...governance(it, "VIEW", false),
    ...metrics(it),
    stream(it),
  ];
}

export function ofMaterializedView(subject: Subject): Attribute[] {
  const it = new Lister("MATERIALIZED VIEW", subject);
  return [
    ...it.properties(MATERIALIZED_VIEW_READERS),
    it.action("SET SECURE", it.listed("is_secure")),
    it.action("SUSPEND", it.listed("invalid")),
    ...governance(it, "VIEW", false),
    ...metrics(it),
    ...clustering(it),
  ];
}
