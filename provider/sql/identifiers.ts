import { excerpt, TextError } from "./text-error";

const MAX_LENGTH = 255;
const BARE = /^[A-Z_][A-Z0-9_$]*$/;
const PART = /\s*(?:"([^"]*(?:""[^"]*)*)"|([A-Za-z_][A-Za-z0-9_$]*))\s*(\.|$)/y;

const RESERVED = new Set(
  `ACCOUNT ALL ALTER AND ANY AS ASOF BETWEEN BY CASE CAST CHECK COLUMN CONNECT CONNECTION CONSTRAINT CREATE CROSS
  CURRENT CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER DATABASE DELETE DISTINCT DROP ELSE EXISTS FALSE
  FOLLOWING FOR FROM FULL GRANT GROUP GSCLUSTER HAVING ILIKE IN INCREMENT INNER INSERT INTERSECT INTO IS ISSUE JOIN
  LATERAL LEFT LIKE LOCALTIME LOCALTIMESTAMP MATCH_CONDITION MINUS NATURAL NOT NULL OF ON OR ORDER ORGANIZATION
  QUALIFY REGEXP REVOKE RIGHT RLIKE ROW ROWS SAMPLE SCHEMA SELECT SET SOME START TABLE TABLESAMPLE THEN TO TRIGGER
  TRUE TRY_CAST UNION UNIQUE UPDATE USING VALUES VIEW WHEN WHENEVER WHERE WINDOW WITH`.split(/\s+/),
);

export function isReserved(word: string): boolean {
  return RESERVED.has(word);
}

/** The one spelling of a stored name that we write: bare where SQL allows it. */
export function quoteName(stored: string): string {
  return BARE.test(stored) && !RESERVED.has(stored) ? stored : `"${stored.replaceAll('"', '""')}"`;
}

export function joinName(storedParts: readonly string[]): string {
  return storedParts.map(quoteName).join(".");
}

/** The parts of a dotted name as Snowflake stores them: bare ones in upper case, quoted ones as they are. */
export function splitName(text: string): string[] {
  const parts: string[] = [];
  PART.lastIndex = 0;
  for (;;) {
    const match = PART.exec(text);
    const part = match?.[1]?.replaceAll('""', '"') ?? match?.[2]?.toUpperCase();
    if (!match || !part) {
      throw new TextError(
        `${excerpt(text)} is not a Snowflake name. Use letters, digits, _ and $, or put the name in double quotes.`,
      );
    }
    if (part.length > MAX_LENGTH && Array.from(part).length > MAX_LENGTH) {
      throw new TextError(`${excerpt(part)} is too long. A name has at most ${MAX_LENGTH} characters.`);
    }
    parts.push(part);
    if (match[3] === "") return parts;
  }
}

export function canonicalName(text: string): string {
  return joinName(splitName(text));
}

/** `SHOP.SERVING` for `SHOP.SERVING.ORDERS`; empty for an account-level name. */
export function parentName(name: string): string {
  return joinName(splitName(name).slice(0, -1));
}

/** The last part, as Snowflake stores and lists it. */
export function storedName(name: string): string {
  return splitName(name).at(-1) as string;
}

export function childName(parent: string, name: string): string {
  return parent ? `${parent}.${name}` : name;
}

/** Completes a name of one or two parts as Snowflake does in the given schema. */
export function resolveName(storedParts: readonly string[], schema: string): string {
  return joinName([...splitName(schema).slice(0, Math.max(0, 3 - storedParts.length)), ...storedParts]);
}

/** Reads a cell such as `A.B.C, A.B."x,y"` or `[A, B]`. */
export function splitNameList(cell: string): string[] {
  const names = cell.match(/(?:"[^"]*"|[^",[\]\s])+/g) ?? [];
  return names.map(canonicalName);
}

/** The same object in another database or schema; a name outside `from` stays as it is. */
export function moved(name: string, from: string, to: string): string {
  return name === from || name.startsWith(`${from}.`) ? to + name.slice(from.length) : name;
}

/** Whether a text names something in this database or schema. Not by tokens, since a body may hold its SQL in a string. */
export function namesContainer(text: string, container: string): boolean {
  const bare = (sql: string): string => sql.replaceAll('"', "").toUpperCase();
  const before = bare(text)
    .split(`${bare(storedName(container))}.`)
    .slice(0, -1);
  return before.some((piece) => !/[\w$]/.test(piece.slice(-1)));
}
