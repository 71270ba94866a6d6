// The engine hands a dynamic provider its secrets in the clear, and masks nothing that it prints.
import type { ObjectId } from "../model/ids";
import { stringsIn } from "../model/inputs";
import type { Spec } from "../model/kind";
import type { Hazard, Plan, Step } from "../model/steps";
import { SnowflakeError } from "../snowflake/errors";
import { literal } from "../sql/literals";

export const MASK = "[secret]";

/** Hides the secret inputs of one resource. */
export class Masker {
  private readonly texts: string[];

  constructor(
    private readonly keys: readonly string[],
    specs: readonly Spec[],
    private readonly hasSecrets: (id: ObjectId) => boolean = () => false,
  ) {
    const values = specs.flatMap((spec) => keys.flatMap((key) => stringsIn(spec[key])));
    const spellings = values.flatMap((value) => [value, literal(value).slice(1, -1)]);
    this.texts = [...new Set(spellings)].filter(Boolean).sort((left, right) => right.length - left.length);
  }

  text(text: string): string {
    return this.texts
      .reduce((masked, secret) => masked.replaceAll(secret, "\0"), text)
      .replaceAll("\0", MASK);
  }

  /** A step about another resource with secrets shows only how it starts. */
  sql({ sql, about }: Pick<Step, "sql" | "about">, own?: ObjectId): string {
    if (!about || about === own || !this.hasSecrets(about)) return this.text(sql);
    const name = about.slice(about.indexOf(":") + 1);
    const end = sql.indexOf(name) + name.length;
    return end < sql.length ? `${sql.slice(0, end)} ${MASK}` : sql;
  }

  plan(plan: Plan, own: ObjectId): Plan {
    // A live value may be an older secret, or the same one set by hand, and a statement may carry it over.
    const hidden = plan.changes.filter(({ property }) => this.keys.includes(property));
    const masker = new Masker(
      this.keys,
      [
        Object.fromEntries(this.keys.map((key) => [key, this.texts])),
        ...hidden.map(({ property, from }) => ({ [property]: from })),
      ],
      this.hasSecrets,
    );
    const message = <T extends Pick<Hazard, "message">>(item: T): T => ({
      ...item,
      message: masker.text(item.message),
    });
    return {
      action: plan.action,
      steps: plan.steps.map((step) => ({
        sql: masker.sql(step, own),
        session: step.session,
        hazards: step.hazards?.map(message),
      })),
      changes: plan.changes.map((change) =>
        hidden.includes(change) ? { property: change.property, from: MASK, to: MASK } : change,
      ),
      reasons: plan.reasons.map((reason) => masker.text(reason)),
      hazards: plan.hazards.map(message),
      warnings: plan.warnings.map((warning) => masker.text(warning)),
      refusals: plan.refusals.map(message),
    };
  }

  error(error: unknown, step?: Step, own?: ObjectId): string {
    if (!(error instanceof SnowflakeError) || !error.statement)
      return this.text(error instanceof Error ? error.message : String(error));
    const statement = this.sql({ sql: error.statement, about: step?.about }, own);
    if (statement === error.statement) return this.text(error.message);
    // Snowflake quotes the tokens that it stumbles over, which may be parts of a secret.
    const text = this.text(error.text).replace(/'(.+)'/g, (quoted, inside: string) =>
      statement.toUpperCase().includes(inside.toUpperCase()) ? quoted : `'${MASK}'`,
    );
    return new SnowflakeError({ code: error.code, sqlState: error.sqlState, text, statement }).message;
  }
}
