// Checks that a user's SQL cannot end, or add to, the statement that wraps it.
import { statementEnd } from "./scripting";
import { excerpt, TextError } from "./text-error";
import { bracketsMatch, isKeyword, splitAtCommas, textOf, type Token, tokenize } from "./tokens";

const MAX_BYTES = 1024 * 1024;

interface Fragment {
  text: string;
  tokens: Token[];
}

function readFragment(source: string): Fragment {
  if (Buffer.byteLength(source) > MAX_BYTES) {
    throw new TextError("The SQL is larger than 1 MiB, Snowflake's limit. Move part of it into a view.");
  }
  const all = tokenize(source);
  const tokens = all.slice(0, all.findLastIndex((token) => token.key !== ";") + 1);
  if (tokens.length === 0)
    throw new TextError("The SQL is empty. Write a statement, or leave the property out.");
  if (!bracketsMatch(tokens)) {
    throw new TextError(`The brackets do not match in ${excerpt(source.trim())}. Add or remove one.`);
  }
  return { text: source.slice(0, all[tokens.length]?.start).trim(), tokens };
}

function readSingle(source: string, remedy: string): Fragment {
  const fragment = readFragment(source);
  const separator = fragment.tokens.find((token) => token.key === ";" || token.key === "->>");
  if (separator) {
    throw new TextError(`A second statement starts at ${excerpt(source.slice(separator.start))}. ${remedy}`);
  }
  return fragment;
}

export function parseQuery(source: string, openers: readonly string[] = ["SELECT", "WITH"]): string {
  const { text, tokens } = readSingle(source, "Write one query.");
  const first = tokens.find((token) => token.key !== "(");
  if (!openers.includes(first?.key ?? "")) {
    throw new TextError(`${excerpt(text)} is not a query. Start it with ${openers.join(" or ")}.`);
  }
  return text;
}

/** An expression, without the comments around it. */
export function parseExpression(source: string): string {
  const { tokens } = readSingle(source, "Write one expression.");
  if (splitAtCommas(tokens).length > 1 || tokens.some((token) => token.depth === 0 && token.key === "AS")) {
    throw new TextError(`${excerpt(source)} is more than one expression. Give each on its own, without AS.`);
  }
  return textOf(source, tokens);
}

/** One statement, or one Snowflake Scripting block. */
export function parseBody(source: string): string {
  const { text, tokens } = readFragment(source);
  const holdsBlock = tokens.some(({ key }) => key === ";") && statementEnd(tokens) === tokens.length;
  if (holdsBlock) return text;
  if (!isKeyword(tokens, 0, "BEGIN", "DECLARE"))
    return readSingle(source, "Put several statements in one BEGIN ... END block.").text;
  throw new TextError(
    `The block ${excerpt(text)} does not end with its own END. Write one block, with a semicolon after each statement in it.`,
  );
}

/** A comment on the last line would swallow whatever is written after it. */
export function followedBy(sql: string, closer: string): string {
  const lastLine = sql.slice(sql.lastIndexOf("\n") + 1);
  return /--|\/\//.test(lastLine) ? `${sql}\n${closer}` : sql + closer;
}
