// Kinds that the mock cannot create. Other tools list them all the same, and find none.
import { list, tabulate } from "../result";
import type { Statement, Statements } from "./objects";
import { inScope, parseLike, parseScope } from "./show";

const IN_SCHEMAS = list(
  `AUTHENTICATION POLICIES, BACKUP POLICIES, BACKUP SETS, EVENT TABLES, EXTERNAL FUNCTIONS, EXTERNAL TABLES,
  ICEBERG TABLES, NETWORK RULES, SEMANTIC VIEWS`,
);

const showNone: Statement = (p) => {
  parseLike(p);
  const scope = parseScope(p);
  return (ctx) => {
    // The scope must exist, as for any listing.
    inScope(ctx, "TABLE", scope, () => false);
    return tabulate(list("created_on, name, database_name, schema_name, owner, comment"), []);
  };
};

export const absentKinds: Statements = Object.fromEntries(IN_SCHEMAS.map((it) => [`SHOW ${it}`, showNone]));
