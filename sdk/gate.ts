// Holds every resource back until all that the program has declared so far has passed the checks.
import * as pulumi from "@pulumi/pulumi";
import { printable } from "../provider/plan/describe";
import { type ManifestPosition, ManifestWriter } from "../provider/pulumi/manifest";
import type { ObjectId } from "../provider/model/ids";
import { prerequisites } from "../provider/plan/order";
import { describeProblem } from "../provider/model/problems";
import type { Program } from "../provider/model/program";
import { reachable } from "../provider/model/reachable";
import { checkRules, type Finding, programOf } from "../provider/kinds/rules";
import { declaredWarehouse } from "../provider/pulumi/run";
import { Masker } from "../provider/pulumi/secrets";
import { readSettings, refuseUnknownSettings, type Settings } from "../provider/model/settings";
import { type Declaration, declarations, type Snapshot } from "./declaration";
import { endRunIfStuck, programResult, signalCompletionUnless } from "./internals";

export interface Release {
  dependsOn: pulumi.Resource[];
  program: ManifestPosition;
}

// One process can run many programs, through the Automation API or in tests.
const gates = new WeakMap<object, Gate>();
const manifests: ManifestWriter[] = [];
process.once("exit", () => manifests.forEach((manifest) => manifest.remove()));

function asRunError(error: unknown): pulumi.RunError {
  const message = printable(error instanceof Error ? error.message : String(error));
  // Without frames: on Node 20, Pulumi takes most of a minute to format some of them.
  return Object.assign(new pulumi.RunError(message), { stack: message });
}

export class Gate {
  readonly settings: Settings;
  private rejectFailed!: (error: Error) => void;
  /** Rejects as soon as any part of the program has failed. */
  private readonly failed = new Promise<never>((_, reject) => (this.rejectFailed = reject));
  private readonly config = pulumi.runtime.allConfig();
  /** Each declaration, with the ones that it waits for. */
  private readonly graph = new Map<Declaration, Declaration[]>();
  private readonly waiting = new Map<Declaration, (release: Release) => void>();
  private readonly published = new WeakSet<Snapshot>();
  private readonly warned = new Set<string>();
  private readonly manifest = new ManifestWriter();
  private isScheduled = false;
  private failure?: Error;

  static current(): Gate {
    const key = pulumi.runtime.getStackResource() ?? pulumi.runtime;
    const gate = gates.get(key) ?? new Gate();
    gates.set(key, gate);
    return gate;
  }

  private constructor() {
    manifests.push(this.manifest);
    signalCompletionUnless(() => this.failure !== undefined || pulumi.log.hasErrors());
    programResult()?.catch((error: Error) => this.fail(error));
    try {
      refuseUnknownSettings(Object.keys(this.config));
      this.settings = readSettings((key) => this.config[key]);
    } catch (error) {
      throw this.fail(asRunError(error));
    }
  }

  admit(declaration: Declaration, after: readonly unknown[]): Promise<Release> {
    const known = [...after, ...declaration.dependencies].flatMap(
      (resource) => declarations.get(resource as object) ?? [],
    );
    this.graph.set(declaration, known);
    this.schedule();
    if (!declaration.isSettled) {
      Promise.all(declaration.resolutions.values()).then(
        () => this.schedule(),
        (error: Error) => this.fail(error),
      );
    }
    return Promise.race([
      this.failed,
      new Promise<Release>((release) => this.waiting.set(declaration, release)),
    ]);
  }

  /** For a mistake found outside a resource. A throw alone would let those declared before it register. */
  refuse(message: string): never {
    throw this.fail(asRunError(message));
  }

  /** Pulumi reports the error as an unhandled rejection, once, even if the program caught it. */
  private fail(error: Error): Error {
    if (this.failure) return this.failure;
    this.rejectFailed((this.failure = error));
    void this.failed.then();
    // An inline program stops listening for such errors as soon as nothing is under way.
    setImmediate(pulumi.runtime.rpcKeepAlive());
    endRunIfStuck();
    return error;
  }

  /** After the synchronous part of the program, and the promises that are already settled. */
  private schedule(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    setImmediate(() => {
      this.isScheduled = false;
      if (pulumi.log.hasErrors()) this.fail(asRunError("The program failed, so nothing more is changed."));
      try {
        if (!this.failure) this.releaseSettled(this.check());
      } catch (error) {
        this.fail(asRunError(error));
      }
    });
  }

  private check(): Program {
    const all = [...this.graph.keys()];
    const invalid = all.flatMap((declaration) =>
      declaration.snapshot().problems.map((problem) => `${declaration.label}: ${describeProblem(problem)}`),
    );
    if (invalid.length > 0) throw new Error(invalid.join("\n"));
    const entries = all.flatMap((declaration) => declaration.snapshot().entry ?? []);
    const program = programOf(entries);
    const connectionWarehouse = (): string | undefined =>
      declaredWarehouse((key) => this.config[key], process.env);
    const findings = checkRules({ program, entries, settings: this.settings, connectionWarehouse });
    const maskers = entries
      .filter(({ secrets }) => secrets.length > 0)
      .map(({ secrets, spec }) => new Masker(secrets, [spec]));
    const textsOf = (severity: Finding["severity"]): string[] =>
      findings
        .filter((finding) => finding.severity === severity)
        .map(({ text }) => maskers.reduce((masked, masker) => masker.text(masked), text));
    const errors = textsOf("error");
    if (errors.length > 0) throw new Error(errors.join("\n"));
    // What seems to be missing may be a resource whose name is not known yet.
    if (entries.length === all.length && all.every(({ isSettled }) => isSettled))
      this.warn(textsOf("warning"));
    return program;
  }

  private warn(texts: readonly string[]): void {
    for (const text of texts.filter((candidate) => !this.warned.has(candidate))) {
      this.warned.add(text);
      void pulumi.log.warn(printable(text));
    }
  }

  private releaseSettled(program: Program): void {
    const byId = new Map<ObjectId | undefined, Declaration>(
      [...this.graph.keys()].map((it) => [it.snapshot().entry?.id, it]),
    );
    const fresh = [...this.waiting.keys()]
      .map((it) => it.snapshot())
      .filter((snapshot) => !this.published.has(snapshot));
    for (const snapshot of fresh) this.published.add(snapshot);
    const position = this.manifest.append(fresh.flatMap(({ entry }) => entry ?? []));
    for (const [declaration, release] of this.waiting) {
      if (!declaration.isSettled) continue;
      const { entry } = declaration.snapshot();
      const edges = this.graph.get(declaration) ?? [];
      const implied = (entry ? prerequisites(declaration.kind, entry, program) : [])
        .flatMap((id) => byId.get(id) ?? [])
        .filter((other) => !edges.includes(other) && !reachable([other], this.graph).has(declaration));
      edges.push(...implied);
      this.waiting.delete(declaration);
      release({
        dependsOn: [...declaration.dependencies, ...implied.map(({ resource }) => resource)],
        program: position,
      });
    }
  }
}
