import { TOPICS } from "../../guesses";
import { type Guess, NO_EFFECT } from "../../guesses/guess";
import { page, table } from "./reference";

function row([name, { assumes, sides, ifWrong, startsInteractive }]: [string, Guess]): string[] {
  return [
    `\`${name}\``,
    startsInteractive ? `${assumes} Needs \`--interactive\`.` : assumes,
    sides.map((side) => `\`${JSON.stringify(side)}\``).join(", "),
    ifWrong ?? "",
  ];
}

export function guessesPage(): string {
  return page(
    "Guesses",
    "The points on which the evidence about Snowflake conflicts or is silent. [`snowplan probe`](probe.md) tries each on your " +
      "account. Each is also a [quirk](mock.md#quirks) of the mock, which takes the first side unless told otherwise.",
    `An empty last column means: ${NO_EFFECT}`,
    ...Object.entries(TOPICS).flatMap(([topic, guesses]) => [
      `## ${topic}`,
      table(["Guess", "Assumes", "Sides", "If it is wrong"], Object.entries<Guess>(guesses).map(row)),
    ]),
  );
}
