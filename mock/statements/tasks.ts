import { authorize, authorizeImpersonation, authorizeJob } from "../access/requirements";
import type { Context } from "../account";
import { asOwner, find, fullName, probe, within } from "../catalog/names";
import type { Entity, Job, Path, Props } from "../catalog/types";
import { runGraph } from "../clock/runs";
import { intervalSeconds } from "../clock/schedule";
import { invalidProperty, invalidValue, invented, SqlError, uncoded, unsupported } from "../errors";
import { status } from "../result";
import { parseBody } from "../scripting/grammar";
import { keyword, qualified, tokenize } from "../sql/lexer";
import { parsePath, type Parser } from "../sql/parser";
import {
  boolean,
  choice,
  parseOptions,
  pathIn,
  type Reader,
  type Readers,
  readProps,
  reference,
} from "../sql/properties";
import { sizeRank } from "../sql/sizes";
import { type Actions, alterStatement, propertyActions } from "./alterations";
import { checkRepeat, JOB_READERS, newJob, resumedJob, suspendedJob } from "./jobs";
import { contactActions } from "./labels";
import {
  create,
  dropStatement,
  type Execution,
  labelClauses,
  parseCreation,
  type Statement,
  type Statements,
} from "./objects";
import { effective, parameterReaders } from "./parameters";
import { followersOf, graphInOrder, isRoot, requireSuspendedRoot } from "./task-graph";

const MAX_LINKS = 100;
const INITIAL_SIZE = "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE";

const completionInterval: Reader = ({ text }, property) => {
  const seconds = intervalSeconds(text) ?? 0;
  if (seconds < 10 || seconds > 86400) throw invalidValue(text, property);
  return text;
};

export const TASK_READERS: Readers = {
  ...JOB_READERS,
  ...parameterReaders("TASK"),
  FINALIZE: (raw, property) => pathIn(raw, property),
  OVERLAP_POLICY: choice("NO_OVERLAP, ALLOW_CHILD_OVERLAP, ALLOW_ALL_OVERLAP"),
  ALLOW_OVERLAPPING_EXECUTION: boolean,
  ERROR_INTEGRATION: reference("INTEGRATION", "send through an integration"),
  SUCCESS_INTEGRATION: reference("INTEGRATION", "send through an integration"),
  TARGET_COMPLETION_INTERVAL: completionInterval,
};

function sibling(ctx: Context, task: Job, path: Path): Job {
  const other = probe<Job>(within(ctx, task), "TASK", path);
  if (!other) throw invented(`Invalid predecessor ${qualified(path)} was specified.`, "091085", "42601");
  if (other.parent !== task.parent) throw invented(`Task ${other.name} is in another schema.`, "091413");
  return authorize(ctx, "link to a task", other);
}

function addPredecessors(ctx: Context, task: Job, paths: Path[]): void {
  const added = paths.map((path) => sibling(ctx, task, path));
  task.after = [...new Set([...task.after, ...added.map(({ id }) => id)])];
  if (task.after.length > MAX_LINKS || added.some((it) => followersOf(ctx, it).length >= MAX_LINKS)) {
    throw invented(`A task has at most ${MAX_LINKS} predecessors and ${MAX_LINKS} children.`);
  }
  if (added.some(({ finalizes }) => finalizes !== undefined))
    throw invented("A finalizer cannot have children.");
}

/** Moves the properties that are not kept as such to where they are kept. */
function absorb(task: Job, ctx: Context, given: Props): void {
  const { FINALIZE, ALLOW_OVERLAPPING_EXECUTION, ...props } = task.props;
  if (ALLOW_OVERLAPPING_EXECUTION !== undefined)
    props.OVERLAP_POLICY = ALLOW_OVERLAPPING_EXECUTION ? "ALLOW_CHILD_OVERLAP" : "NO_OVERLAP";
  task.props = props;
  if (FINALIZE) {
    const root = sibling(ctx, task, FINALIZE as Path);
    if (
      !isRoot(root) ||
      followersOf(ctx, root).some((it) => it.finalizes !== undefined && it.name !== task.name)
    ) {
      throw invented(`Task ${root.name} is not a root, or has a finalizer already.`);
    }
    task.finalizes = root.id;
  }
  if (props.WAREHOUSE && given[INITIAL_SIZE])
    throw uncoded(`Cannot set ${INITIAL_SIZE} on a non-serverless task.`);
  if (!isRoot(task) && (given.OVERLAP_POLICY ?? ALLOW_OVERLAPPING_EXECUTION) !== undefined) {
    throw uncoded("Cannot set allow_overlapping_execution on non-root task");
  }
}

