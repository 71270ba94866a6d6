// Answers from Snowflake, shared by all resources and kept until a write touches what they are about.
import { DATABASES, SCHEMAS } from "../kinds/shared/listings";
import { contentsOf, everyObject, type ObjectId, objectId } from "../plan/ids";
import { append } from "../plan/program";
import type { Step } from "../plan/steps";
import type { Account, Listing, ListOptions, Row } from "../plan/world";
import { childName, parentName, quoteName, splitName, storedName } from "../sql/identifiers";
import { clauses, literal } from "../sql/literals";
import { unlessUnreadable } from "../sql/text-error";
import { SnowflakeError } from "./errors";
import { ReadAhead } from "./read-ahead";

export type Query = (sql: string, session?: Step["session"]) => Promise<Row[]>;

const PAGE_ROWS = 10_000;
/** A listing with more rows is not fetched again for the sake of one object. */
const LARGE_LISTING_ROWS = 200;
const MISSING_SCOPE = ["002003", "002043"];

interface Listed {
  rows: Row[];
  byName: Map<string, Row[]>;
  isCutOff: boolean;
}

/** Holds for all that was written up to `asOf`. */
interface Answer<T> {
  asOf: number;
  value: Promise<T>;
}

/** Undefined if the statement failed or may be cut off. */
type RowsBySchema = Map<string, Row[]> | undefined;

const NOTHING: Listed = { rows: [], byName: new Map(), isCutOff: false };

function containers(scope: string): string[] {
  return scope ? [scope, ...containers(parentName(scope))] : [];
}

/** A link, the account and "every object" have no name, and so no scope. */
function placeOf(id: ObjectId): [namespace: string, scope: string] {
  const [namespace = "", name = ""] = id.split(/:(.*)/s);
  return [namespace, unlessUnreadable(() => parentName(name)) ?? ""];
}

function inScope(listing: Listing, scope: string): string {
  if (scope) return `IN ${splitName(scope).length === 1 ? "DATABASE" : "SCHEMA"} ${scope}`;
  return listing.namespace === "relation" ? "IN ACCOUNT" : "";
}

/** Stands for any write to an object of the listing's namespace in the scope. */
function anyIn(namespace: string, scope: string): ObjectId {
  return objectId(`any ${namespace}`, scope);
}

function indexed(listing: Listing, rows: Row[]): Listed {
  const byName = new Map<string, Row[]>();
  const nameColumn = listing.nameColumn ?? "name";
  if (rows[0] && !(nameColumn in rows[0]))
    throw new Error(`SHOW ${listing.objects} has no ${nameColumn} column.`);
  for (const row of rows) append(byName, String(row[nameColumn]), row);
  return { rows, byName, isCutOff: !listing.paged && rows.length >= PAGE_ROWS };
}

export class SharedListings implements Account {
  /** A failure here is left to whoever needs the listing, and asks again. */
  readonly readAhead = new ReadAhead((...wish) => void this.prefetch(...wish).catch(() => undefined));
  private clock = 0;
  private readonly writtenAt = new Map<ObjectId, number>();
  private readonly emptyAt = new Map<string, number>();
  private readonly listed = new Map<string, Answer<Listed>>();
  private readonly byDatabase = new Map<string, Answer<RowsBySchema>>();
  private readonly readable = new Set<string>();
  private readonly needed = new Set<string>();
  private readonly asked = new Map<string, Answer<Row[]>>();

  constructor(private readonly query: Query) {}

  async find(listing: Listing, name: string): Promise<Row | undefined> {
    return (await this.findAll(listing, name))[0];
  }

