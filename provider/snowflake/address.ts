import { ConnectionSettingsError } from "./errors";
import { firstValue, type Source, type Value } from "./sources";

const SNOWFLAKE_DOMAIN = /\.snowflakecomputing\.(com|cn)$/i;

/** The account that one source names. Only the organization or region may come from the others. */
export function accountOf(source: Source, sources: Source[]): Value | undefined {
  const { account, accountName } = source.values;
  const organization = source.values.organizationName ?? firstValue(sources, "organizationName");
  if (accountName && organization && !accountName.text.includes("-")) {
    return { ...accountName, text: `${organization.text}-${accountName.text}` };
  }
  // SnowSQL's accountname is a whole identifier. A bare one is not: it would be read as another account's locator.
  const given = account ?? (/[-.]/.test(accountName?.text ?? "") ? accountName : undefined);
  if (!given && accountName) {
    throw new ConnectionSettingsError(
      `${accountName.origin} needs the organization too. Set snowflake:organizationName or SNOWFLAKE_ORGANIZATION_NAME.`,
    );
  }
  if (!given) return undefined;
  const text = given.text.replace(/^https:\/\/|\/$/gi, "").replace(SNOWFLAKE_DOMAIN, "");
  const region = source.values.region ?? firstValue(sources, "region");
  const isBareLocator = !/[-.]/.test(text);
  return { ...given, text: region && isBareLocator ? `${text}.${region.text}` : text };
}

export function sameAccount(one: string, other: string): boolean {
  const canonical = (account: string): string =>
    account
      .toLowerCase()
      .replaceAll("_", "-")
      .replace(/\.privatelink$/, "");
  return canonical(one) === canonical(other);
}

/** Where logins go: the host if one is given, else the account's own. */
export function urlOf(account: Value, values: Source["values"]): URL {
  if (!/^\w+([.-]\w+)*$/.test(account.text)) {
    throw new ConnectionSettingsError(
      `${account.origin} is not an account identifier such as myorg-myaccount or xy12345.eu-west-1.`,
    );
  }
  const host = values.host ?? { ...account, text: ownHost(account.text) };
  const url = parseHost(host, values.protocol);
  if (values.port) {
    const port = Number(values.port.text);
    if (!Number.isInteger(port) || port < 1 || port > 65535) {
      throw new ConnectionSettingsError(`${values.port.origin} must be a port number, from 1 to 65535.`);
    }
    url.port = String(port);
  }
  requireEncryption(url, (host.text.includes("://") ? host : (values.protocol ?? host)).origin);
  return url;
}

export function parseHost(host: Value, protocol?: Value): URL {
  const text = host.text.includes("://") ? host.text : `${protocol?.text ?? "https"}://${host.text}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && !["http:", "https:"].includes(url.protocol)) {
    throw new ConnectionSettingsError(`${(protocol ?? host).origin} must use https.`);
  }
  if (!url || url.href !== `${url.origin}/`) {
    throw new ConnectionSettingsError(
      `${host.origin} is not a host name such as myorg-myaccount.snowflakecomputing.com.`,
    );
  }
  return url;
}

/** Whether the host is one that Snowflake runs for this account, private link included. */
export function belongsTo(url: URL, account: string): boolean {
  return (
    SNOWFLAKE_DOMAIN.test(url.hostname) && sameAccount(url.hostname.replace(SNOWFLAKE_DOMAIN, ""), account)
  );
}

export function isLoopback(url: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
}

export function requireEncryption(url: URL, origin: string): void {
  if (url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url))) return;
  throw new ConnectionSettingsError(
    `${origin} would send credentials unencrypted to ${url.hostname}. Use https: plain http is only for a mock on this machine.`,
  );
}

function ownHost(account: string): string {
  const name = account.replace(/\.us-west-2$/i, "");
  return `${name}.snowflakecomputing.${/\.cn-/i.test(name) ? "cn" : "com"}`;
}
