import { describe, expect, it } from "vitest";
import { UNKNOWN } from "../../provider/model/inputs";
import { ground, ORDERS_QUERY, SCHEMA } from "../kinds/fixtures";
import { startAccount } from "../support/account";

const task = (token, others = {}) => ({
  ...ground,
  call: {
    kind: "Task",
    name: "call",
    schema: SCHEMA,
    schedule: "1 hour",
    body: `SELECT '${token}'`,
    comment: `it's ${token}`,
    secrets: ["body", "comment"],
    ...others,
  },
});

describe("a secret input", () => {
  it("reaches Snowflake but no plan, also when it is rotated", async () => {
    const { stack, writes } = await startAccount();
    const shown = [
      await stack.preview(task("MARKER1")),
      await stack.up(task("MARKER1")),
      await stack.up(task("MARKER2")),
    ];
    expect(writes().join()).toMatch(/MARKER1.*MARKER2/);
    expect(shown[2].sql).toContain("ALTER TASK SHOP.SERVING.CALL MODIFY AS [secret]");
    expect(JSON.stringify(shown)).not.toContain("MARKER");
  });

  it("stays out of an error, also where Snowflake quotes a part of it", async () => {
    const { stack } = await startAccount();
    const paid = {
      kind: "DynamicTable",
      name: "paid",
      schema: SCHEMA,
      warehouse: "batch",
      targetLag: "1 hour",
      query: "SELECT marker FROM orders",
      secrets: ["query"],
    };
    const error = await stack.up({ ...ground, paid }).catch((failure) => failure);
    expect(error.message).toMatch(/000904.*AS \[secret\]/s);
    expect(error.message).not.toMatch(/marker/i);
  });

  it("stays out of a message about its own value", async () => {
    const { stack } = await startAccount();
    const error = await stack.up(task("MARKER'")).catch((failure) => failure);
    expect(error.message).toContain("body: The secret value is not valid");
    expect(error.message).not.toContain("MARKER");
  });

  it("is saved only under its own key, which the engine encrypts, also after drift", async () => {
    const { stack, byHand } = await startAccount();
    await stack.up(task("MARKER1", { enabled: false }));
    await byHand(`ALTER TASK ${SCHEMA}.call MODIFY AS SELECT 'MARKER2'`);
    expect((await stack.refresh()).changed).toEqual(["call"]);
    const { body, comment, ...others } = stack.state.get("Task::call").outputs;
    expect(JSON.stringify(others)).not.toContain("MARKER");
    expect(JSON.stringify(await stack.up(task("MARKER1", { enabled: false })))).not.toContain("MARKER");
  });

  it("of a view is masked where the rebuild of its base restores it", async () => {
    const { stack } = await startAccount();
    const view = {
      kind: "MaterializedView",
      name: "mine",
      schema: SCHEMA,
      warehouse: "batch",
      query: `${ORDERS_QUERY} WHERE region = 'MARKER'`,
      secrets: ["query"],
    };
    await stack.up({ ...ground, view });
    const shown = await stack.up({ ...ground, orders: { ...ground.orders, rebuildOn: 1 }, view });
    expect(shown.sql).toContain("CREATE OR REPLACE MATERIALIZED VIEW SHOP.SERVING.MINE [secret]");
    expect(JSON.stringify(shown)).not.toContain("MARKER");
  });
});

describe("text that is read from Snowflake", () => {
  const view = {
    kind: "MaterializedView",
    name: "mine",
    schema: SCHEMA,
    warehouse: "batch",
    query: `${ORDERS_QUERY} WHERE region = 'MARKER'`,
  };
  const rebuilt = { ...ground, orders: { ...ground.orders, rebuildOn: 1 } };

  it.each([
    ["is removed", {}],
    ["gets its query late", { view: { ...view, query: UNKNOWN } }],
    ["is no longer secret", { view: { ...view, query: ORDERS_QUERY } }],
  ])("is masked in the rebuild of a base whose secret view %s", async (_, others) => {
    const { stack } = await startAccount();
    await stack.up({ ...ground, view: { ...view, secrets: ["query"] } });
    const shown = await stack.preview({ ...rebuilt, ...others });
    expect(shown.sql).toContain("CREATE OR REPLACE MATERIALIZED VIEW SHOP.SERVING.MINE [secret]");
    expect(JSON.stringify(shown)).not.toContain("MARKER");
  });

  it("is shown where the stack itself wrote it in the open", async () => {
    const { stack } = await startAccount();
    await stack.up({ ...ground, view });
    expect((await stack.preview({ ...rebuilt, view })).sql.join()).toContain("region = 'MARKER'");
  });

  it("loses its literals and comments where someone else wrote it, and still reaches Snowflake", async () => {
    const { stack, byHand, writes } = await startAccount();
    await stack.up(ground);
    await byHand(
      `CREATE MATERIALIZED VIEW ${SCHEMA}.theirs COMMENT = 'MARKER 1' AS SELECT id /* MARKER 2 */ FROM ${SCHEMA}.orders WHERE region = 'MARKER 3'`,
    );
    const shown = await stack.up(rebuilt);
    expect(shown.sql.join()).toContain("WHERE region = '[hidden]'");
    expect(JSON.stringify(shown)).not.toContain("MARKER");
    expect(writes().join()).toMatch(/MARKER 1.*MARKER 2.*MARKER 3/);
  });

  it("is hidden in drift, in the state and in a task that is made anew", async () => {
    const { stack, byHand, writes } = await startAccount();
    const plain = task("open", { enabled: false, secrets: [] });
    await stack.up(plain);
    await byHand(
      `ALTER TASK ${SCHEMA}.call MODIFY AS SELECT 'open', 'MARKER'`,
      `ALTER TASK ${SCHEMA}.call MODIFY WHEN 'MARKER' <> ''`,
    );
    await stack.refresh();
    expect(stack.state.get("Task::call").inputs.body).toBe("SELECT 'open', '[hidden]'");
    const state = JSON.stringify([...stack.state]);
    const shown = await stack.up({ ...plain, call: { ...plain.call, name: "renamed" } });
    expect(state + JSON.stringify(shown)).not.toContain("MARKER");
    expect(writes().join()).toContain("WHEN 'MARKER'");
  });

  it("is masked where another resource repeats a secret", async () => {
    const { stack } = await startAccount();
    const program = {
      ...task("x", { comment: "MARKER-OF-SOME-LENGTH" }),
      night: { ...ground.night, comment: "see MARKER-OF-SOME-LENGTH" },
    };
    expect((await stack.up(program)).sql.join()).not.toContain("MARKER");
  });
});
