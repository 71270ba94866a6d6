// The engine hands a dynamic provider its secrets in the clear, and masks nothing that it prints.
import { splitId } from "../model/ids";
import { stringsIn } from "../model/inputs";
import { fullName, type Kind, type Spec } from "../model/kind";
import { splitNote } from "../model/notes";
import type { Hazard, Plan, PropertyChange, Step } from "../model/steps";
import type { Member, Slice } from "../plan/member";
import { SnowflakeError } from "../snowflake/errors";
import { storedName } from "../sql/identifiers";
import { literal } from "../sql/literals";
import { freeTextIn, replaceFreeText } from "../sql/free-text";

export const MASK = "[secret]";
/** In place of text that was read from Snowflake, and is not known to be free of secrets. */
export const HIDDEN = "[hidden]";
/** A shorter secret, such as a size, is masked only where its own resource is involved: elsewhere it is a coincidence. */
const DISTINCTIVE_LENGTH = 8;

export function secretTexts(keys: readonly string[], specs: readonly (Spec | undefined)[]): string[] {
  return specs.flatMap((spec) => keys.flatMap((key) => stringsIn(spec?.[key])));
}

function secretKeys({ declared, secrets = [] }: Member): string[] {
  return [...secrets, ...(declared?.secrets ?? [])];
}

function specsOf({ declared, saved, previous, twin }: Member): (Spec | undefined)[] {
  return [declared?.spec, saved?.spec, previous, twin];
}

function secretsOf(member: Member): string[] {
  return secretTexts(secretKeys(member), specsOf(member));
}

/** The secrets that are masked in the plans of all resources. */
export function distinctiveSecrets(members: readonly Member[]): string[] {
  return members.flatMap(secretsOf).filter(({ length }) => length >= DISTINCTIVE_LENGTH);
}

/** The literals and comments that the stack itself wrote, outside its secrets. */
function publicText(kind: Kind, secrets: readonly string[], specs: readonly (Spec | undefined)[]): string[] {
  return specs.flatMap((spec) =>
    Object.entries(spec ?? {})
      .filter(([key]) => !secrets.includes(key))
      .flatMap(([key, value]) =>
        kind.properties[key]?.isSql ? freeTextIn(String(value)) : stringsIn(value),
      ),
  );
}

/** Live SQL, without the literals and comments that the resource's own properties lack. */
export function hideUnknownText(kind: Kind, spec: Spec, secrets: readonly string[], sql: string): string {
  const known = new Set(publicText(kind, secrets, [spec]));
  return replaceFreeText(sql, (text) => (known.has(text) ? undefined : HIDDEN));
}

export class Masker {
  private readonly texts: string[];

  constructor(secrets: readonly string[]) {
    const spellings = secrets.flatMap((value) => [value, literal(value).slice(1, -1)]);
    this.texts = [...new Set(spellings)].filter(Boolean).sort((left, right) => right.length - left.length);
  }

  text(text: string): string {
    return this.texts
      .reduce((masked, secret) => masked.replaceAll(secret, "\0"), text)
      .replaceAll("\0", MASK);
  }

  sql({ sql }: Pick<Step, "sql" | "about">): string {
    return this.text(sql);
  }

  error(error: unknown, step?: Step): string {
    if (!(error instanceof SnowflakeError) || !error.statement)
      return this.text(error instanceof Error ? error.message : String(error));
    const statement = this.sql({ sql: error.statement, about: step?.about });
    if (statement === error.statement) return this.text(error.message);
    // Snowflake quotes the tokens that it stumbles over, which may be parts of a secret.
    const text = this.text(error.text).replace(/'(.+)'/g, (quoted, inside: string) =>
      statement.toUpperCase().includes(inside.toUpperCase()) ? quoted : `'${MASK}'`,
    );
    return new SnowflakeError({ code: error.code, sqlState: error.sqlState, text, statement }).message;
  }
}

/** Hides the stack's secrets in one slice, and whatever the slice took from Snowflake that could be one. */
export class SliceMasker extends Masker {
  private readonly keys: string[];
  private readonly unknownText = new Set<string>();

  constructor(
    private readonly slice: Slice,
    stackSecrets: readonly string[],
  ) {
    const { member, affects, changes, steps } = slice;
    const keys = secretKeys(member);
    // A live value may be an older secret, or the same one set by hand, and a statement may carry it over.
    const liveValues = changes.flatMap(({ property, from }) =>
      keys.includes(property) ? stringsIn(from) : [],
    );
    super([...stackSecrets, ...[member, ...affects].flatMap(secretsOf), ...liveValues]);
    this.keys = keys;
    const read = [
      ...steps.flatMap(({ copiedText = [] }) => copiedText),
      ...changes.flatMap((change) => (this.isLiveSql(change) ? String(change.from) : [])),
    ];
    if (read.length === 0) return;
    const known = new Set(
      [member, ...affects].flatMap((it) => publicText(it.kind, secretKeys(it), specsOf(it))),
    );
    for (const text of read.flatMap(freeTextIn)) if (!known.has(text)) this.unknownText.add(text);
  }

  /** A statement about another resource with secrets shows only how it starts: a name in it may be one too. */
  override sql({ sql, about }: Pick<Step, "sql" | "about">): string {
    const name = about ? splitId(about)[1] : "";
    const isIt = (other: Member): boolean =>
      specsOf(other).some(
        (spec) => spec?.name && storedName(fullName(other.kind, spec)) === storedName(name),
      );
    const end = sql.indexOf(name) + name.length;
    if (about && end < sql.length && this.slice.affects.some((it) => secretKeys(it).length > 0 && isIt(it)))
      return `${sql.slice(0, end)} ${MASK}`;
    return this.text(this.withoutUnknownText(sql));
  }

  plan(): Plan {
    const { action, steps, changes, reasons, hazards, warnings, refusals } = this.slice;
    const message = <T extends Pick<Hazard, "message">>(item: T): T => ({
      ...item,
      message: this.text(item.message),
    });
    return {
      action,
      steps: steps.map((step) => ({
        sql: this.sql(step),
        session: step.session,
        hazards: step.hazards?.map(message),
      })),
      changes: changes.map((change) => this.change(change)),
      reasons: reasons.map((reason) => this.text(reason)),
      hazards: hazards.map(message),
      warnings: warnings.map((warning) => this.text(warning)),
      refusals: refusals.map(message),
    };
  }

  private isLiveSql({ property, from }: PropertyChange): boolean {
    return this.slice.member.kind.properties[property]?.isSql === true && typeof from === "string";
  }

  private change(change: PropertyChange): PropertyChange {
    const { property, from } = change;
    if (this.keys.includes(property)) return { property, from: MASK, to: MASK };
    if (typeof from !== "string") return change;
    return { ...change, from: this.text(this.isLiveSql(change) ? this.withoutUnknownText(from) : from) };
  }

  private withoutUnknownText(sql: string): string {
    if (this.unknownText.size === 0) return sql;
    // A comment that is carried over may have our note at its end.
    return replaceFreeText(sql, (text) =>
      this.unknownText.has(splitNote(text).comment) ? HIDDEN : undefined,
    );
  }
}
