import { invalidValue } from "../errors";
import { type Reader, withExamples } from "./properties";

/** In ascending order, as SHOW WAREHOUSES spells them. */
export const SIZES = [
  { shown: "X-Small", spellings: ["XSMALL"], maxClusters: 300 },
  { shown: "Small", spellings: [], maxClusters: 300 },
  { shown: "Medium", spellings: [], maxClusters: 300 },
  { shown: "Large", spellings: [], maxClusters: 160 },
  { shown: "X-Large", spellings: ["XLARGE"], maxClusters: 80 },
  { shown: "2X-Large", spellings: ["XXLARGE", "X2LARGE"], maxClusters: 40 },
  { shown: "3X-Large", spellings: ["XXXLARGE", "X3LARGE"], maxClusters: 20 },
  { shown: "4X-Large", spellings: ["X4LARGE"], maxClusters: 10 },
  { shown: "5X-Large", spellings: ["X5LARGE"], maxClusters: 10 },
  { shown: "6X-Large", spellings: ["X6LARGE"], maxClusters: 10 },
];

export function sizeRank(size: unknown): number {
  const name = String(size).toUpperCase();
  return SIZES.findIndex(({ shown, spellings }) => [shown.toUpperCase(), ...spellings].includes(name));
}

export function sizeUpTo(largest: string): Reader {
  return withExamples(["SMALL"], ({ text }, property) => {
    const rank = sizeRank(text);
    if (rank < 0 || rank > sizeRank(largest)) throw invalidValue(text, property);
    return SIZES[rank]!.shown;
  });
}
