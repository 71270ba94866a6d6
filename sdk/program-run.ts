// One run of a program: it drives the gate, and sees to it that a failure anywhere stops the run before any delete.
import { printable } from "../provider/plan/describe";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { readSettings, refuseUnknownSettings, type Settings } from "../provider/model/settings";
import { Gate } from "../provider/pulumi/gate";
import {
  abortRun,
  currentMonitor,
  hasEngine,
  initialized,
  leavePreview,
  openWorkEnded,
  optionsOf,
  hasStackTransforms,
  watchPrograms,
} from "../provider/pulumi/internals";
import { declaredWarehouse } from "../provider/pulumi/run";
import type { ResourceApplicant } from "./applicant";
import { mockEngine, PulumiEngine } from "./engine";
import { place, placements } from "./placement";

/** A program that has not ended this long after a failure waits for a resource that will never register. */
const STUCK_AFTER_MS = 2000;

// One process can run many programs, through the Automation API or in tests.
const runs = new WeakMap<object, ProgramRun>();

function asRunError(error: unknown): pulumi.RunError {
  const message = printable(error instanceof Error ? error.message : String(error));
  // Without frames: on Node 20, Pulumi takes most of a minute to format some of them.
  return Object.assign(new pulumi.RunError(message), { stack: message });
}

export class ProgramRun {
  readonly settings: Settings;
  /** Rejects as soon as any part of the program has failed. */
  readonly failed: Promise<never>;
  readonly hasEngine = hasEngine();
  private readonly monitor = currentMonitor();
  private readonly applicants: ResourceApplicant[] = [];
  private readonly engine?: PulumiEngine;
  private readonly gate: Gate;
  private rejectFailed!: (error: Error) => void;
  private failure?: Error;
  private isIdle = false;
  private isScheduled = false;
  /** The gate's last call. Calls take turns. */
  private advancing = Promise.resolve();
  /** How many values and placements are on their way. */
  private arrivals = 0;
  private allArrived?: () => void;
  private onAdvanced?: () => void;

  static current(): ProgramRun {
    return runs.get(currentMonitor()) ?? new ProgramRun();
  }

  private constructor() {
    runs.set(this.monitor, this);
    this.failed = new Promise((_, reject) => (this.rejectFailed = reject));
    this.failed.catch(() => undefined);
    if (this.hasEngine)
      initialized(pulumi.runtime.getStackResource())?.catch((error: Error) => this.fail(error));
    const config = pulumi.runtime.allConfig();
    try {
      refuseUnknownSettings(Object.keys(config));
      this.settings = readSettings((key) => config[key]);
    } catch (error) {
      this.settings = readSettings(() => undefined);
      this.fail(asRunError(error));
    }
    const connectionWarehouse = (): string | undefined =>
      declaredWarehouse((key) => config[key], process.env);
    this.engine = this.hasEngine ? new PulumiEngine(this.settings, connectionWarehouse) : undefined;
    this.gate = new Gate(this.engine ?? mockEngine(this.settings, connectionWarehouse));
  }

  /** Call right after Pulumi's constructor. */
  admit(applicant: ResourceApplicant, type: string, options: pulumi.CustomResourceOptions): void {
    const { declaration } = applicant;
    const { provider } = optionsOf(declaration.resource);
    if (this.engine && this.applicants.length === 0) this.engine.provider = provider;
    if (this.engine && this.engine.provider !== provider)
      this.refuse(
        `${applicant.label} has another provider than the resources before it. Give them all the same.`,
      );
    this.applicants.push(applicant);
    this.gate.admit(applicant);
    const placement = place(declaration.resource, type, options);
    placements.set(declaration.resource, placement);
    this.waitFor(placement.then((it) => (applicant.placement = it)));
    if (!declaration.isSettled) this.waitFor(Promise.all(declaration.resolutions.values()));
    this.schedule();
  }