  async findAll(listing: Listing, name: string): Promise<Row[]> {
    const [scope, stored] = [parentName(name), storedName(name)];
    const id = objectId(listing.namespace, name);
    const outdated = this.outdatedOnlyFor(id, listing, scope);
    if (!outdated || (await outdated).rows.length <= LARGE_LISTING_ROWS) {
      const { byName, isCutOff } = await this.need(listing, scope, [id]);
      if (!isCutOff) return byName.get(stored) ?? [];
    }
    const like = clauses(
      `SHOW ${listing.objects} LIKE ${literal(stored.replace(/[\\%_]/g, "\\$&"))}`,
      inScope(listing, scope),
    );
    const rows = await this.ask(listing.single?.(name) ?? like, id).catch((error: unknown) => {
      // Only the listings with `single` name the object itself, and their callers learn elsewhere if it exists.
      if (listing.single && error instanceof SnowflakeError && MISSING_SCOPE.includes(error.code)) return [];
      throw error;
    });
    return rows.filter((row) => row[listing.nameColumn ?? "name"] === stored);
  }

  async list(listing: Listing, scope: string, options?: ListOptions): Promise<Row[]> {
    const writes = options?.ignoreWrites ? [] : [anyIn(listing.namespace, scope), anyIn("contents", scope)];
    const { rows, isCutOff } = await this.need(listing, scope, writes);
    if (!isCutOff || options?.mayBeCutOff) return rows;
    throw new Error(
      `SHOW ${listing.objects} stops at ${PAGE_ROWS} rows, so this change cannot be planned safely. Use a role that sees fewer.`,
    );
  }

  ask(sql: string, about: ObjectId, session?: Step["session"]): Promise<Row[]> {
    const since = this.lastWrite(...placeOf(about), [about]);
    return this.remembered(this.asked, sql, since, () => ({
      asOf: this.clock,
      value: this.query(sql, session),
    }));
  }

  forget(ids: readonly ObjectId[]): void {
    this.clock++;
    for (const id of ids) {
      this.writtenAt.set(id, this.clock);
      const [namespace, parent] = placeOf(id);
      for (const scope of ["", ...containers(parent)]) {
        this.writtenAt.set(anyIn(namespace, scope), this.clock);
      }
    }
  }

  /** A schema that was just created needs no listing. */
  knowEmpty(schema: string): void {
    this.forget([contentsOf(schema)]);
    this.emptyAt.set(schema, this.clock);
  }

  private lastWrite(namespace: string, scope: string, ids: readonly ObjectId[]): number {
    const relevant = [...ids, everyObject(namespace), ...containers(scope).map(contentsOf)];
    return Math.max(...relevant.map((id) => this.writtenAt.get(id) ?? 0));
  }

  private remembered<T>(
    answers: Map<string, Answer<T>>,
    key: string,
    since: number,
    fetch: () => Answer<T>,
  ): Promise<T> {
    const known = answers.get(key);
    if (known && known.asOf >= since) return known.value;
    const answer = fetch();
    answers.set(key, answer);
    answer.value.catch(() => answers.get(key) === answer && answers.delete(key));
    return answer.value;
  }

  /** The listing, if all that it lacks is a write to this object. */
  private outdatedOnlyFor(id: ObjectId, listing: Listing, scope: string): Promise<Listed> | undefined {
    const known = this.listed.get(`${listing.objects} ${scope}`);
    const holdsFor = (ids: ObjectId[]): boolean =>
      known !== undefined && known.asOf >= this.lastWrite(listing.namespace, scope, ids);
    return listing.spansDatabase && !holdsFor([id]) && holdsFor([]) ? known?.value : undefined;
  }

  private need(listing: Listing, scope: string, writes: readonly ObjectId[]): Promise<Listed> {
    const key = `${listing.objects} ${scope}`;
    if (scope && !this.needed.has(key) && !this.emptyAt.has(scope)) {
      this.needed.add(key);
      this.readAhead.note(listing, scope);
    }
    return this.listing(listing, scope, writes);
  }

  private async prefetch(listing: Listing, scope: string, isGuess: boolean): Promise<void> {
    if (await this.isMissing(scope, { mayAsk: true })) return;
    const whole = isGuess ? this.wholeDatabase(listing, scope) : undefined;
    await (whole?.value ?? this.listing(listing, scope, []));
  }

