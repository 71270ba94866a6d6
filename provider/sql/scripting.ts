// Finds where a statement ends, when Snowflake Scripting puts further statements inside it.
// It follows only the words that start a statement: elsewhere, BEGIN, END and the like may be names.
import { isKeyword, isName, type Token } from "./tokens";

/** After these, BEGIN starts a transaction or names a column. */
const NOT_A_STATEMENT = ["TRANSACTION", "WORK", "NAME", "FROM", "WHEN", "ELSE", "END"];
const CONTROL_FLOW = ["IF", "CASE", "FOR", "WHILE", "LOOP", "REPEAT"];
/** The words that end the heading of a branch or loop. */
const HEADING_ENDS: Record<string, string[]> = {
  IF: ["THEN"],
  ELSEIF: ["THEN"],
  WHEN: ["THEN"],
  FOR: ["DO", "LOOP"],
  WHILE: ["DO", "LOOP"],
};
/** Their definition can hold a block without quotes around it. */
const ROUTINES = ["PROCEDURE", "FUNCTION", "TASK", "ALERT"];

function beginsBlock(tokens: readonly Token[], index: number): boolean {
  if (!isKeyword(tokens, index, "BEGIN")) return false;
  const next = tokens[index + 1];
  if (!isName(next)) return next?.key === "(";
  return tokens[index + 2]?.key === ":=" || !isKeyword(tokens, index + 1, ...NOT_A_STATEMENT);
}

/** The index of the first of these words, past any brackets and CASE expressions. */
function find(tokens: readonly Token[], start: number, words: string[]): number {
  let openCases = 0;
  for (let index = start; index < tokens.length && tokens[index]?.key !== ";"; index++) {
    if (tokens[index]?.depth !== 0) continue;
    if (openCases === 0 && isKeyword(tokens, index, ...words)) return index;
    if (isKeyword(tokens, index, "CASE")) openCases++;
    else if (openCases > 0 && isKeyword(tokens, index, "END")) openCases--;
  }
  return tokens.length;
}

/** The index of a plain statement's semicolon or, if it defines a routine, of the block that it holds. */
function skipStatement(tokens: readonly Token[], start: number): number {
  let definesRoutine = false;
  for (let index = start; index < tokens.length; index++) {
    if (tokens[index]?.key === ";") return index;
    if (tokens[index]?.depth !== 0) continue;
    const isBody = definesRoutine && isKeyword(tokens, index - 1, "AS", "THEN", "ACTION");
    if (isBody && (beginsBlock(tokens, index) || isKeyword(tokens, index, "DECLARE"))) return index;
    definesRoutine ||= isKeyword(tokens, index, ...ROUTINES);
  }
  return tokens.length;
}

/** The index after `END [IF] [label]`; undefined if that END cannot close what is open. */
function skipEnd(tokens: readonly Token[], end: number, open: string | undefined): number | undefined {
  const namesControlFlow = isKeyword(tokens, end + 1, ...CONTROL_FLOW);
  if (open !== "CASE" && namesControlFlow === (open === "BEGIN")) return undefined;
  const next = end + (namesControlFlow ? 2 : 1);
  // An anonymous procedure is followed by its call.
  if (isKeyword(tokens, next, "CALL")) return skipStatement(tokens, next);
  const after = isName(tokens[next]) ? next + 1 : next;
  return (tokens[after]?.key ?? ";") === ";" ? after : undefined;
}

/**
 * The index of the semicolon after the first statement, or the number of tokens if there is none.
 * Undefined if a block in it is not closed as it was opened.
 */
export function statementEnd(tokens: readonly Token[]): number | undefined {
  const open: string[] = [];
  let index: number | undefined = 0;
  while (index !== undefined && index < tokens.length) {
    const { key, type } = tokens[index] as Token;
    const word = type === "word" && tokens[index + 1]?.key !== ":=" ? key : "";
    const inside = open.at(-1);
    if (key === ";") {
      if (!inside) return index;
      index++;
    } else if (word === "DECLARE" || beginsBlock(tokens, index)) {
      // After AS, it is the body of a nested procedure, and the declarations go on behind it.
      if (inside === "DECLARE" && !isKeyword(tokens, index - 1, "AS")) open.pop();
      open.push(key);
      index++;
    } else if (!inside || inside === "DECLARE") {
      index = skipStatement(tokens, index);
    } else if (word === "END") {
      index = skipEnd(tokens, index, open.pop());
    } else {
      if (CONTROL_FLOW.includes(word)) open.push(word);
      index = skipToNextStatement(tokens, index, word);
    }
  }
  return open.length > 0 ? undefined : index;
}

function skipToNextStatement(tokens: readonly Token[], index: number, word: string): number {
  const headingEnds = HEADING_ENDS[word];
  if (headingEnds) return find(tokens, index + 1, headingEnds) + 1;
  if (word === "CASE") return find(tokens, index + 1, ["WHEN"]);
  if (word === "UNTIL") return find(tokens, index + 1, ["END"]);
  return ["ELSE", "EXCEPTION", "LOOP", "REPEAT"].includes(word) ? index + 1 : skipStatement(tokens, index);
}
