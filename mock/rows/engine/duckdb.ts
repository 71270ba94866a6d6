// The only module that loads the embedded engine and the dialect translator.
import type { DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { compilation, invalidIdentifier, invented, SqlError } from "../../errors";
import type { Cell, Result } from "../../result";
import { MACRO_DEFINITIONS, withNativeNames } from "./macros";
import { cellOf, wireColumn } from "./values";
import { quoteName } from "../../sql/lexer";

type Translator = typeof import("@polyglot-sql/sdk");

const PACKAGES = ["@duckdb/node-api", "@polyglot-sql/sdk"];

/** The engine works in memory alone: no extension, file or network. */
const SEALED = {
  autoinstall_known_extensions: "false",
  autoload_known_extensions: "false",
  allow_community_extensions: "false",
  temp_directory: "",
  threads: "1",
};
const SETTINGS = [
  "enable_external_access = false",
  "GLOBAL TimeZone = 'UTC'",
  "ieee_floating_point_ops = false",
  "lock_configuration = true",
];

/** Throws unless both optional packages are installed. */
export function requirePackages(resolve: (name: string) => unknown = require.resolve): void {
  for (const name of PACKAGES) {
    try {
      resolve(name);
    } catch {
      throw invented(
        `The mock needs ${name} to run queries on rows, and it is not installed. ` +
          `Run: npm install --save-dev ${PACKAGES.join(" ")}`,
      );
    }
  }
}

function asRefusal({ message }: Error): SqlError {
  const cause = message.split("\n")[0]!;
  const column =
    /(?:Referenced (?:update )?column|column (?:named|with name)) "?([^"]+?)"?(?: not found|$)/.exec(cause);
  if (column) return invalidIdentifier(quoteName(column[1]!));
  const unknown = /Function with name "?([\w$]+)"? does not exist/.exec(cause);
  if (unknown) return compilation("002140", "42601", `Unknown function ${unknown[1]!.toUpperCase()}.`);
  const ambiguous = /Ambiguous reference to column name "([^"]+)"/.exec(cause);
  if (ambiguous) return compilation("002028", "42601", `ambiguous column name '${ambiguous[1]}'`);
  const mismatch = /No function matches the given name and argument types '(?:sf_)?(.+?)\((.*)\)'/.exec(
    cause,
  );
  if (mismatch) {
    const message = `Invalid argument types for function '${mismatch[1]!.toUpperCase()}': (${mismatch[2]}) [mock]`;
    return compilation("001044", "42P13", message);
  }
  if (/division by zero/i.test(cause)) return new SqlError("100051", "22012", "Division by zero");
  if (cause.startsWith("Invalid Input Error: MERGE INTO")) {
    return new SqlError("100090", "42P18", "Duplicate row detected during DML action");
  }
  if (cause.startsWith("Conversion Error")) return invented(cause, "100038", "22018");
  return /^(Binder|Parser)/.test(cause) ? compilation("001003", "42000", `${cause} [mock]`) : invented(cause);
}

export class DuckDb {
  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
    private readonly translator: Translator,
  ) {}

  static async open(): Promise<DuckDb> {
    requirePackages();
    const translator = require("@polyglot-sql/sdk") as Translator;
    const duckdb = require("@duckdb/node-api") as typeof import("@duckdb/node-api");
    await translator.init();
    const instance = await duckdb.DuckDBInstance.create(":memory:", SEALED);
    const connection = await instance.connect();
    await connection.run([...SETTINGS.map((setting) => `SET ${setting}`), ...MACRO_DEFINITIONS].join(";\n"));
    return new DuckDb(instance, connection, translator);
  }

  /** From Snowflake's dialect, once `Rewriter` has dealt with what the translator gets wrong. */
  translate(sql: string): string {
    const { Dialect, transpile } = this.translator;
    const { sql: statements, error } = transpile(sql, Dialect.Snowflake, Dialect.DuckDB);
    if (statements?.length === 1) return withNativeNames(statements[0]!);
    throw invented(`The statement cannot be translated: ${error}`, "001003", "42000");
  }

  async run(sql: string, ...parameters: string[]): Promise<Result> {
    const reader = await this.connection
      .runAndReadAll(sql, parameters.length > 0 ? parameters : undefined)
      .catch((error: Error) => Promise.reject(asRefusal(error)));
    const types = reader.columnTypes();
    return {
      columns: reader.columnNames().map((name, at) => wireColumn(name, types[at]!)),
      rows: reader.getRowsJS().map((row) => row.map((value, at) => cellOf(value, types[at]!))),
    };
  }

  /** The names and the engine's types of a query's columns. It binds the query, and does not run it. */
  async describe(sql: string): Promise<{ name: string; type: string }[]> {
    const { rows } = await this.run(`DESCRIBE ${sql}`);
    return rows.map(([name, type]) => ({ name: String(name), type: String(type) }));
  }

  async value(sql: string): Promise<Cell> {
    return (await this.run(sql)).rows[0]?.[0] ?? null;
  }

  close(): void {
    this.connection.closeSync();
    this.instance.closeSync();
  }
}
