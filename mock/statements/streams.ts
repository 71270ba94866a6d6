// Streams know their source and when they go stale. They hold no rows.
import { authorize } from "../access/requirements";
import { seesWithContainers } from "../access/rights";
import type { Context } from "../account";
import { isRelation } from "../catalog/kinds";
import { find, fullName } from "../catalog/names";
import type { Entity, Props, Relation, Stream } from "../catalog/types";
import { capitalized, invented } from "../errors";
import { list, type Row, tabulate, timestamp, trueFalse } from "../result";
import { boolean, type Clauses, parseOptions, type Readers, readProps, text } from "../sql/properties";
import { alterStatement, propertyActions } from "./alterations";
import { isHybrid } from "./constraints";
import { tagClause } from "./labels";
import { create, dropStatement, parseCreation, type Statement, type Statements } from "./objects";
import { effective } from "./parameters";
import { baseTables } from "./pipelines";
import { DAY_MS, retentionDays } from "./retention";
import { commonCells, describeStatement, inScope, parseLike, parseScope, showStatement } from "./show";

const SOURCE_KEYWORDS = list("TABLE, VIEW, DYNAMIC TABLE, EVENT TABLE, EXTERNAL TABLE, STAGE");
const READERS: Readers = {
  APPEND_ONLY: boolean,
  INSERT_ONLY: boolean,
  SHOW_INITIAL_ROWS: boolean,
  COMMENT: text,
};
const COLUMNS = `created_on, name, database_name, schema_name, owner, comment, table_name, source_type, base_tables, type,
  stale, mode, stale_after, invalid_reason, owner_role_type`;
const UNSEEN = "No privilege or table dropped";

/** A dynamic table always tracks its changes, and an external one has files to go by. */
export const tracksChanges = ({ props, refresh, kind }: Relation): boolean =>
  Boolean(props.CHANGE_TRACKING ?? refresh) || kind === "EXTERNAL TABLE";

/** Checks that the role may turn change tracking on wherever it is off. Returns the function that does so. */
export function prepareChangeTracking(ctx: Context, relations: Relation[]): () => void {
  const untracked = relations.filter((it) => !tracksChanges(it));
  for (const relation of untracked) authorize(ctx, "turn on change tracking", relation);
  return () => untracked.forEach(({ props }) => (props.CHANGE_TRACKING = true));
}

function follow(ctx: Context, source: Entity): Pick<Stream, "source" | "sourceKind" | "bases"> {
  const link = { source: source.id, sourceKind: source.kind };
  if (!isRelation(source)) return { ...link, bases: [] };
  authorize(ctx, "read rows", source);
  const bases = source.kind === "VIEW" ? baseTables(ctx, source) : [source];
  const refused = bases.find(
    (it) => it.interactive || isHybrid(it) || it.base || it.refresh?.mode === "FULL",
  );
  if (refused) throw invented(`A stream cannot follow ${refused.kind.toLowerCase()} '${refused.name}'.`);
  prepareChangeTracking(ctx, [source, ...bases])();
  return { ...link, bases: bases.map(({ id }) => id) };
}

const createStream: Statement = (p) => {
  const creation = parseCreation(p, "STREAM", ["OR ALTER"]);
  const clauses: Clauses = {
    ...tagClause(p, creation.tags),
    "COPY GRANTS": () => (creation.copyGrants = true),
  };
  const before = parseOptions(p, clauses);
  const keyword = p.accept("CLONE") ? "STREAM" : (p.expect("ON"), p.oneOf(SOURCE_KEYWORDS));
  const path = p.path();
  const assignments = new Map([
    ...before,
    ...parseOptions(p, { ...clauses, AT: () => p.group(), BEFORE: () => p.group() }),
  ]);
  return (ctx) => {
    const props = readProps(ctx, "STREAM", READERS, assignments);
    const source = find(ctx, keyword, path);
    if (
      keyword !== "STREAM" &&
      (source.kind === "EXTERNAL TABLE") !== (props.INSERT_ONLY === true) &&
      source.kind !== "ICEBERG TABLE"
    )
      throw invented("INSERT_ONLY = TRUE is for streams on external tables, which need it.");
    const build = (base: Entity): Stream => {
      if (keyword !== "STREAM") return { ...base, props, ...follow(ctx, source) };
      const original = authorize(ctx, "read rows", source as Stream);
      return { ...original, ...base, props: { ...original.props, ...props } };
    };
    return create(ctx, creation, build, (draft) => {
      if (draft.source !== source.id || modeOf(draft.props) !== modeOf(props))
        throw invented("CREATE OR ALTER can change only the comment of a stream.");
      draft.props = props;
    });
  };
};

const modeOf = (props: Props): string =>
  ["APPEND_ONLY", "INSERT_ONLY"].find((mode) => props[mode]) ?? "DEFAULT";

/** Nothing consumes a stream here, so its time runs from its creation. */
function staleAfter(ctx: Context, { createdOn }: Stream, bases: Relation[]): number | undefined {
  const days = bases.map((it) =>
    Math.max(retentionDays(it, ctx), Number(effective(ctx, it, "MAX_DATA_EXTENSION_TIME_IN_DAYS"))),
  );
  return days.length > 0 ? createdOn + Math.min(...days) * DAY_MS : undefined;
}

function row(stream: Stream, ctx: Context): Partial<Row> {
  const { catalog } = ctx;
  const bases = stream.bases.flatMap((id) => catalog.get<Relation>(id) ?? []);
  const broken =
    !catalog.get(stream.source) || bases.length < stream.bases.length || !bases.every(tracksChanges);
  const after = staleAfter(ctx, stream, bases);
  const nameOf = (id: number): string => {
    const entity = catalog.get(id);
    return entity && seesWithContainers(ctx, entity) ? fullName(ctx, entity) : UNSEEN;
  };
  return {
    table_name: nameOf(stream.source),
    source_type: stream.sourceKind
      .replace(/(EVENT|ICEBERG) /, "")
      .split(" ")
      .map(capitalized)
      .join(" "),
    base_tables: stream.bases.map(nameOf).join(", "),
    type: "DELTA",
    kind: "DELTA",
    stale: trueFalse(broken || stream.lostPosition || ctx.account.now() > (after ?? Infinity)),
    mode: modeOf(stream.props),
    stale_after: timestamp(after),
    invalid_reason: "N/A",
  };
}

export const streams: Statements = {
  "CREATE STREAM": createStream,
  "ALTER STREAM": alterStatement("STREAM", propertyActions({ readers: { COMMENT: text } })),
  // Only a Snowpipe Streaming client opens a channel.
  "SHOW CHANNELS": (p) => {
    parseLike(p);
    const scope = parseScope(p, ["TABLE"]);
    return (ctx) =>
      tabulate(
        "created_on, name, database_name, schema_name, table_name",
        inScope<never>(ctx, "TABLE", scope, () => false),
      );
  },
  "DROP STREAM": dropStatement("STREAM"),
  ...showStatement("STREAMS", { kind: "STREAM", columns: COLUMNS, row }),
  ...describeStatement<Stream>("STREAM", (stream, ctx) =>
    tabulate(COLUMNS, [{ ...commonCells(stream, ctx), ...row(stream, ctx) }]),
  ),
};
