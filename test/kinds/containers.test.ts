import { runCases } from "./runner";
import { commentCase, retentionCases } from "./shared-cases";

const transientCase = (objectType) => ({
  from: { transient: true },
  to: { transient: false },
  refused: "cannot-change",
  drift: [`CREATE OR REPLACE TRANSIENT ${objectType} $`],
});

runCases({
  kind: "Database",
  around: {},
  setUp: ["CREATE DATABASE ORIGIN"],
  base: { name: "shop" },
  drop: "DROP DATABASE $",
  cases: [
    { to: { name: "store" }, sql: ["ALTER DATABASE SHOP RENAME TO STORE"] },
    { to: { cloneOf: "origin" }, sql: [] },
    transientCase("DATABASE"),
    commentCase("ALTER DATABASE"),
    ...retentionCases("ALTER DATABASE"),
  ],
});

runCases({
  kind: "Schema",
  around: { shop: { kind: "Database", name: "shop" }, store: { kind: "Database", name: "store" } },
  setUp: ["CREATE DATABASE ORIGIN"],
  base: { name: "serving", database: "shop" },
  drop: "DROP SCHEMA $",
  cases: [
    { to: { name: '"v1.2"' }, sql: ['ALTER SCHEMA SHOP.SERVING RENAME TO SHOP."v1.2"'] },
    { to: { database: "store" }, sql: ["ALTER SCHEMA SHOP.SERVING RENAME TO STORE.SERVING"] },
    { to: { managedAccess: true }, drift: ["ALTER SCHEMA $ DISABLE MANAGED ACCESS"] },
    { to: { cloneOf: "origin.public" }, sql: [] },
    transientCase("SCHEMA"),
    commentCase("ALTER SCHEMA"),
    ...retentionCases("ALTER SCHEMA"),
  ],
});
