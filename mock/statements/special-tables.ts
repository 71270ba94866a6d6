// Event, external and Iceberg tables. The settings that point outside Snowflake are kept as typed and never used.
import type { Relation } from "../catalog/types";
import { list } from "../result";
import { asTyped } from "../sql/properties";
import { type Actions, alterStatement } from "./alterations";
import { plainColumn } from "./columns";
import { useCompute } from "./compute";
import { parseDefinition } from "./definitions";
import { dropStatement, type Statements } from "./objects";
import { createRelation } from "./relations";
import { showStatement } from "./show";
import { TABLE_READERS, tableActions, tableHooks } from "./tables";

const EVENT_COLUMNS =
  list(`TIMESTAMP TIMESTAMP_NTZ(9), START_TIMESTAMP TIMESTAMP_NTZ(9), OBSERVED_TIMESTAMP TIMESTAMP_NTZ(9),
  TRACE OBJECT, RESOURCE OBJECT, RESOURCE_ATTRIBUTES OBJECT, SCOPE OBJECT, SCOPE_ATTRIBUTES OBJECT, RECORD_TYPE VARCHAR,
  RECORD OBJECT, RECORD_ATTRIBUTES OBJECT, VALUE VARIANT, EXEMPLARS ARRAY`);
const BUILT_IN_COLUMNS: Record<string, string[]> = {
  "EVENT TABLE": EVENT_COLUMNS,
  "EXTERNAL TABLE": ["VALUE VARIANT"],
};

function family(kind: string): Statements {
  const readers = kind === "EVENT TABLE" ? TABLE_READERS : { ...TABLE_READERS, "*": asTyped };
  const refresh: Actions<Relation>[string] = (p) => {
    if (p.peek().type === "string") p.next();
    return () => undefined;
  };
  return {
    [`CREATE ${kind}`]: (p) => {
      const definition = parseDefinition(p, kind, kind === "ICEBERG TABLE" ? ["TRANSIENT"] : []);
      const builtIn = (BUILT_IN_COLUMNS[kind] ?? []).map((it) =>
        plainColumn(...(it.split(" ") as [string, string])),
      );
      definition.columns.unshift(...builtIn);
      return (ctx) =>
        createRelation(ctx, definition, {
          readers,
          keepsQuery: false,
          finish(_table, query) {
            if (query) useCompute(ctx);
            return true;
          },
        });
    },
    [`ALTER ${kind}`]: alterStatement(kind, { ...tableActions, REFRESH: refresh }, tableHooks),
    [`DROP ${kind}`]: dropStatement(kind),
    ...showStatement<Relation>(`${kind}S`, {
      kind,
      includes: (table) => table.kind === kind || (kind === "ICEBERG TABLE" && table.iceberg === true),
      columns: "created_on, name, database_name, schema_name, owner, comment, owner_role_type",
    }),
  };
}

export const specialTables: Statements = Object.assign(
  {},
  ...list("EVENT TABLE, EXTERNAL TABLE, ICEBERG TABLE").map(family),
);
