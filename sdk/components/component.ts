import * as pulumi from "@pulumi/pulumi";
import { quoteName, storedName } from "../../provider/sql/identifiers";
import type { Schema } from "../resources";

/** What every component takes. */
export interface ComponentArgs {
  /** The schema that holds its objects. */
  schema: pulumi.Input<Schema | string>;
  /** What the names of its objects start with; by default the Pulumi name with `-` as `_`. A new value renames them. */
  name?: string;
}

export abstract class Component extends pulumi.ComponentResource {
  protected constructor(
    type: string,
    private readonly pulumiName: string,
    private readonly stem: string,
    options?: pulumi.ComponentResourceOptions,
  ) {
    super(`snowplan:index:${type}`, pulumiName, {}, options);
  }

  /** The Snowflake name of one of its objects. */
  protected objectName(part?: string): string {
    const suffix = part === undefined ? "" : `_${part.replaceAll("-", "_").toUpperCase()}`;
    return quoteName(storedName(this.stem) + suffix);
  }

  /** A child that is named after the component and its part in it. */
  protected child<Args, Child>(
    Class: new (name: string, args: Args, options: pulumi.ResourceOptions) => Child,
    part: string | undefined,
    args: NoInfer<Args>,
  ): Child {
    const name = (args as { name?: unknown }).name ?? this.objectName(part);
    return this.link(Class, part, { ...args, name });
  }

  /** A child that has no name in Snowflake. */
  protected link<Args, Child>(
    Class: new (name: string, args: Args, options: pulumi.ResourceOptions) => Child,
    part: string | undefined,
    args: NoInfer<Args>,
    dependsOn?: pulumi.Resource[],
  ): Child {
    const name = part === undefined ? this.pulumiName : `${this.pulumiName}-${part}`;
    return new Class(name, args, { parent: this, dependsOn });
  }
}