function check(task: Job, ctx: Context): void {
  const { props, condition } = task;
  if (props.SCHEDULE && !isRoot(task))
    throw invented(`Task ${task.name} cannot have both a schedule and a predecessor.`, "091400");
  if ("AUTOCOMMIT" in props && ctx.quirks.taskAutocommit === "refused")
    throw invalidProperty("AUTOCOMMIT", "TASK");
  if (props.AUTOCOMMIT === false) throw invalidValue("FALSE", "AUTOCOMMIT");
  if (task.finalizes !== undefined && task.after.length > 0)
    throw invented("A finalizer cannot have predecessors.");
  if (props.WAREHOUSE && props.TARGET_COMPLETION_INTERVAL) {
    throw new SqlError("091857", "42601", "TARGET_COMPLETION_INTERVAL is only allowed for serverless Tasks.");
  }
  const rank = (bound: string): number =>
    sizeRank(effective(ctx, task, `SERVERLESS_TASK_${bound}_STATEMENT_SIZE`));
  if (rank("MIN") > rank("MAX")) throw invented("The smallest statement size is above the largest.");
  const tokens = tokenize(condition ?? "");
  const refused = tokens
    .map(keyword)
    .find(
      (word, at) =>
        word === "SELECT" ||
        (keyword(tokens[at + 1]) === "(" &&
          /^(?!SYSTEM\$|(AND|OR|NOT|IN|CAST|NUMBER|VARCHAR)$)\w/.test(word)),
    );
  if (refused) throw invented(`Invalid expression for task condition: ${refused}.`, "091464");
}

/** Its children lose it as a predecessor, and those that have no other become suspended roots. */
function unlink(ctx: Context, task: Job): void {
  for (const follower of followersOf(ctx, task)) {
    const after = follower.after.filter((id) => id !== task.id);
    const reason = follower.finalizes === undefined ? "CHILD_BECAME_ROOT" : "FINALIZER_BECAME_ROOT";
    ctx.catalog.update(follower, {
      after,
      finalizes: undefined,
      ...(after.length === 0 && suspendedJob(ctx, follower, reason)),
    });
  }
}

function parseCondition(p: Parser): string {
  return p.text(p.until((word) => word === "AS"));
}

const createTask: Statement = (p) => {
  const creation = parseCreation(p, "TASK", ["OR ALTER"]);
  const after: Path[] = [];
  let executeAs: string | undefined;
  const assignments = parseOptions(p, {
    ...labelClauses(p, creation),
    AFTER: () => after.push(...p.separated(() => p.path())),
    "EXECUTE AS USER": () => (executeAs = p.name()),
  });
  const condition = p.accept("WHEN") ? parseCondition(p) : undefined;
  p.expect("AS");
  const body = parseBody(p);
  return (ctx) => {
    const define = (task: Job, old: Job | undefined): Job => {
      const props = readProps(ctx, "TASK", TASK_READERS, assignments);
      Object.assign(task, { props, body, condition, executeAs, after: [], finalizes: undefined });
      addPredecessors(ctx, task, after);
      absorb(task, ctx, props);
      check(task, ctx);
      authorizeJob(ctx, task, "create");
      if (old && task.after.includes(old.id))
        throw invented("A task cannot follow itself.", "091085", "42601");
      requireSuspendedRoot(ctx, task);
      return task;
    };
    const build = (base: Entity, old: Job | undefined): Job => {
      const task = define(newJob(base), old);
      if (old && !(isRoot(old) && ctx.quirks.replaceStartedRoot === "accepted"))
        requireSuspendedRoot(ctx, old);
      if (old) unlink(ctx, old);
      return task;
    };
    return create<Job>(ctx, creation, build, (draft) => {
      requireSuspendedRoot(ctx, draft);
      define(draft, draft);
    });
  };
};

