// Answers from Snowflake, shared by all resources: decides which are still good, and which to ask for.
import { DATABASES, SCHEMAS } from "../model/listings";
import { contentsOf, type ObjectId, objectId, splitId } from "../model/ids";
import type { Account, AskOptions, Listing, ListOptions, Row } from "../model/world";
import { childName, parentName, quoteName, storedName } from "../sql/identifiers";
import { ReadAhead } from "./read-ahead";
import {
  allPages,
  indexed,
  type Listed,
  mayBeMissing,
  PAGE_ROWS,
  type Query,
  type RowsBySchema,
  rowsBySchema,
  showOne,
} from "./show";
import { type Answer, Answers, anyIn, placeOf, Writes } from "./writes";

/** A listing with more rows is not fetched again for the sake of one object. */
const LARGE_LISTING_ROWS = 200;

const NOTHING: Listed = { rows: [], byName: new Map(), isCutOff: false };

function keyOf(listing: Listing, scope: string): string {
  return `${listing.objects} ${scope}`;
}

export class SharedListings implements Account {
  /** A failure here is left to whoever needs the listing, and asks again. */
  readonly readAhead = new ReadAhead((...wish) => void this.prefetch(...wish).catch(() => undefined));
  private readonly writes = new Writes();
  private readonly emptyAt = new Map<string, number>();
  private readonly listed = new Answers<Listed>();
  private readonly asked = new Answers<Row[]>();
  private readonly byDatabase = new Map<string, Answer<RowsBySchema>>();
  private readonly readable = new Set<string>();
  private readonly needed = new Set<string>();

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
    const rows = await this.ask(id, () => showOne(listing, name)).catch((error: unknown) => {
      // Only the listings with `single` name the object itself, and their callers learn elsewhere if it exists.
      if (listing.single && mayBeMissing(error)) return [];
      throw error;
    });
    return rows.filter((row) => row[listing.nameColumn ?? "name"] === stored);
  }

  async list(listing: Listing, scope: string, options?: ListOptions): Promise<Row[]> {
    const ids = options?.ignoreWrites ? [] : [anyIn(listing.namespace, scope), anyIn("contents", scope)];
    const { rows, isCutOff } = await this.need(listing, scope, ids);
    if (!isCutOff || options?.mayBeCutOff) return rows;
    throw new Error(
      `SHOW ${listing.objects} stops at ${PAGE_ROWS} rows, so this change cannot be planned safely. Use a role that sees fewer.`,
    );
  }

  ask(about: ObjectId, sqlFor: (name: string) => string, options: AskOptions = {}): Promise<Row[]> {
    const { warehouse, alsoAbout = [] } = options;
    const sql = sqlFor(splitId(about)[1]);
    const since = Math.max(...[about, ...alsoAbout].map((id) => this.writes.last(...placeOf(id), [id])));
    const fetch = (): Promise<Row[]> => this.query(sql, warehouse ? { warehouse } : undefined);
    return this.asked.knownOr(sql, since, () => ({ asOf: this.writes.now, value: fetch() }));
  }

  /** Makes the next look at these objects a fresh one. */
  forget(ids: readonly ObjectId[]): void {
    this.writes.record(ids);
  }

  /** After a rename, since any listing may have held the old name. */
  forgetAll(): void {
    this.writes.recordAll();
  }

  /** A schema that was just created needs no listing. */
  knowEmpty(schema: string): void {
    this.forget([contentsOf(schema)]);
    this.emptyAt.set(schema, this.writes.now);
  }

  /** The listing, if one is at hand that holds for these objects. */
  private known(listing: Listing, scope: string, ids: readonly ObjectId[]): Promise<Listed> | undefined {
    return this.listed.known(keyOf(listing, scope), this.writes.last(listing.namespace, scope, ids));
  }

  /** The listing, if all that it lacks is a write to this object. */
  private outdatedOnlyFor(id: ObjectId, listing: Listing, scope: string): Promise<Listed> | undefined {
    return listing.spansDatabase && !this.known(listing, scope, [id])
      ? this.known(listing, scope, [])
      : undefined;
  }

  private need(listing: Listing, scope: string, ids: readonly ObjectId[]): Promise<Listed> {
    const key = keyOf(listing, scope);
    if (scope && !this.needed.has(key) && !this.emptyAt.has(scope)) {
      this.needed.add(key);
      this.readAhead.note(listing, scope);
    }
    return this.listing(listing, scope, ids);
  }

  private async prefetch(listing: Listing, scope: string, isGuess: boolean): Promise<void> {
    if (await this.isMissing(scope, { mayAsk: true })) return;
    const whole = isGuess ? this.wholeDatabase(listing, scope) : undefined;
    await (whole?.value ?? this.listing(listing, scope, []));
  }

  private listing(listing: Listing, scope: string, ids: readonly ObjectId[]): Promise<Listed> {
    const since = this.writes.last(listing.namespace, scope, ids);
    if ((this.emptyAt.get(scope) ?? -1) >= since) return Promise.resolve(NOTHING);
    return this.listed.knownOr(keyOf(listing, scope), since, () => {
      const whole = this.wholeDatabase(listing, scope);
      if (!whole || whole.asOf < since) return { asOf: this.writes.now, value: this.fetch(listing, scope) };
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
    return this.byDatabase.get(keyOf(listing, database)) ?? this.fetchDatabase(listing, database);
  }

  private fetchDatabase(listing: Listing, database: string): Answer<RowsBySchema> {
    const fetch = async (): Promise<RowsBySchema> => {
      if (await this.isMissing(database, { mayAsk: false })) return undefined;
      const bySchema = await rowsBySchema(this.query, listing, database);
      for (const schema of bySchema?.keys() ?? []) this.readable.add(childName(database, quoteName(schema)));
      return bySchema;
    };
    const answer = { asOf: this.writes.now, value: fetch().catch(() => undefined) };
    this.byDatabase.set(keyOf(listing, database), answer);
    return answer;
  }

  /** Only a listing of its parent proves that a scope is gone. */
  private async isMissing(scope: string, options: { mayAsk: boolean }): Promise<boolean> {
    if (!scope) return false;
    const parent = parentName(scope);
    const listing = parent ? SCHEMAS : DATABASES;
    const isKnown = this.known(listing, parent, [objectId(listing.namespace, scope)]) !== undefined;
    return (isKnown || options.mayAsk) && (await this.find(listing, scope)) === undefined;
  }

  private async fetch(listing: Listing, scope: string): Promise<Listed> {
    if (await this.isMissing(scope, { mayAsk: false })) return NOTHING;
    try {
      const rows = await allPages(this.query, listing, scope);
      this.readable.add(scope);
      return indexed(listing, rows);
    } catch (error) {
      if (mayBeMissing(error) && (await this.isMissing(scope, { mayAsk: true }))) return NOTHING;
      throw error;
    }
  }
}
