// The body of a scaling task, and the way back from a live body to what it does.
import { splitName, storedName, joinName } from "../../sql/identifiers";
import { literal } from "../../sql/literals";
import { sameSql } from "../../sql/queries";
import { unlessUnreadable } from "../../sql/text-error";
import { tokenize } from "../../sql/tokens";
import { SIZES, type Size } from "../warehouses/warehouse-parts";

export interface Scaling {
  target: string;
  size?: Size;
  minClusterCount?: number;
  maxClusterCount?: number;
  action?: "SUSPEND" | "RESUME";
}

const SHOWN_SIZES = [
  "X-Small",
  "Small",
  "Medium",
  "Large",
  "X-Large",
  "2X-Large",
  "3X-Large",
  "4X-Large",
  "5X-Large",
  "6X-Large",
];
const ALREADY_SUSPENDED = 90064;
const NOT_YET_SUSPENDED = 90094;
const RESIZE_ATTEMPTS = 150;

function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function when(condition: string, lines: string[], otherwise: string[] = []): string[] {
  return [
    `IF (${condition}) THEN`,
    ...indent(lines),
    ...(otherwise.length > 0 ? ["ELSE", ...indent(otherwise)] : []),
    "END IF;",
  ];
}

function attempt(lines: string[], onError: string[]): string[] {
  return ["BEGIN", ...indent(lines), "EXCEPTION WHEN STATEMENT_ERROR THEN", ...indent(onError), "END;"];
}

function suspend(alter: string): string[] {
  return attempt([`${alter} SUSPEND;`], when(`SQLCODE <> ${ALREADY_SUSPENDED}`, ["RAISE;"]));
}

/** An interactive warehouse is resized while suspended, with auto-resume off so that no query wakes it. */
function resizeBlock({ target, action }: Scaling, size: Size, counts: string[], finish: string[]): string[] {
  const alter = `ALTER WAREHOUSE ${target}`;
  const name = literal(storedName(target));
  const restoreAutoResume = when("paused AND had_auto_resume = 'true'", [`${alter} SET AUTO_RESUME = TRUE;`]);
  const restoreState = when("paused AND old_state <> 'SUSPENDED' AND old_state <> 'SUSPENDING'", [
    `${alter} RESUME IF SUSPENDED;`,
  ]);
  const resize = [
    ...when("warehouse_type = 'INTERACTIVE'", [
      "paused := TRUE;",
      `${alter} SET AUTO_RESUME = FALSE;`,
      ...suspend(alter),
    ]),
    `FOR try_number IN 1 TO ${RESIZE_ATTEMPTS} DO`,
    ...indent(
      attempt(
        [`${alter} SET ${[`WAREHOUSE_SIZE = ${size}`, ...counts].join(" ")};`, "BREAK;"],
        [
          ...when(`SQLCODE <> ${NOT_YET_SUSPENDED} OR try_number = ${RESIZE_ATTEMPTS}`, ["RAISE;"]),
          "CALL SYSTEM$WAIT(2);",
        ],
      ),
    ),
    "END FOR;",
    ...restoreAutoResume,
    ...(action ? [] : restoreState),
  ];
  const countsOnly = counts.length > 0 ? [`${alter} SET ${counts.join(" ")};`] : [];
  return [
    "DECLARE",
    "  warehouse_type VARCHAR; old_size VARCHAR; old_state VARCHAR; had_auto_resume VARCHAR;",
    "  paused BOOLEAN DEFAULT FALSE;",
    ...attempt(
      [
        "SHOW WAREHOUSES;",
        'SELECT "type", "size", "state", "auto_resume" INTO :warehouse_type, :old_size, :old_state, :had_auto_resume',
        `  FROM TABLE(RESULT_SCAN(LAST_QUERY_ID())) WHERE "name" = ${name};`,
        ...when(`old_size IS NULL OR old_size <> '${SHOWN_SIZES[SIZES.indexOf(size)]}'`, resize, countsOnly),
        ...finish,
      ],
      [...restoreAutoResume, ...restoreState, "RAISE;"],
    ),
  ];
}

/** Works whatever state the warehouse is in, and leaves that state alone unless there is an action. */
export function scalingBody(scaling: Scaling): string {
  const { target, size, minClusterCount, maxClusterCount, action } = scaling;
  const alter = `ALTER WAREHOUSE ${target}`;
  const counts = [
    ...(minClusterCount === undefined ? [] : [`MIN_CLUSTER_COUNT = ${minClusterCount}`]),
    ...(maxClusterCount === undefined ? [] : [`MAX_CLUSTER_COUNT = ${maxClusterCount}`]),
  ];
  const finish = action === "SUSPEND" ? suspend(alter) : action ? [`${alter} RESUME IF SUSPENDED;`] : [];
  const statements = [...(counts.length > 0 ? [`${alter} SET ${counts.join(" ")};`] : []), ...finish];
  const isSingle = counts.length === 0 || finish.length === 0;
  const lines = size
    ? resizeBlock(scaling, size, counts, finish)
    : isSingle
      ? statements
      : ["BEGIN", ...indent(statements), "END;"];
  return lines.join("\n").slice(0, -1);
}

/** Undefined unless `scalingBody` would write this body. */
export function readScalingBody(body: string): Scaling | undefined {
  return unlessUnreadable(() => {
    const tokens = tokenize(body);
    const after = (key: string, distance: number): string | undefined => {
      const index = tokens.findIndex((token) => token.key === key);
      return index < 0 ? undefined : tokens[index + distance]?.text;
    };
    const count = (key: string): number | undefined =>
      after(key, 2) === undefined ? undefined : Number(after(key, 2));
    const scaling: Scaling = {
      target: joinName(splitName(after("ALTER", 2) ?? "")),
      size: SIZES.find((size) => size === after("WAREHOUSE_SIZE", 2)?.toUpperCase()),
      minClusterCount: count("MIN_CLUSTER_COUNT"),
      maxClusterCount: count("MAX_CLUSTER_COUNT"),
    };
    const candidates = ([undefined, "SUSPEND", "RESUME"] as const).map((action) => ({ ...scaling, action }));
    return candidates.find((candidate) => sameSql(scalingBody(candidate), body));
  });
}
