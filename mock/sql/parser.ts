import type { Path } from "../catalog/types";
import { invented, type SqlError } from "../errors";
import { isName, keyword, syntaxError, type Token, tokenize } from "./lexer";

const MAX_NAME_LENGTH = 255;
const MAX_PHRASE_WORDS = 5;
const MAX_NESTING = 200;
const OPENERS = new Set(["(", "[", "{"]);
const CLOSERS = new Set([")", "]", "}"]);

type Phrases = readonly string[] | Record<string, unknown>;

/** A cursor over one statement, with the pieces of grammar that every family shares. */
export class Parser {
  at = 0;
  /** Words such as OR REPLACE and TRANSIENT that stood between the verb and the kind. */
  readonly modifiers = new Set<string>();
  private depth = 0;

  constructor(
    readonly sql: string,
    readonly foldQuoted = false,
    readonly tokens: Token[] = tokenize(sql, foldQuoted),
  ) {}

  /** A parser for some of this statement's tokens. */
  over(tokens: Token[]): Parser {
    const parser = new Parser(this.sql, this.foldQuoted, tokens);
    parser.depth = this.depth;
    return parser;
  }

  peek(ahead = 0): Token {
    return (
      this.tokens[this.at + ahead] ?? { type: "end", value: "", start: this.sql.length, end: this.sql.length }
    );
  }

  word(ahead = 0): string {
    return keyword(this.tokens[this.at + ahead]);
  }

  get done(): boolean {
    return this.at >= this.tokens.length || this.word() === ";";
  }

  next(): Token {
    if (this.at >= this.tokens.length) throw this.unexpected();
    return this.tokens[this.at++]!;
  }

  unexpected(token = this.peek()): SqlError {
    return syntaxError(this.sql, token.start, token.type === "end" ? "<EOF>" : this.text([token]));
  }

  sees(phrase: string): boolean {
    return phrase.split(" ").every((word, ahead) => this.word(ahead) === word);
  }

  accept(phrase: string): boolean {
    if (!this.sees(phrase)) return false;
    this.at += phrase.split(" ").length;
    return true;
  }

  expect(phrase: string): void {
    for (const word of phrase.split(" ")) if (!this.accept(word)) throw this.unexpected();
  }

  expectEnd(): void {
    if (this.at < this.tokens.length) throw this.unexpected();
  }

  /** Takes the longest of the phrases that stands next. */
  acceptAny(phrases: Phrases): string | undefined {
    const words = Array.from({ length: MAX_PHRASE_WORDS }, (_, ahead) => this.word(ahead));
    for (; words.length > 0; words.pop()) {
      const phrase = words.join(" ");
      if (Array.isArray(phrases) ? phrases.includes(phrase) : Object.hasOwn(phrases, phrase)) {
        this.at += words.length;
        return phrase;
      }
    }
    return undefined;
  }

  oneOf(phrases: Phrases): string {
    const phrase = this.acceptAny(phrases);
    if (phrase === undefined) throw this.unexpected();
    return phrase;
  }

  take(type: Token["type"]): string {
    if (this.peek().type !== type) throw this.unexpected();
    return this.next().value;
  }

  string(): string {
    return this.take("string");
  }

  number(): number {
    return (this.accept("-") ? -1 : 1) * Number(this.take("number"));
  }

  name(): string {
    if (this.sees("IDENTIFIER (")) return this.path().at(-1)!;
    if (!isName(this.peek())) throw this.unexpected();
    const { value } = this.next();
    if ([...value].length > MAX_NAME_LENGTH) {
      throw invented(`Object name '${value}' exceeds the maximum length of ${MAX_NAME_LENGTH} characters.`);
    }
    return value;
  }

  path(): Path {
    if (this.accept("IDENTIFIER (")) {
      const path = parsePath(this.string(), this.foldQuoted);
      this.expect(")");
      return path;
    }
    const parts = [this.name()];
    while (this.accept(".")) parts.push(this.word() === "." ? "PUBLIC" : this.name());
    return parts;
  }

  separated<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(",")) items.push(item());
    return items;
  }

  parenthesized<T>(inside: () => T): T {
    this.expect("(");
    const value = this.nested(inside);
    this.expect(")");
    return value;
  }

  listOf<T>(item: () => T): T[] {
    return this.parenthesized(() => this.separated(item));
  }

  names(): string[] {
    return this.listOf(() => this.name());
  }

  nested<T>(inside: () => T): T {
    if (++this.depth > MAX_NESTING) throw invented(`Statement is nested more than ${MAX_NESTING} deep.`);
    const value = inside();
    this.depth--;
    return value;
  }

  /** At least one token, up to a semicolon, a bracket opened earlier, or where `stops` says outside brackets. */
  until(stops: (word: string) => boolean = () => false): Token[] {
    const from = this.at;
    let brackets = 0;
    for (; !this.done; this.at++) {
      const word = this.word();
      const isField = this.at > from && [".", ":"].includes(this.word(-1));
      if (brackets === 0 && (CLOSERS.has(word) || (!isField && stops(word)))) break;
      if (OPENERS.has(word)) brackets++;
      else if (CLOSERS.has(word)) brackets--;
    }
    if (brackets > 0 || this.at === from) throw this.unexpected();
    return this.tokens.slice(from, this.at);
  }

  /** The tokens as typed, with the layout and comments between them. */
  text(tokens: Token[]): string {
    return tokens.length === 0 ? "" : this.sql.slice(tokens[0]!.start, tokens.at(-1)!.end);
  }

  textSince(from: number): string {
    return this.text(this.tokens.slice(from, this.at));
  }

  /** What stands between a pair of parentheses, as typed. */
  group(): string {
    return this.parenthesized(() => (this.sees(")") ? "" : this.text(this.until())));
  }

  expressions(): string[] {
    return this.listOf(() => this.text(this.until((word) => word === ",")));
  }
}

/** A name that arrives inside a string. */
export function parsePath(text: string, foldQuoted = false): Path {
  const p = new Parser(text, foldQuoted);
  const path = p.path();
  p.expectEnd();
  return path;
}
