import { inspect } from "node:util";
import { describe, expect, it } from "vitest";
import { connectionWarehouse } from "../../provider/snowflake/credentials";
import { homeWith, keys, PASSPHRASE, pem, reader, resolve } from "./fixtures";

const login = { user: "deploy", password: "from-config" };
const config = { account: "acme-prod", ...login };
const env = { SNOWFLAKE_ACCOUNT: "acme-prod", SNOWFLAKE_USER: "deploy", SNOWFLAKE_PASSWORD: "from-env" };
const profile = (name: string, account = "acme-prod") =>
  `[${name}]\naccount = "${account}"\nuser = "deploy"\npassword = "from-${name}"\nwarehouse = "profile_wh"\n`;
const connections = (text: string) => ({ ".snowflake/connections.toml": text });

describe("the account", () => {
  it.each([
    [{ account: " acme-prod\n" }, "https://acme-prod.snowflakecomputing.com"],
    [{ account: "https://Acme-Prod.snowflakecomputing.com/" }, "https://acme-prod.snowflakecomputing.com"],
    [{ organizationName: "acme", accountName: "prod" }, "https://acme-prod.snowflakecomputing.com"],
    [{ account: "xy123", region: "eu-west-1" }, "https://xy123.eu-west-1.snowflakecomputing.com"],
    [{ account: "xy123.us-west-2" }, "https://xy123.snowflakecomputing.com"],
    [{ account: "xy123.cn-north-1.aws" }, "https://xy123.cn-north-1.aws.snowflakecomputing.cn"],
    [{ account: "a", host: "gateway.example", port: "8443" }, "https://gateway.example:8443"],
    [{ account: "a", host: "localhost", port: "81", protocol: "HTTP" }, "http://localhost:81"],
    [{ account: "a", host: "http://[::1]:81/" }, "http://[::1]:81"],
  ])("%j is at %s", (given, url) => {
    expect(resolve({ config: { ...given, ...login } }).url).toBe(url);
  });

  it.each([
    [{ account: undefined }, /No Snowflake account is set/],
    [{ account: undefined, accountName: "prod" }, /snowflake:accountName needs the organization/],
    [{ account: "other.example/x" }, /snowflake:account is not an account identifier/],
    [{ host: "a@other.example" }, /snowflake:host is not a host name/],
    [{ port: "http" }, /snowflake:port must be a port number/],
    [{ protocol: "ftp" }, /snowflake:protocol must use https/],
    [{ protocol: "http" }, /snowflake:protocol would send credentials unencrypted/],
    [{ host: "http://127.0.0.1.example" }, /snowflake:host would send credentials unencrypted/],
    [{ user: undefined }, /No Snowflake user is set/],
    [{ password: "" }, /No Snowflake credential is set/],
    [{ username: "other" }, /snowflake:user and snowflake:username are the same setting/],
  ])("refuses %j", (change, message) => {
    expect(() => resolve({ config: { ...config, ...change } })).toThrow(message);
  });
});

