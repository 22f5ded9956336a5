// Runs Picket as a user does: the built executable in test/e2e, the sources elsewhere. Call these inside a test.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inject, onTestFinished } from 'vitest';
import { selfCommand } from '../../agent/self-command.ts';

export { freePort } from './ports.ts';

export interface RunOptions {
  /** Default: a new empty folder. */
  cwd?: string;
  /** Added to this process's environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  input?: string | Uint8Array;
}

export interface Outcome {
  /** Null when a signal ended the program. */
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

export interface Running {
  readonly pid: number;
  /** Output so far. */
  readonly stdout: string;
  readonly stderr: string;
  kill(signal?: NodeJS.Signals): void;
  readonly exited: Promise<Outcome>;
}

export function picket(args: string[], options?: RunOptions): Promise<Outcome> {
  return startPicket(args, options).exited;
}

/** A last line that is still being written is left out. */
export function parseLines(text: string) {
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

/** What a command prints as one JSON value a line. */
export async function jsonLines(args: string[]) {
  return parseLines((await picket(args)).stdout);
}

/** Waits until an agent says where its page is. The address ends in a slash. */
export async function pageAddress(agent: Running): Promise<string> {
  return (await until(() => /(?<=The page is at )\S+\//.exec(agent.stderr)))[0];
}

export function startPicket(args: string[], options?: RunOptions): Running {
  const executable = inject('executable');
  return executable ? startProgram(executable, args, options) : startProgram(...selfCommand(args), options);
}

/** The program and its children are killed when the test ends. */
export function startProgram(file: string, args: string[], { cwd, env, input }: RunOptions = {}): Running {
  const child = spawn(file, args, { cwd: cwd ?? scratchFolder(), env: { ...process.env, ...env }, detached: true });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  // A program may exit without reading its input.
  child.stdin.on('error', () => {}).end(input);
  const exited = new Promise<Outcome>((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => resolve({ code, signal, ...output }));
  });
  const pid = child.pid as number;
  onTestFinished(async () => {
    try {
      process.kill(-pid, 'SIGKILL');
    } catch {
      // The whole process group has ended already.
    }
    await exited;
  });
  return Object.assign(output, { pid, exited, kill: (signal?: NodeJS.Signals) => void child.kill(signal) });
}

/** A new empty folder, removed when the test ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'picket-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** Resolves with the condition's first truthy value. `timeout` is in milliseconds. */
export async function until<T>(condition: () => T | Promise<T>, { timeout = 25_000 } = {}): Promise<NonNullable<T>> {
  const deadline = performance.now() + timeout;
  for (;;) {
    const value = await condition();
    if (value) return value;
    if (performance.now() > deadline) throw new Error(`Still not true after ${timeout} ms: ${condition}`);
    await sleep(20);
  }
}