  /** For a mistake found outside a resource. A throw alone would let those declared before it register. */
  refuse(message: string): never {
    throw this.fail(asRunError(message), { isThrown: true });
  }

  /** After the synchronous part of the program, and the promises that are already settled. */
  schedule(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    const done = pulumi.runtime.rpcKeepAlive();
    this.advancing = this.advancing.then(async () => {
      await nextTurn();
      this.isScheduled = false;
      await this.advance().catch((error: unknown) => this.fail(asRunError(error)));
      this.onAdvanced?.();
      void Promise.race([this.gate.drained(), this.failed]).then(done, done);
    });
  }

  /** Until it arrives, an inline program is not idle. */
  private waitFor(arrival: Promise<unknown>): void {
    // One for all of them, since Pulumi formats a stack trace for each.
    if (this.arrivals++ === 0) this.allArrived = pulumi.runtime.rpcKeepAlive();
    Promise.race([arrival, this.failed])
      .then(
        () => this.schedule(),
        (error: Error) => this.fail(error),
      )
      .finally(() => --this.arrivals === 0 && this.allArrived?.());
  }

  private async advance(): Promise<void> {
    this.noteLoggedErrors();
    if (this.failure) return;
    if (await hasStackTransforms()) for (const it of this.applicants) it.hasStackTransforms = true;
    await Promise.race([this.gate.advance(this.isIdle), this.failed]);
    // Unit tests share one monitor, and each may declare the same objects again.
    if (!this.hasEngine && this.gate.isEmpty && runs.get(this.monitor) === this) runs.delete(this.monitor);
  }

  private noteLoggedErrors(): void {
    if (this.hasEngine && pulumi.log.hasErrors())
      this.fail(asRunError("The program failed, so nothing more is changed."));
  }

  /** The program has nothing left to do. True once all that it declares has registered, and nothing has failed. */
  async complete(): Promise<boolean> {
    this.isIdle = true;
    // The second round finds the refusals of deletes that hung on what the first let through.
    for (let rounds = 0; !this.failure && (rounds < 2 || !this.isSettled()); rounds++) {
      // A value that never arrives leaves this waiting, and Pulumi then reports the promises that are open.
      if (rounds >= 2) await new Promise<void>((resolve) => (this.onAdvanced = resolve));
      else this.schedule();
      await this.advancing;
      await Promise.race([this.gate.drained(), this.failed]).catch(() => undefined);
      // Node reports an unhandled rejection only at the end of a turn.
      await nextTurn();
      await openWorkEnded();
    }
    this.noteLoggedErrors();
    if (!this.failure) await this.gate.finish().catch((error: unknown) => this.fail(asRunError(error)));
    await nextTurn();
    await openWorkEnded();
    if (this.engine?.registersLeast && !this.failure) leavePreview();
    this.engine?.close();
    return !this.failure;
  }

  private isSettled(): boolean {
    return this.engine?.registersLeast ? !this.gate.isWaiting : this.gate.isEmpty;
  }

  /** Pulumi reports the error as an unhandled rejection, once, even if the program caught it. */
  private fail(error: Error, { isThrown = false } = {}): Error {
    if (this.failure) return this.failure;
    this.rejectFailed((this.failure = error));
    this.gate?.stop();
    if (!this.hasEngine) {
      runs.delete(this.monitor);
      if (!isThrown) void Promise.reject(error);
      return error;
    }
    void Promise.reject(error);
    // An inline program stops listening for such errors as soon as nothing is under way.
    setImmediate(pulumi.runtime.rpcKeepAlive());
    this.engine?.close();
    const timer = setTimeout(() => abortRun(this.monitor), STUCK_AFTER_MS).unref();
    void openWorkEnded().then(() => clearTimeout(timer));
    return error;
  }
}

// Also for a program that has removed its last resource, which still gets a plan for the deletes.
watchPrograms(() => ProgramRun.current().complete());
