/** A refusal as Snowflake reports it: a six-digit code, a SQLSTATE and a message. */
export class SqlError extends Error {
  constructor(
    readonly code: string,
    readonly sqlState: string,
    message: string,
  ) {
    super(message);
  }
}

/** Stands in where Snowflake's own code is not known. */
export const UNKNOWN_CODE = "999999";

/** A refusal whose wording is the mock's own. */
export function invented(message: string, code = UNKNOWN_CODE, sqlState = "22000"): SqlError {
  return new SqlError(code, sqlState, `${message} [mock]`);
}

/** A refusal whose wording is Snowflake's and whose code is not known. */
export function uncoded(message: string): SqlError {
  return new SqlError(UNKNOWN_CODE, "22000", message);
}

export function compilation(code: string, sqlState: string, message: string): SqlError {
  return new SqlError(code, sqlState, `SQL compilation error:\n${message}`);
}

export const UNSUPPORTED_CODE = "000002";

export function unsupported(feature: string): SqlError {
  return invented(`Unsupported feature '${feature}'.`, UNSUPPORTED_CODE, "0A000");
}

export const capitalized = (words: string): string =>
  words.charAt(0).toUpperCase() + words.slice(1).toLowerCase();

export function notFound(kind: string, name: string): SqlError {
  const sqlState = /TABLE|VIEW|OBJECT/.test(kind) ? "42S02" : "02000";
  return compilation("002003", sqlState, `${capitalized(kind)} '${name}' does not exist or not authorized.`);
}

export function cannotOperate(): SqlError {
  return compilation("002043", "02000", "Object does not exist, or operation cannot be performed.");
}

export function alreadyExists(name: string): SqlError {
  return compilation("002002", "42710", `Object '${name}' already exists.`);
}

export function invalidProperty(property: string, kind: string): SqlError {
  return compilation("001420", "22023", `invalid property '${property}' for '${kind.replaceAll(" ", "_")}'`);
}

export function invalidValue(value: unknown, property: string): SqlError {
  return compilation("001422", "22023", `invalid value '${String(value)}' for property '${property}'`);
}

/** `place` is such as `line 1 at position 7`. */
export function invalidIdentifier(name: string, place?: string): SqlError {
  const heading = `SQL compilation error:${place ? ` error ${place}` : ""}`;
  return new SqlError("000904", "42000", `${heading}\ninvalid identifier '${name}'`);
}

/** A fault in the mock itself still reaches the client as an error, rather than as silence. */
export function asSqlError(error: unknown): SqlError {
  if (error instanceof SqlError) return error;
  return invented(
    `Internal error: ${error instanceof Error ? error.stack : String(error)}`,
    "000603",
    "XX000",
  );
}
