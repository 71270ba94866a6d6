// What an email integration may hold, and the procedures that send through it.
import { authorize } from "../access/requirements";
import type { Context } from "../account";
import { find } from "../catalog/names";
import type { Entity } from "../catalog/types";
import { invented, unsupported } from "../errors";
import type { Cell } from "../result";
import { parsePath } from "../sql/parser";
import { boolean, listOf, type Readers, text } from "../sql/properties";

const KIND = "INTEGRATION";
const MAX_RECIPIENTS = 50;
const MAX_SUBJECT = 256;
const MAX_BODY = 128_000;
export const EMAIL_READERS: Readers = {
  ENABLED: boolean,
  ALLOWED_RECIPIENTS: listOf(text),
  DEFAULT_RECIPIENTS: listOf(text),
  DEFAULT_SUBJECT: text,
  COMMENT: text,
};

export const addresses = ({ props }: Entity, property: string): string[] =>
  (props[property] as string[] | undefined) ?? [];
export const isEnabled = ({ props }: Entity): boolean => props.ENABLED !== false;

function checkAllowed(integration: Entity, recipients: string[]): void {
  const allowed = addresses(integration, "ALLOWED_RECIPIENTS").map((it) => it.toLowerCase());
  const refused = recipients.find(
    (it) => !it.includes("@") || (allowed.length > 0 && !allowed.includes(it.toLowerCase())),
  );
  if (refused !== undefined) throw invented(`Email recipient '${refused}' is not allowed.`);
}

export function checkEmail(integration: Entity): void {
  const allowed = addresses(integration, "ALLOWED_RECIPIENTS");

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
  const integration = authorize(ctx, "send through an integration", find(ctx, KIND, parsePath(name)));
  if (integration.props.TYPE !== "EMAIL") throw unsupported("sending through anything but email");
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
