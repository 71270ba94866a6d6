import fc from "fast-check";

export const SEEDED = { seed: 20_270_102, numRuns: 400 };

const PIECES = [
  ..."' '' \" \\ $$ $ -- // /* */ * / - ; , . : :: ( ) [ ] { } @ = 0 1 1.5 1e5 a B db.s.t \"q\" 'x' é 表 😀".split(
    " ",
  ),
  ..."SELECT FROM JOIN WITH AS UNION BEGIN END CASE VALUES LINEAR NUMBER minutes null constructor".split(" "),
  ..."   \n\r\t\0\uFEFF".split(""),
];

/** Text made of what means something in SQL, so that short strings already reach the corners. */
export const awkwardText = fc.oneof(
  { weight: 4, arbitrary: fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 14 }) },
  { weight: 1, arbitrary: fc.string({ unit: "binary" }) },
);

const run = (unit: string, bytes: number) => unit.repeat(Math.floor(bytes / unit.length));
const runsOf = (units: string[], bytes: number) =>
  units.map((unit): [string, string] => [`many ${JSON.stringify(unit)}`, run(unit, bytes)]);

/** Texts of few tokens, on which a pattern that backtracks would not finish. */
export const longRuns = (bytes: number): [title: string, text: string][] => [
  ...runsOf(["(", "1", " ", "a", '"', "/* "], bytes),
  ["an unclosed string", `'${run("\\' text ", bytes)}`],
  ["an unclosed name", `"${run('name""', bytes)}`],
  ["spaces inside", `1${run(" ", bytes)}!`],
  ["digits, then no unit", `${run("1", bytes)}!`],
];

export const manyTokens = (bytes: number): [title: string, text: string][] => [
  ...runsOf([")", ",", "a.", "'", "\\", "$", "1 s ", ";", "BEGIN ", ",a(b)AS(c)"], bytes),
  ["a long list, deeply nested", `${"(".repeat(499)}SELECT ${run("a,", bytes)}a${")".repeat(499)}`],
  ["nested calls", `SELECT 1${",f(1".repeat(499)}${run(",a", bytes)}${")".repeat(499)}`],
  ["many sources", `SELECT 1 FROM t${run(", d.s.t", bytes)}`],
  ["a long cron field", `USING CRON 1${run(",1", bytes)} * * * * UTC`],
];
