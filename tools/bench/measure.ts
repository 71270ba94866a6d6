// Runs one command, and watches what it and the processes below it use.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { start, type StartOptions, succeeded } from "../engine/processes";

const SAMPLE_MS = 100;
const TICKS_A_SECOND = 100;

export type Role = "engine" | "program" | "provider" | "command";

export interface Usage {
  seconds: number;
  /** Of all its processes at one moment. This and `roles` come from /proc, so only Linux has them. */
  peakMB?: number;
  roles: Partial<Record<Role, { peakMB: number; cpuSeconds: number }>>;
  /** What the rest of the machine used meanwhile, roughly. A time is only worth reporting if this is small. */
  otherCpuSeconds?: number;
}

interface Sample {
  role: Role | undefined;
  residentMB: number;
  peakMB: number;
  cpuSeconds: number;
}

function roleOf(commandLine: string, isRoot: boolean): Role | undefined {
  const [program = "", ...args] = commandLine.split("\0");
  if (program.endsWith("pulumi")) return "engine";
  if (args.some((arg) => arg.endsWith("cmd/dynamic-provider/index.js"))) return "provider";
  if (args.some((arg) => /cmd\/run(\/index\.js)?$/.test(arg))) return "program";
  return isRoot ? "command" : undefined;
}

/** Empty for a process that has just ended. */
function procFile(pid: string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

function sampleTree(root: number): Map<string, Sample> {
  const stats = readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid))
    .map((pid) => ({
      pid,
      fields: procFile(pid, "stat")
        .replace(/^.*\) /s, "")
        .split(" "),
    }));
  const tree = stats.filter(({ pid }) => pid === String(root));
  const samples = new Map<string, Sample>();
  for (const { pid, fields } of tree) {
    tree.push(...stats.filter((other) => other.fields[1] === pid));
    const status = procFile(pid, "status");
    const megabytes = (key: string): number => Number(status.match(`${key}:\\s*(\\d+)`)?.[1] ?? 0) / 1024;
    if (megabytes("VmRSS") === 0) continue;
    samples.set(pid, {
      role: roleOf(procFile(pid, "cmdline"), pid === String(root)),
      residentMB: megabytes("VmRSS"),
      peakMB: megabytes("VmHWM"),
      cpuSeconds: (Number(fields[11]) + Number(fields[12])) / TICKS_A_SECOND,
    });
  }
  return samples;
}

/** Of the whole machine, without this process, which runs the mock. */
function busySeconds(): number {
  const { user, system } = process.cpuUsage();
  return (
    cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0) / 1000 -
    (user + system) / 1e6
  );
}

/** Throws unless the command exits with `code`. */
export async function measure(
  program: string,
  args: string[],
  options: StartOptions,
  code = 0,
): Promise<Usage> {
  const [began, busyBefore] = [performance.now(), busySeconds()];
  const { child, result } = start(program, args, options);
  const usage: Usage = { seconds: 0, roles: {} };
  const ended = result.finally(() => (usage.seconds = (performance.now() - began) / 1000));
  const latest = new Map<string, Sample>();
  while (existsSync("/proc/self/stat") && !(await Promise.race([ended, sleep(SAMPLE_MS)]))) {
    const samples = sampleTree(child.pid as number);
    for (const [pid, sample] of samples) latest.set(pid, sample);
    const total = [...samples.values()].reduce((sum, { residentMB }) => sum + residentMB, 0);
    usage.peakMB = Math.max(usage.peakMB ?? 0, total);
  }
  succeeded(await ended, code);
  const own = [...latest.values()].reduce((sum, { cpuSeconds }) => sum + cpuSeconds, 0);
  if (latest.size > 0) usage.otherCpuSeconds = Math.max(0, busySeconds() - busyBefore - own);
  for (const { role, peakMB, cpuSeconds } of latest.values()) {
    if (!role) continue;
    const known = (usage.roles[role] ??= { peakMB, cpuSeconds: 0 });
    known.peakMB = Math.max(known.peakMB, peakMB);
    known.cpuSeconds += cpuSeconds;
  }
  return usage;
}
