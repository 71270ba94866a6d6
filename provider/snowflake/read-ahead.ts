// The engine asks about a few resources at a time, so a listing fetched on demand stalls the whole run. This decides
// when a run is broad enough to fetch listings before they are needed, and for a whole database at once.
import { COMMON_LISTINGS } from "../model/listings";
import type { Listing } from "../model/world";
import { parentName, splitName } from "../sql/identifiers";

/** A change to one or two objects needs fewer, and should not pay for the rest of the stack. */
const LISTINGS_OF_A_BROAD_RUN = 5;
/** A database may hold far more than the stack's schemas, so a few of them are listed one by one. */
const SCHEMAS_WORTH_A_DATABASE = 3;

export type Need = [listing: Listing, scope: string];

export class ReadAhead {
  private readonly seen = new Set<string>();
  private readonly schemasByDatabase = new Map<string, Set<string>>();
  private readonly waiting: Need[] = [];
  private demanded = 0;
  private isBroad = false;
  private knowsProgram = false;

  constructor(private readonly fetch: (listing: Listing, scope: string, isGuess: boolean) => void) {}

  /** What the program's objects are read from. `readsAll`: the run is known to look at every one. */
  expect(needs: readonly Need[], readsAll: boolean): void {
    this.knowsProgram = true;
    this.isBroad ||= readsAll;
    for (const need of needs) this.add(...need);
    this.start();
  }

  /** Call when a listing of a schema is first needed. */
  note(listing: Listing, schema: string): void {
    if (!listing.spansDatabase) return;
    this.isBroad ||= ++this.demanded >= LISTINGS_OF_A_BROAD_RUN;
    // A refresh has no program, so the usual kinds are the best guess.
    if (!this.knowsProgram) for (const sibling of COMMON_LISTINGS) this.add(sibling, schema);
    this.start();
  }

  coversDatabase(database: string): boolean {
    return this.isBroad && (this.schemasByDatabase.get(database)?.size ?? 0) >= SCHEMAS_WORTH_A_DATABASE;
  }

  private add(listing: Listing, scope: string): void {
    const key = `${listing.objects} ${scope}`;
    if (this.seen.has(key)) return;
    this.seen.add(key);
    this.waiting.push([listing, scope]);
    if (!scope || splitName(scope).length < 2) return;
    const database = parentName(scope);
    this.schemasByDatabase.set(database, (this.schemasByDatabase.get(database) ?? new Set()).add(scope));
  }

  private start(): void {
    if (this.isBroad) for (const need of this.waiting.splice(0)) this.fetch(...need, !this.knowsProgram);
  }
}