describe("precedence", () => {
  const files = connections(profile("default") + profile("ci"));

  it.each([
    ["from-config", { config: { ...config, profile: "ci" }, env, files }],
    ["from-ci", { config: { profile: "ci" }, env, files }],
    ["from-env", { env: { ...env, SNOWFLAKE_PROFILE: "ci" }, files }],
    ["from-ci", { env: { SNOWFLAKE_DEFAULT_CONNECTION_NAME: "ci" }, files }],
    ["from-default", { files }],
    ["from-env", { config: { account: "ACME-PROD" }, env }],
  ])("takes the password %s (%#)", (password, sources) => {
    expect(resolve(sources).credential()).toEqual({ password });
  });

  it("does not read the default profile when the connection is complete without it", () => {
    expect(resolve({ env, files }).warehouse).toBeUndefined();
    expect(resolve({ env, files: connections("not toml") }).account).toBe("acme-prod");
  });

  it("takes the strongest credential whole", () => {
    const settings = resolve({
      config,
      env: { SNOWFLAKE_AUTHENTICATOR: "SNOWFLAKE_JWT", SNOWFLAKE_PRIVATE_KEY: pem(), SNOWFLAKE_ROLE: "ops" },
    });
    expect(settings).toMatchObject({ authenticator: "SNOWFLAKE", role: "ops" });
    expect(settings.credential()).toEqual({ password: "from-config" });
  });

  it("takes nothing from a source that describes another account", () => {
    const dev = {
      ...env,
      SNOWFLAKE_ACCOUNT: "acme-dev",
      SNOWFLAKE_ROLE: "dev",
      SNOWFLAKE_HOST: "dev.example",
    };
    expect(resolve({ config, env: dev })).toMatchObject({
      url: "https://acme-prod.snowflakecomputing.com",
      role: undefined,
    });
    expect(() => resolve({ config: { account: "acme-prod" }, env: dev })).toThrow(
      /Nothing from the environment is used, because snowflake:account names another account/,
    );
  });

  it("does not try one user's password for another", () => {
    expect(() => resolve({ config: { user: "admin" }, env })).toThrow(
      /names another user than snowflake:user/,
    );
  });

  it("does not send a token as another kind than its source says", () => {
    const oauth = { SNOWFLAKE_AUTHENTICATOR: "oauth", SNOWFLAKE_TOKEN: "t" };
    expect(() => resolve({ config: { account: "a", authenticator: "pat" }, env: oauth })).toThrow(
      /needs snowflake:token/,
    );
  });

  it("sends a credential to a host from another source only if it is the account's", () => {
    const privateLink = "acme-prod.privatelink.snowflakecomputing.com";
    expect(resolve({ config, env: { SNOWFLAKE_HOST: privateLink } }).url).toBe(`https://${privateLink}`);
    expect(() => resolve({ config, env: { SNOWFLAKE_HOST: "acme-dev.snowflakecomputing.com" } })).toThrow(
      /SNOWFLAKE_HOST would send the credential from the stack's config/,
    );
  });

  it("refuses a real account in the config when the variables point at a mock", () => {
    expect(() =>
      resolve({ config, env: { SNOWFLAKE_ACCOUNT: "mock", SNOWFLAKE_HOST: "127.0.0.1" } }),
    ).toThrow(/SNOWFLAKE_HOST points at a mock, but snowflake:account names another account/);
  });

  it("finds the warehouse without an account or credential", () => {
    const HOME = homeWith(files);
    expect(connectionWarehouse(reader({}), { HOME: homeWith() })).toBeUndefined();
    expect(connectionWarehouse(reader({}), { HOME })).toBe("profile_wh");
    expect(connectionWarehouse(reader({ warehouse: "a" }), { HOME, SNOWFLAKE_WAREHOUSE: "b" })).toBe("a");
    expect(connectionWarehouse(reader({ account: "acme-dev" }), { HOME })).toBeUndefined();
  });
});

describe("profiles", () => {
  it.each([
    ["a BOM and CRLF", connections(`\uFEFF${profile("ci").replaceAll("\n", "\r\n")}`)],
    ["config.toml", { ".snowflake/config.toml": profile("ci").replace("[ci]", "[connections.ci]") }],
    [
      "config.toml's headings in connections.toml",
      connections(profile("ci").replace("[ci]", "[connections.ci]")),
    ],
    [
      "SnowSQL's keys",
      connections('[ci]\naccountname = "acme-prod"\nUserName = "deploy"\nPASSWORD = "from-ci"'),
    ],
    [
      "Terraform's file",
      {
        ".snowflake/config":
          "[ci]\norganization_name='acme'\naccount_name='prod'\nuser='deploy'\npassword='from-ci'",
      },
    ],
  ])("reads %s", (_, files) => {
    const settings = resolve({ config: { profile: "ci" }, files });
    expect(settings).toMatchObject({ account: "acme-prod", user: "deploy" });
    expect(settings.credential()).toEqual({ password: "from-ci" });
  });

  it("follows SNOWFLAKE_HOME, default_connection_name and the CLI's overrides", () => {
    const settings = resolve({
      env: { SNOWFLAKE_HOME: "~/sf", SNOWFLAKE_CONNECTIONS_CI_PASSWORD: "overridden" },
      files: { "sf/config.toml": 'default_connection_name = "ci"', "sf/connections.toml": profile("ci") },
    });
    expect(settings.credential()).toEqual({ password: "overridden" });
  });

  it("lists the profiles when the named one is missing", () => {
    expect(() => resolve({ config: { profile: "cd" }, env, files: connections(profile("ci")) })).toThrow(
      /names the profile "cd".*The profiles are: ci\./,
    );
  });

  it("reports broken TOML by line, without quoting it", () => {
    expect(() => resolve({ files: connections("[default]\npassword = hunter2") })).toThrow(
      /^\S+connections.toml is not valid TOML in UTF-8, at line 2, column \d+\.$/,
    );
  });
});

