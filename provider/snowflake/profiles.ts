import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type * as Toml from "smol-toml" with { "resolution-mode": "import" };
import { ConnectionSettingsError } from "./errors";
import { letters, readSource, valueOf, variableName, type Source, type Value } from "./sources";

// The package has a CommonJS build, but declares its types for ESM only.
const { parse, TomlError } = require("smol-toml") as typeof Toml;

type Table = Record<string, unknown>;

interface Profile {
  name: string;
  file: string;
  table: Table;
}

/** The profile of that name, which must exist. */
export function namedProfile(name: Value, env: NodeJS.ProcessEnv): Source {
  const wanted = name.text.trim();
  const seen: string[] = [];
  for (const profile of allProfiles(env)) {
    if (profile.name === wanted) return profileSource(profile, env);
    seen.push(profile.name);
  }
  const overridesOnly = profileSource({ name: wanted, file: "the environment", table: {} }, env);
  if (Object.keys(overridesOnly.values).length > 0) return overridesOnly;
  const known = seen.length > 0 ? `The profiles are: ${seen.join(", ")}.` : "No profile was found.";
  throw new ConnectionSettingsError(
    `${name.origin} names the profile "${wanted}", which is not in ${cliFolder(env)} or ${terraformFile(env)}. ${known}`,
  );
}

/** The profile that the Snowflake CLI would use unasked, if there is one. */
export function defaultProfile(env: NodeJS.ProcessEnv): Source | undefined {
  const file = join(cliFolder(env), "config.toml");
  const name = readToml(file).default_connection_name;
  if (typeof name === "string") {
    return namedProfile({ text: name, origin: `default_connection_name in ${file}` }, env);
  }
  for (const profile of allProfiles(env)) {
    if (profile.name === "default") return profileSource(profile, env);
  }
  return undefined;
}

export function expandHome(path: string, env: NodeJS.ProcessEnv): string {
  return path.replace(/^~(?=$|[/\\])/, () => env.HOME || homedir());
}

/** The text of a file without its byte order mark. */
export function readText(path: string): string {
  return new TextDecoder().decode(readFileSync(path));
}

/** Lazy, so that a file is read only when the ones before it lack the profile. */
function* allProfiles(env: NodeJS.ProcessEnv): Generator<Profile> {
  const folder = cliFolder(env);
  for (const file of [join(folder, "connections.toml"), join(folder, "config.toml"), terraformFile(env)]) {
    const document = readToml(file);
    const nested = isTable(document.connections) ? document.connections : undefined;
    const tables = nested ?? (file.endsWith("config.toml") && file !== terraformFile(env) ? {} : document);
    for (const [name, table] of Object.entries(tables)) {
      if (isTable(table)) yield { name, file, table };
    }
  }
}

function profileSource({ name, file, table }: Profile, env: NodeJS.ProcessEnv): Source {
  const label = `profile "${name}" of ${file}`;
  return readSource(label, (spelling) => {
    const variable = variableName(`SNOWFLAKE_CONNECTIONS_${name}_`, spelling);
    const [key, value] = Object.entries(table).find(([key]) => letters(key) === letters(spelling)) ?? [];
    const text = typeof value === "string" || typeof value === "number" ? String(value) : undefined;
    return valueOf(env[variable], variable) ?? valueOf(text, `${key} in ${label}`);
  });
}

function cliFolder(env: NodeJS.ProcessEnv): string {
  if (env.SNOWFLAKE_HOME) return expandHome(env.SNOWFLAKE_HOME, env);
  const dotFolder = expandHome(join("~", ".snowflake"), env);
  if (existsSync(dotFolder)) return dotFolder;
  const byPlatform: Partial<Record<NodeJS.Platform, string>> = {
    darwin: "~/Library/Application Support",
    win32: "~/AppData/Local",
  };
  return join(
    expandHome(byPlatform[process.platform] ?? (env.XDG_CONFIG_HOME || "~/.config"), env),
    "snowflake",
  );
}

function terraformFile(env: NodeJS.ProcessEnv): string {
  return expandHome(env.SNOWFLAKE_CONFIG_PATH || join(env.SNOWFLAKE_HOME || "~/.snowflake", "config"), env);
}

function readToml(file: string): Table {
  if (!existsSync(file)) return {};
  try {
    return parse(readText(file));
  } catch (error) {
    // The parser's own message quotes the lines around the fault, which may hold a password.
    throw new ConnectionSettingsError(
      error instanceof TomlError
        ? `${file} is not valid TOML in UTF-8, at line ${error.line}, column ${error.column}.`
        : `${file} cannot be read (${(error as NodeJS.ErrnoException).code}).`,
    );
  }
}

function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