  private listing(listing: Listing, scope: string, writes: readonly ObjectId[]): Promise<Listed> {
    const since = this.lastWrite(listing.namespace, scope, writes);
    if ((this.emptyAt.get(scope) ?? -1) >= since) return Promise.resolve(NOTHING);
    return this.remembered(this.listed, `${listing.objects} ${scope}`, since, () => {
      const whole = this.wholeDatabase(listing, scope);
      if (!whole || whole.asOf < since) return { asOf: this.clock, value: this.fetch(listing, scope) };
      // The database's listing is silent about a schema that may not be read, where the schema's own fails.
      const value = whole.value.then((bySchema) =>
        bySchema && this.readable.has(scope)
          ? indexed(listing, bySchema.get(storedName(scope)) ?? [])
          : this.fetch(listing, scope),
      );
      return { asOf: whole.asOf, value };
    });
  }

  /** Asked once a run, if at all. */
  private wholeDatabase(listing: Listing, schema: string): Answer<RowsBySchema> | undefined {
    const database = schema && parentName(schema);
    if (!listing.spansDatabase || !this.readAhead.coversDatabase(database)) return undefined;
    return this.byDatabase.get(`${listing.objects} ${database}`) ?? this.fetchDatabase(listing, database);
  }

  private fetchDatabase(listing: Listing, database: string): Answer<RowsBySchema> {
    const fetch = async (): Promise<RowsBySchema> => {
      if (await this.isMissing(database, { mayAsk: false })) return undefined;
      const limit = listing.paged && `LIMIT ${PAGE_ROWS}`;
      const rows = await this.query(clauses(`SHOW ${listing.objects}`, inScope(listing, database), limit));
      if (rows.length >= PAGE_ROWS || rows.some((row) => !row.schema_name)) return undefined;
      const bySchema = new Map<string, Row[]>();
      for (const row of rows) append(bySchema, String(row.schema_name), row);
      for (const schema of bySchema.keys()) this.readable.add(childName(database, quoteName(schema)));
      return bySchema;
    };
    const answer = { asOf: this.clock, value: fetch().catch(() => undefined) };
    this.byDatabase.set(`${listing.objects} ${database}`, answer);
    return answer;
  }

  /** Only a listing of its parent proves that a scope is gone: the error also means "not authorized". */
  private async isMissing(scope: string, options: { mayAsk: boolean }): Promise<boolean> {
    if (!scope) return false;
    const parent = parentName(scope);
    const listing = parent ? SCHEMAS : DATABASES;
    const known = this.listed.get(`${listing.objects} ${parent}`);
    const isKnown =
      known !== undefined &&
      known.asOf >= this.lastWrite(listing.namespace, parent, [objectId(listing.namespace, scope)]);
    return (isKnown || options.mayAsk) && (await this.find(listing, scope)) === undefined;
  }

  private async fetch(listing: Listing, scope: string): Promise<Listed> {
    if (await this.isMissing(scope, { mayAsk: false })) return NOTHING;
    try {
      const rows = await this.pages(listing, scope);
      this.readable.add(scope);
      return indexed(listing, rows);
    } catch (error) {
      const mayBeMissing = error instanceof SnowflakeError && MISSING_SCOPE.includes(error.code);
      if (mayBeMissing && (await this.isMissing(scope, { mayAsk: true }))) return NOTHING;
      throw error;
    }
  }

  private async pages(listing: Listing, scope: string): Promise<Row[]> {
    const show = clauses(`SHOW ${listing.objects}`, inScope(listing, scope));
    if (!listing.paged) return this.query(show);
    let rows: Row[] = [];
    for (let from = ""; ;) {
      const page = await this.query(clauses(`${show} LIMIT ${PAGE_ROWS}`, from));
      // Whether FROM repeats the row that it names is not documented.
      rows = rows.concat(page.filter((row) => row.name !== rows.at(-1)?.name));
      if (page.length < PAGE_ROWS) return rows;
      from = `FROM ${literal(String(page.at(-1)?.name))}`;
    }
  }
}