const actions: Actions<Job> = {
  ...propertyActions<Job>({
    readers: TASK_READERS,
    set: absorb,
    unset(task, _ctx, name) {
      if (name === "FINALIZE") task.finalizes = undefined;
      if (name === "ALLOW_OVERLAPPING_EXECUTION") delete task.props.OVERLAP_POLICY;
    },
  }),
  RESUME: () => (task, ctx) => {
    if (isRoot(task) && !task.props.SCHEDULE && !task.condition) {
      throw new SqlError(
        "091453",
        "22000",
        `Task ${fullName(ctx, task)} should have a SCHEDULE, AFTER, FINALIZE or WHEN to be resumed.`,
      );
    }
    const { SCHEDULE, WAREHOUSE, TARGET_COMPLETION_INTERVAL } = task.props;
    if (isRoot(task) && !SCHEDULE && !WAREHOUSE && !TARGET_COMPLETION_INTERVAL)
      throw invented(
        `Serverless triggered task ${task.name} needs a TARGET_COMPLETION_INTERVAL to be resumed.`,
        "091865",
      );
    authorizeJob(ctx, task, "run");
    if (isRoot(task)) graphInOrder(ctx, task);
    Object.assign(task, resumedJob(ctx, task));
  },
  SUSPEND: () => (task, ctx) => Object.assign(task, suspendedJob(ctx, task, "USER_SUSPENDED")),
  ...contactActions,
  "SET EXECUTE AS USER": (p) => {
    const name = p.name();
    return (task, ctx) => {
      authorizeImpersonation(asOwner(ctx, task), name);
      task.executeAs = name;
    };
  },
  "UNSET EXECUTE AS USER": () => (task) => (task.executeAs = undefined),
  "ADD AFTER": (p) => {
    const paths = p.separated(() => p.path());
    return (task, ctx) => addPredecessors(ctx, task, paths);
  },
  "REMOVE AFTER": (p) => {
    const paths = p.separated(() => p.path());
    return (task, ctx) => {
      for (const { id, name } of paths.map((path) => sibling(ctx, task, path))) {
        if (!task.after.includes(id))
          throw invented(`Task ${name} is not a predecessor of ${task.name}.`, "091417");
        task.after = task.after.filter((it) => it !== id);
      }
      if (isRoot(task)) Object.assign(task, suspendedJob(ctx, task, "CHILD_BECAME_ROOT"));
    };
  },
  "MODIFY AS": (p) => {
    const body = parseBody(p);
    return (task) => (task.body = body);
  },
  "MODIFY WHEN": (p) => {
    const condition = parseCondition(p);
    return (task) => (task.condition = condition);
  },
  "REMOVE WHEN": () => (task) => (task.condition = undefined),
};

/** SYSTEM$TASK_DEPENDENTS_ENABLE: resumes a task and all that follow it, the root last. */
export function resumeGraph(p: Parser): Execution {
  const path = parsePath(
    p.parenthesized(() => p.string()),
    p.foldQuoted,
  );
  return async (ctx) => {
    const tasks = new Set([find<Job>(ctx, "TASK", path)]);
    for (const task of tasks) for (const follower of followersOf(ctx, task)) tasks.add(follower);
    for (const task of [...tasks].reverse()) await ctx.run(`ALTER TASK ${fullName(ctx, task)} RESUME`);
    return status();
  };
}

export const tasks: Statements = {
  "CREATE TASK": createTask,
  "ALTER TASK": alterStatement("TASK", actions, {
    before(task, ctx, action) {
      checkRepeat(task, ctx, action);
      if (!isRoot(task) || (action !== "RESUME" && action !== "SUSPEND")) requireSuspendedRoot(ctx, task);
    },
    check(task, ctx) {
      check(task, ctx);
      if (!isRoot(task)) requireSuspendedRoot(ctx, task);
    },
  }),
  "DROP TASK": dropStatement<Job>("TASK", (task, ctx) => {
    if (!isRoot(task) || followersOf(ctx, task).length > 0) requireSuspendedRoot(ctx, task);
    unlink(ctx, task);
  }),
  "EXECUTE TASK": (p) => {
    const path = p.path();
    if (p.accept("USING CONFIG =")) p.string();
    if (p.sees("RETRY")) throw unsupported("EXECUTE TASK ... RETRY");
    return async (ctx) => {
      const task = authorize(ctx, "run a task or alert", find<Job>(ctx, "TASK", path));
      authorizeJob(ctx, task, "run");
      if (!isRoot(task)) throw invented(`Task ${task.name} is not a root task.`);
      await runGraph(ctx, task, ctx.account.now());
      return status(`Task ${task.name} is scheduled to run immediately.`);
    };
  },
};
