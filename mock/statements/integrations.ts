// Integrations. The mock understands those for email. Of the others, it keeps the settings as typed.
import { underscored } from "../catalog/kinds";
import type { Entity } from "../catalog/types";
import { invented } from "../errors";
import { list, type Result, type Row, tabulate, trueFalse } from "../result";
import {
  asTyped,
  boolean,
  choice,
  parseOptions,
  type Readers,
  readProps,
  secret,
  text,
} from "../sql/properties";
import { alterStatement, propertyActions } from "./alterations";
import { tagClause } from "./labels";
import { checkEmail, EMAIL_READERS, isEnabled } from "./notifications";
import { create, dropStatement, parseCreation, type Statement, type Statements } from "./objects";
import { describeStatement, showStatement } from "./show";

const KIND = "INTEGRATION";
const NOTIFICATION = "NOTIFICATION";
const CATEGORIES = [NOTIFICATION, ...list("API, CATALOG, EXTERNAL ACCESS, SECURITY, STORAGE")];
const SECRETS = list("API_KEY, OAUTH_CLIENT_SECRET, REST_AUTHENTICATION");
const OTHER_READERS: Readers = {
  ENABLED: boolean,
  COMMENT: text,
  "*": asTyped,
  ...Object.fromEntries(SECRETS.map((name) => [name, secret])),
};

const categoryOf = ({ props }: Entity): string => String(props.CATEGORY ?? NOTIFICATION);
const isEmail = ({ props }: Entity): boolean => props.TYPE === "EMAIL";

function check(integration: Entity): void {
  if (isEmail(integration)) checkEmail(integration);
}

function createIntegration(category: string): Statement {
  return (p) => {
    const creation = { ...parseCreation(p, KIND), category };
    const assignments = parseOptions(p, tagClause(p, creation.tags));
    const type = assignments.get("TYPE")?.text.toUpperCase();
    const notifies = category === NOTIFICATION;
    const readers = {
      ...(type === "EMAIL" ? EMAIL_READERS : OTHER_READERS),
      ...(notifies && { TYPE: choice("EMAIL, QUEUE, WEBHOOK") }),
    };
    return (ctx) =>
      create(ctx, creation, (base) => {
        if (notifies && !type) throw invented("Missing option(s): TYPE.", "002029", "42601");
        const integration = {
          ...base,
          props: { ...readProps(ctx, KIND, readers, assignments), CATEGORY: category },
        };
        check(integration);
        return integration;
      });
  };
}

function describe(integration: Entity): Result {
  const {
    TYPE: _type,
    CATEGORY: _category,
    ENABLED: _enabled,
    COMMENT = "",
    ...settings
  } = integration.props;
  const unset = isEmail(integration)
    ? { ALLOWED_RECIPIENTS: [], DEFAULT_RECIPIENTS: [], DEFAULT_SUBJECT: "" }
    : {};
  const rows = Object.entries({ ...unset, ...settings, COMMENT }).map(([property, value]) => ({
    property,
    property_type: Array.isArray(value) ? "List" : "String",
    property_value: String(value),
    property_default: Array.isArray(value) ? "[]" : "",
  }));
  const enabled = {
    property: "ENABLED",
    property_type: "Boolean",
    property_value: trueFalse(isEnabled(integration)),
    property_default: "true",
  };
  return tabulate("property, property_type, property_value, property_default", [enabled, ...rows]);
}

function row(integration: Entity): Partial<Row> {
  const { TYPE, NOTIFICATION_PROVIDER, DIRECTION } = integration.props;
  const category = categoryOf(integration);
  return {
    type: [TYPE ?? underscored(category), NOTIFICATION_PROVIDER].filter(Boolean).join(" - "),
    category: underscored(category),
    enabled: trueFalse(isEnabled(integration)),
    direction: category === NOTIFICATION ? (DIRECTION ?? (TYPE === "QUEUE" ? "INBOUND" : "OUTBOUND")) : null,
  };
}

const alter = alterStatement(
  KIND,
  propertyActions({ readers: (it) => (isEmail(it) ? EMAIL_READERS : OTHER_READERS) }),
  { check },
);

function family(category?: string): Statements {
  const keyword = category ? `${category} ${KIND}` : KIND;
  return {
    ...(category && { [`CREATE ${keyword}`]: createIntegration(category) }),
    [`ALTER ${keyword}`]: alter,
    [`DROP ${keyword}`]: dropStatement(KIND),
    ...describeStatement(KIND, describe, keyword),
    ...showStatement(`${keyword}S`, {
      kind: KIND,
      includes: (it) => !category || categoryOf(it) === category,
      unpaged: true,
      cutsOff: true,
      columns: "name, type, category, enabled, comment, created_on, direction",
      row,
    }),
  };
}

export const integrations: Statements = Object.assign(family(), ...CATEGORIES.map(family));
