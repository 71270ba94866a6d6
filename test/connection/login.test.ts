import { verify } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { inspect } from "node:util";
import { afterEach, describe, expect, it, vi } from "vitest";
import { start, succeeded } from "../../tools/engine/processes";
import { homeWith, keys, PASSPHRASE, pem } from "./fixtures";
import { LOGIN, QUERY, refusal, tappedMock } from "./wiretap";

const SHOW = "SHOW WAREHOUSES";

afterEach(() => vi.unstubAllEnvs());

describe("authenticators", () => {
  it.each([
    [{ password: "pw" }, { AUTHENTICATOR: "SNOWFLAKE", PASSWORD: "pw" }],
    [{ token: "t" }, { AUTHENTICATOR: "OAUTH", TOKEN: "t" }],
    [
      { token: "t", authenticator: "pat" },
      { AUTHENTICATOR: "PROGRAMMATIC_ACCESS_TOKEN", TOKEN: "t" },
    ],
    [
      { password: "t", authenticator: "pat" },
      { AUTHENTICATOR: "PROGRAMMATIC_ACCESS_TOKEN", TOKEN: "t" },
    ],
    [
      { token: "t", workloadIdentityProvider: "oidc" },
      { AUTHENTICATOR: "WORKLOAD_IDENTITY", PROVIDER: "OIDC", TOKEN: "t" },
    ],
  ])("logs in with %j", async (config, expected) => {
    vi.stubEnv("SNOWFLAKE_WIF_ALLOWED_HOST_SUFFIXES", "127.0.0.1");
    const tap = await tappedMock();
    await tap.connect({ config }).execute(SHOW);
    const { AUTHENTICATOR, PASSWORD, TOKEN, PROVIDER } = tap.calls(LOGIN)[0].body.data;
    expect({ AUTHENTICATOR, PASSWORD, TOKEN, PROVIDER }).toEqual(expected);
  });

  it("signs with an encrypted key that a profile names", async () => {
    const tap = await tappedMock();
    const files = {
      "key.p8": pem({ encrypted: true }).replaceAll("\n", "\r\n"),
      ".snowflake/connections.toml": `[ci]\nprivate_key_file = "~/key.p8"\nprivate_key_file_pwd = "${PASSPHRASE}"`,
    };
    await tap.connect({ config: { profile: "ci" }, files }).execute(SHOW);
    const { TOKEN, AUTHENTICATOR, PASSWORD } = tap.calls(LOGIN)[0].body.data;
    const [header, claims, signature] = String(TOKEN).split(".");
    expect([AUTHENTICATOR, PASSWORD]).toEqual(["SNOWFLAKE_JWT", undefined]);
    const signed = Buffer.from(`${header}.${claims}`);
    expect(verify("sha256", signed, keys.publicKey, Buffer.from(signature, "base64url"))).toBe(true);
  });

  it("trades client credentials for a token", async () => {
    const tap = await tappedMock();
    tap.intercept("/token", () => ({ access_token: "issued", token_type: "bearer" }));
    const config = {
      oauthClientId: "id",
      oauthClientSecret: "shh",
      oauthTokenRequestUrl: `${tap.url}/token`,
    };
    await tap.connect({ config }).execute(SHOW);
    expect(tap.calls("/token")[0].text).toContain("client_secret=shh");
    expect(tap.calls(LOGIN)[0].body.data).toMatchObject({ AUTHENTICATOR: "OAUTH", TOKEN: "issued" });
  });

  it("reads a token file again at each login", async () => {
    const tap = await tappedMock();
    const tokenFilePath = join(homeWith({ token: "first\n" }), "token");
    const connection = tap.connect({ config: { tokenFilePath } });
    await connection.execute(SHOW, { isolated: true });
    writeFileSync(tokenFilePath, "second");
    await connection.execute(SHOW, { isolated: true });
    expect(tap.calls(LOGIN).map((call) => call.body.data.TOKEN)).toEqual(["first", "second"]);
  });
});

describe("a failed login", () => {
  it("is tried once for all statements, and shows no credential", async () => {
    const password = "correct horse battery";
    const tap = await tappedMock();
    tap.intercept(LOGIN, () => refusal("390100", `Incorrect password ${password}.`));
    const connection = tap.connect({ config: { password } });
    const contexts = Array.from({ length: 20 }, (_, i) => ({ warehouse: `W${i}`, isolated: i % 2 === 0 }));
    const errors = await Promise.all(
      contexts.map((context) => connection.execute(SHOW, context).catch((e) => e)),
    );
    expect(tap.calls(LOGIN)).toHaveLength(1);
    expect(new Set(errors.map((error) => error.code))).toEqual(new Set(["390100"]));
    expect(errors[0].message).toMatch(/Incorrect password[^]*from the stack's config[^]*--run-program/);
    expect(inspect(errors[0], { depth: null, showHidden: true })).not.toContain(password);
  });

  it("does not stop other statements when only its warehouse was missing", async () => {
    const tap = await tappedMock();
    tap.intercept(LOGIN, (call) => (call.query.warehouse ? refusal("390201") : undefined));
    const connection = tap.connect();
    await expect(connection.execute(SHOW, { warehouse: "GONE" })).rejects.toMatchObject({ code: "390201" });
    await connection.execute(SHOW);
    expect(tap.calls(QUERY)).toHaveLength(1);
  });

  it("is repeated after a network fault", async () => {
    const tap = await tappedMock();
    tap.intercept(LOGIN, () => (tap.calls(LOGIN).length === 1 ? "hang up" : undefined));
    await tap.connect().execute(SHOW);
    expect(tap.calls(LOGIN)).toHaveLength(2);
  });

  it("names a host that does not listen", async () => {
    const server = createServer();
    await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
    const { port } = server.address() as AddressInfo;
    await new Promise((closed) => server.close(closed));
    const connection = (await tappedMock()).connect({ variables: { SNOWFLAKE_PORT: String(port) } });
    await expect(connection.execute(SHOW)).rejects.toThrow(
      `Cannot reach http://127.0.0.1:${port} (ECONNREFUSED)`,
    );
  });
});

it("loads the driver late, leaves no log, bypasses a proxy for the mock and lets the process end", async () => {
  const tap = await tappedMock();
  const proxy = await tappedMock();
  const home = homeWith();
  const built = (name: string) => JSON.stringify(resolve("dist/provider/snowflake", name));
  const script = `
    const settings = require(${built("credentials")}).resolveConnection(() => undefined, process.env);
    const connection = new (require(${built("connection")}).Connection)(settings, { concurrency: 1, deadlineSeconds: 21600, readDeadlineSeconds: 21600 });
    const loaded = () => Object.keys(require.cache).some((file) => file.includes("snowflake-sdk"));
    const before = loaded();
    connection.execute("${SHOW}").then(() => console.log(before, loaded()));`;
  const env = { ...tap.env, HOME: home, HTTP_PROXY: proxy.url, SNOWFLAKE_DISABLE_PLATFORM_DETECTION: "true" };
  const { output } = succeeded(await start(process.execPath, ["-e", script], { cwd: home, env }).result);
  expect(output).toBe("false true\n");
  expect(readdirSync(home, { recursive: true }).filter((name) => String(name).endsWith(".log"))).toEqual([]);
  expect([proxy.calls(LOGIN), tap.calls("/telemetry/send")]).toEqual([[], []]);
});
