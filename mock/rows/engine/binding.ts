// What the engine can tell of a query without running it.
import type { Context } from "../../account";
import { SqlError, UNSUPPORTED_CODE } from "../../errors";
import { withDefaultLength } from "../../sql/data-types";
import type { AnalysedQuery } from "../store";
import { snowflakeType } from "./values";

type Describe = () => Promise<{ name: string; type: string }[]>;

/** A query with something that the engine lacks, such as Time Travel, stays as the catalog analysed it. */
export async function boundQuery(
  ctx: Context,
  query: AnalysedQuery,
  describe: Describe,
): Promise<AnalysedQuery> {
  const bound = await describe().catch((error: unknown) => {
    if (error instanceof SqlError && error.code === UNSUPPORTED_CODE) return undefined;
    throw error;
  });
  if (!bound || (!query.open && bound.length !== query.columns.length)) return query;
  const columns = bound.map(({ name, type }, at) => {
    const guess = query.open ? undefined : query.columns[at];
    return { name, ...guess, type: withDefaultLength(snowflakeType(type, guess?.type), ctx.quirks) };
  });
  return { ...query, columns, open: false };
}