describe("credentials", () => {
  const base = { account: "acme-prod", user: "deploy" };

  it.each([
    ["escaped line ends", pem().replaceAll("\n", "\\n")],
    ["JSON quoting", JSON.stringify(pem().replaceAll("\n", "\r\n"))],
    ["spaces for line ends", pem().replaceAll("\n", " ")],
    ["indentation", pem().replaceAll("\n", "\n    ")],
    ["encryption", pem({ encrypted: true })],
    ["PKCS#1", pem({ type: "pkcs1" })],
    ["encrypted PKCS#1 on one line", pem({ type: "pkcs1", encrypted: true }).replaceAll("\n", " ")],
  ])("reads a key with %s", (_, privateKey) => {
    const settings = resolve({
      config: { ...base, privateKey },
      env: { PRIVATE_KEY_PASSPHRASE: `${PASSPHRASE}\n` },
    });
    expect(settings.credential()).toEqual({ privateKey: pem() });
  });

  it.each(["snowflake_jwt", "Snowflake-JWT", "JWT"])("accepts the authenticator %s", (authenticator) => {
    expect(resolve({ config: { ...base, authenticator, privateKey: pem() } }).authenticator).toBe(
      "SNOWFLAKE_JWT",
    );
  });

  it("keeps a password's spaces", () => {
    expect(resolve({ config: { ...base, password: " a b \r\n" } }).credential()).toEqual({
      password: " a b ",
    });
  });

  const SECRET = "s3cr3t-marker";
  const client = { oauthClientId: "id", oauthClientSecret: SECRET };
  it.each([
    [/is not a known authenticator/, { authenticator: "SNOWFLAKE_JTW", password: SECRET }],
    [/is not a known authenticator/, { authenticator: SECRET }],
    [/would ask a person to confirm/, { authenticator: "externalbrowser" }],
    [/SNOWFLAKE_JWT needs snowflake:privateKey/, { authenticator: "jwt", password: SECRET }],
    [/is encrypted\. Set/, { privateKey: pem({ encrypted: true }) }],
    [/cannot be decrypted/, { privateKey: pem({ encrypted: true }), privateKeyPassphrase: SECRET }],
    [/is a public key/, { privateKey: keys.publicKey.export({ type: "spki", format: "pem" }).toString() }],
    [/is not a whole key/, { privateKey: `-----BEGIN PRIVATE KEY-----\n${SECRET}` }],
    [/snowflake:privateKeyPath cannot be read/, { privateKeyPath: SECRET }],
    [/snowflake:tokenFilePath cannot be read/, { tokenFilePath: SECRET }],
    [/needs snowflake:oauthTokenRequestUrl/, client],
    [/unencrypted to idp.example/, { ...client, oauthTokenRequestUrl: "http://idp.example/token" }],
    [/must be one of AWS/, { workloadIdentityProvider: "github", token: SECRET }],
    [/needs snowflake:token/, { workloadIdentityProvider: "oidc" }],
  ])("fails with %s and no secret", (message, given) => {
    const attempt = () => resolve({ config: { ...base, ...given } });
    expect(attempt).toThrow(message);
    expect(attempt).toThrow(expect.objectContaining({ stack: expect.not.stringMatching(/s3cr3t|MII/) }));
  });

  it("keeps the secret out of printed settings", () => {
    const settings = resolve({ config: { ...base, password: SECRET } });
    expect(inspect(settings, { depth: null }) + JSON.stringify(settings)).not.toContain(SECRET);
  });
});
