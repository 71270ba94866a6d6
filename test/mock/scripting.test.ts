import { expect, it } from "vitest";
import { inSchema } from "./client";

it.each([
  [
    "a simple CASE",
    "DECLARE n INT DEFAULT 2; BEGIN CASE (n) WHEN 1 THEN RETURN 'a'; WHEN 2 THEN RETURN 'b'; END CASE; END",
    "b",
  ],
  ["a searched CASE", "BEGIN LET n := 3; CASE WHEN n = 1 THEN SELECT 1; ELSE RETURN n; END; END", 3],
  [
    "a CASE expression in a condition",
    "BEGIN CASE WHEN CASE WHEN TRUE THEN 1 END = 1 THEN RETURN 1; END; END",
    1,
  ],
  ["REPEAT", "BEGIN LET n := 0; REPEAT n := n + 2; UNTIL (n > 4) END REPEAT; RETURN n; END", 6],
  [
    "a loop in reverse",
    "BEGIN LET s := ''; FOR i IN REVERSE 1 TO 3 DO s := s || i; END FOR; RETURN s; END",
    "321",
  ],
  [
    "labels",
    `BEGIN LET n := 0; LOOP n := n + 1; WHILE (TRUE) DO IF (n < 3) THEN ITERATE outer_loop; END IF; BREAK outer_loop; END WHILE inner_loop;
      END LOOP outer_loop; RETURN n; END`,
    3,
  ],
  [
    "a loop over a cursor",
    "DECLARE total INT DEFAULT 0; c CURSOR FOR SELECT paid FROM t; BEGIN FOR r IN c DO total := total + r.paid; END FOR; RETURN total; END",
    12,
  ],
  [
    "OPEN, FETCH and CLOSE",
    "DECLARE found VARCHAR; c CURSOR FOR SELECT region FROM t WHERE id = ?; BEGIN OPEN c USING (2); FETCH c INTO found; CLOSE c; RETURN found; END",
    "US",
  ],
  [
    "a RESULTSET",
    "DECLARE r RESULTSET; BEGIN LET n := 1; r := (SELECT region FROM t WHERE id = :n); RETURN TABLE(r); END",
    "EU",
  ],
  [
    "EXECUTE IMMEDIATE with values",
    "BEGIN LET n := 2; LET q := 'SELECT region FROM t WHERE id = :1'; LET r RESULTSET := (EXECUTE IMMEDIATE :q USING (n)); LET c CURSOR FOR r; FOR x IN c DO RETURN x.region; END FOR; END",
    "US",
  ],
  ["ASYNC and AWAIT", "BEGIN ASYNC (INSERT INTO t (id) VALUES (3)); AWAIT ALL; RETURN SQLROWCOUNT; END", 1],
  [
    "a handler that continues",
    "BEGIN LET s := 'a'; SELECT * FROM missing; RETURN s || 'c'; EXCEPTION WHEN OTHER CONTINUE THEN s := s || 'b'; END",
    "abc",
  ],
  [
    "a handler that exits",
    "BEGIN BEGIN SELECT * FROM missing; RETURN 1; EXCEPTION WHEN STATEMENT_ERROR EXIT THEN NULL; END; RETURN 2; END",
    2,
  ],
  [
    "a nested procedure",
    "DECLARE p PROCEDURE (n INT) RETURNS INT AS BEGIN RETURN n; END; BEGIN RETURN 1; END",
    1,
  ],
  [
    "a task with a block of its own",
    "BEGIN CREATE TASK k AS BEGIN LET n := 1; SELECT :n; END; RETURN 1; END",
    1,
  ],
])("runs %s, and takes it as a task's body", async (_name, script, expected) => {
  const { run, row } = await inSchema();
  await run(`CREATE TASK body AS ${script}`);
  expect(await row("SHOW TASKS")).toMatchObject({ definition: script });
  expect(Object.values(await row(script))).toEqual([expected]);
});

it.each([
  "BEGIN CASE WHEN TRUE THEN SELECT 1; END",
  "BEGIN REPEAT SELECT 1; END REPEAT; END",
  "BEGIN FETCH c; END",
])("refuses %s", async (script) => {
  await (await inSchema()).expectRefused(`CREATE TASK k AS ${script}`, "001003");
});
