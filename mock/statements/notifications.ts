// Email notification integrations, and the procedures that send through them.
import type { Context } from "../account";
import { find } from "../catalog/names";
import type { Entity } from "../catalog/types";
import { invented } from "../errors";
import { type Cell, type Result, tabulate, trueFalse } from "../result";
import { parsePath } from "../sql/parser";
import { boolean, choice, listOf, type Readers, text } from "../sql/properties";
import { alterStatement, createStatement, dropStatement, propertyActions, type Statements } from "./objects";
import { describeStatement, showStatement } from "./show";

const KIND = "INTEGRATION";
const MAX_RECIPIENTS = 50;
const MAX_SUBJECT = 256;
const MAX_BODY = 128_000;
const READERS: Readers = {
  ENABLED: boolean,
  ALLOWED_RECIPIENTS: listOf(text),
  DEFAULT_RECIPIENTS: listOf(text),
  DEFAULT_SUBJECT: text,
  COMMENT: text,
};

const addresses = ({ props }: Entity, property: string): string[] =>
  (props[property] as string[] | undefined) ?? [];
const isEnabled = ({ props }: Entity): boolean => props.ENABLED !== false;

function checkAllowed(integration: Entity, recipients: string[]): void {
  const allowed = addresses(integration, "ALLOWED_RECIPIENTS").map((it) => it.toLowerCase());
  const refused = recipients.find(
    (it) => !it.includes("@") || (allowed.length > 0 && !allowed.includes(it.toLowerCase())),
  );
  if (refused !== undefined) throw invented(`Email recipient '${refused}' is not allowed.`);
}

function check(integration: Entity): void {
  const allowed = addresses(integration, "ALLOWED_RECIPIENTS");
  if (!integration.props.TYPE) throw invented("Missing option(s): TYPE.", "002029", "42601");
  if (allowed.length > MAX_RECIPIENTS)
    throw invented(`An integration has at most ${MAX_RECIPIENTS} allowed recipients.`);
  if (String(integration.props.DEFAULT_SUBJECT ?? "").length > MAX_SUBJECT)
    throw invented(`A subject has at most ${MAX_SUBJECT} characters.`);
  checkAllowed(integration, [...allowed, ...addresses(integration, "DEFAULT_RECIPIENTS")]);
}

function send(
  ctx: Context,
  name: string,
  to: string[] | undefined,
  title: string | undefined,
  body: string,
): void {
  const integration = find(ctx, KIND, parsePath(name));
  const recipients = to ?? addresses(integration, "DEFAULT_RECIPIENTS");
  const subject = title ?? String(integration.props.DEFAULT_SUBJECT ?? "Snowflake Email Notification");
  if (!isEnabled(integration)) throw invented(`Integration '${integration.name}' is disabled.`);
  checkAllowed(integration, recipients);
  if (
    recipients.length === 0 ||
    !subject ||
    subject.length > MAX_SUBJECT ||
    !body ||
    body.length > MAX_BODY
  ) {
    throw invented(
      `An email needs a recipient, a subject of 1 to ${MAX_SUBJECT} characters and a body of 1 to ${MAX_BODY}.`,
    );
  }
  ctx.account.emails.push({
    integration: integration.name,
    recipients,
    subject,
    body,
    sentAt: new Date(ctx.account.now()),
  });
}

export function sendEmail(ctx: Context, args: Cell[]): Cell {
  const [name = "", to = "", subject = "", body = ""] = args.map((arg) => String(arg ?? ""));
  send(
    ctx,
    name,
    to.split(",").map((address) => address.trim()),
    subject,
    body,
  );
  return true;
}

/** An argument is a JSON object as text, or an array of them. */
function entriesOf<T>(argument: Cell | undefined): [string, T][] {
  try {
    return [argument]
      .flat()
      .flatMap((item) => Object.entries<T>(typeof item === "string" ? JSON.parse(item) : item));
  } catch {
    throw invented("A notification's message and target must be JSON objects.");
  }
}

export function sendNotification(ctx: Context, [message, target]: Cell[]): Cell {
  const body = String(entriesOf(message)[0]?.[1] ?? "");
  for (const [name, { toAddress, subject }] of entriesOf<{ toAddress?: string[]; subject?: string }>(target))
    send(ctx, name, toAddress, subject, body);
  return "Enqueued notifications";
}

function describe(integration: Entity): Result {
  const { props } = integration;
  return tabulate(
    "property, property_type, property_value, property_default",
    [
      ["ENABLED", "Boolean", trueFalse(isEnabled(integration)), "true"],
      ...["ALLOWED_RECIPIENTS", "DEFAULT_RECIPIENTS"].map((name) => [
        name,
        "List",
        addresses(integration, name).join(","),
        "[]",
      ]),
      ...["DEFAULT_SUBJECT", "COMMENT"].map((name) => [name, "String", props[name] ?? "", ""]),
    ].map(([property, property_type, property_value, property_default]) => ({
      property,
      property_type,
      property_value,
      property_default,
    })),
  );
}

function family(keyword: string): Statements {
  return {
    [`ALTER ${keyword}`]: alterStatement(KIND, propertyActions({ readers: READERS }), { check }),
    [`DROP ${keyword}`]: dropStatement(KIND),
    ...describeStatement(KIND, describe, keyword),
    ...showStatement(`${keyword}S`, {
      kind: KIND,
      unpaged: true,
      cutsOff: true,
      columns: "name, type, category, enabled, comment, created_on, direction",
      row: (integration) => ({
        type: "EMAIL",
        category: "NOTIFICATION",
        enabled: trueFalse(isEnabled(integration)),
        direction: "OUTBOUND",
      }),
    }),
  };
}

export const notifications: Statements = {
  "CREATE NOTIFICATION INTEGRATION": createStatement(KIND, { ...READERS, TYPE: choice("EMAIL") }, check),
  ...family("INTEGRATION"),
  ...family("NOTIFICATION INTEGRATION"),
};
