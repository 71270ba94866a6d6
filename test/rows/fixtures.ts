import { onTestFinished } from "vitest";
import { type MockOptions, startMock } from "../../mock";

export const START = new Date("2026-03-02T12:00:00Z");
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

export const afterStart = (ms) => new Date(+START + ms);

/** A mock that runs queries, with its clock stopped and the schema SHOP.S in use. */
export async function openShop(options: MockOptions = {}) {
  const mock = await startMock({ runQueries: true, now: START, ...options });
  const run = async (...statements: string[]) => {
    for (const sql of statements) await mock.execute(sql);
  };
  await run("CREATE WAREHOUSE wh", "CREATE DATABASE shop", "CREATE SCHEMA shop.s", "USE SCHEMA shop.s");
  const rows = async (sql) => (await mock.execute(sql)).map((row) => Object.values(row));
  const column = async (sql) => (await rows(sql)).map(([first]) => first);
  return { mock, run, rows, column };
}

export async function startShop(options?: MockOptions) {
  const shop = await openShop(options);
  onTestFinished(() => shop.mock.close());
  return shop;
}
