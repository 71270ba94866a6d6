import type { Context } from "../account";
import { SqlError } from "../errors";
import { list, type Result } from "../result";
import { Parser } from "../sql/parser";
import { alerts } from "./alerts";
import { calls } from "./calls";
import { compiling } from "./compiling";
import { containers } from "./containers";
import { dml } from "./dml";
import { dynamicTableChanges } from "./dynamic-table-changes";
import { dynamicTables } from "./dynamic-tables";
import { grantListings } from "./grant-listings";
import { grants } from "./grants";
import { indexes } from "./indexes";
import { integrations } from "./integrations";
import { namedObjects } from "./named-objects";
import type { Statements } from "./objects";
import { foldsQuotedNames, parameters } from "./parameters";
import { policies } from "./policies";
import { queries } from "./queries";
import { relationListings } from "./relation-listings";
import { replicationGroups } from "./replication-groups";
import { resourceMonitors } from "./resource-monitors";
import { undrops } from "./retention";
import { roles } from "./roles";
import { beforeWrite, endTransaction, scripts } from "./scripts";
import { sessions } from "./sessions";
import { specialTables } from "./special-tables";
import { stages } from "./stages";
import { streams } from "./streams";
import { tables } from "./tables";
import { tags } from "./tags";
import { taskListings } from "./task-listings";
import { tasks } from "./tasks";
import { users } from "./users";
import { runPipe, splitPipe, variables, withVariables } from "./variables";
import { views } from "./views";
import { warehouseListings } from "./warehouse-listings";
import { warehouses } from "./warehouses";

/** Every statement that the mock understands. A new family is one file and one line here. */
const STATEMENTS: Statements = {
  ...alerts,
  ...calls,
  ...compiling,
  ...containers,
  ...dml,
  ...dynamicTableChanges,
  ...dynamicTables,
  ...grantListings,
  ...grants,
  ...indexes,
  ...namedObjects,
  ...integrations,
  ...parameters,
  ...policies,
  ...queries,
  ...relationListings,
  ...replicationGroups,
  ...resourceMonitors,
  ...roles,
  ...scripts,
  ...sessions,
  ...specialTables,
  ...stages,
  ...streams,
  ...tables,
  ...tags,
  ...taskListings,
  ...tasks,
  ...undrops,
  ...users,
  ...variables,
  ...views,
  ...warehouseListings,
  ...warehouses,
};

/** What can follow each verb. */
const ENDINGS = new Map<string, Record<string, true>>();
for (const [verb, ...rest] of Object.keys(STATEMENTS).map((key) => key.split(" ")))
  if (rest.length > 0) ENDINGS.set(verb!, { ...ENDINGS.get(verb!), [rest.join(" ")]: true });

const MODIFIERS: Record<string, string[]> = {
  CREATE: list(
    "OR REPLACE, OR ALTER, TRANSIENT, TEMPORARY, TEMP, VOLATILE, LOCAL, GLOBAL, SECURE, RECURSIVE",
  ),
  SHOW: ["TERSE"],
};
const COMMITS = /^(CREATE|ALTER(?! SESSION| (DYNAMIC|INTERACTIVE) TABLE)|DROP|UNDROP|GRANT|REVOKE|COMMENT)/;

/** Reads the keywords that choose the statement, and notes the modifiers among them. */
function parseKeywords(p: Parser): string {
  const verb = p.word() === "DESC" ? "DESCRIBE" : p.word();
  const prefix = `${verb} `;
  p.next();
  for (let word; (word = p.acceptAny(MODIFIERS[verb] ?? []));)
    p.modifiers.add(/^(TEMP|VOLATILE|LOCAL|GLOBAL)$/.test(word) ? "TEMPORARY" : word);
  const endings = ENDINGS.get(verb);
  const ending = endings && p.acceptAny(endings);
  if (ending !== undefined) return prefix + ending;
  if (Object.hasOwn(STATEMENTS, verb)) return verb;
  throw p.unexpected(endings ? p.peek() : p.tokens[0]);
}

function expectLastStatement(p: Parser): void {
  if (!p.done) throw p.unexpected();
  let count = 1;
  for (; p.at < p.tokens.length; p.at++) if (p.word() !== ";" && p.word(-1) === ";") count++;
  if (count === 1) return;
  throw new SqlError(
    "000008",
    "0A000",
    `Actual statement count ${count} did not match the desired statement count 1.`,
  );
}

export async function runStatement(ctx: Context, sql: string): Promise<Result> {
  const p = withVariables(ctx, new Parser(sql, foldsQuotedNames(ctx)));
  if (p.done) throw new SqlError("000900", "42601", "SQL compilation error:\nEmpty SQL statement.");
  const piped = splitPipe(p);
  if (piped) return runPipe(ctx, piped);
  const keywords = parseKeywords(p);
  const execution = STATEMENTS[keywords]!(p);
  expectLastStatement(p);
  if (COMMITS.test(keywords)) await endTransaction(ctx, "COMMIT");
  if (Object.hasOwn(dml, keywords)) await beforeWrite(ctx);
  return (ctx.session.lastResult = await execution(ctx));
}
