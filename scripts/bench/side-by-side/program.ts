import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, type Milliseconds, SECOND } from '../../../foundation/duration.ts';

/** The unit of the times in /proc/PID/stat. */
const TICK: Milliseconds = 10;
const SHOWN_ON_FAILURE = 2000;

/** Empty once the process has ended. */
function proc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

/** As paths under /proc. */
function threadsOf(pid: string): string[] {
  try {
    return readdirSync(`/proc/${pid}/task`).map((thread) => `${pid}/task/${thread}`);
  } catch {
    return [];
  }
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const childrenOf = (pid: string): string[] =>
  threadsOf(pid).flatMap((thread) => proc(`${thread}/children`).match(/\d+/g) ?? []);
const treeOf = (pid: string): string[] => [pid, ...childrenOf(pid).flatMap(treeOf)];
const peakMibOf = (pid: string): number => Number(/^VmHWM:\s*(\d+)/m.exec(proc(`${pid}/status`))?.[1] ?? 0) / 1024;

function cpuOf(pid: string): Milliseconds {
  const threads = threadsOf(pid).map((thread) => Number(proc(`${thread}/schedstat`).split(' ')[0]) / 1e6);
  const endedChildren = proc(`${pid}/stat`).split(') ').at(-1)?.split(' ').slice(13, 15).map(Number) ?? [];
  return sum(threads) + TICK * sum(endedChildren);
}

/** A program under measurement, with every process that it starts. */
export class Program implements AsyncDisposable {
  output = '';
  /** Its stderr. */
  log = '';
  /** The most that the peaks of the processes alive at one time came to. */
  peakMib = 0;
  readonly #child: ChildProcess;
  readonly #closed: Promise<unknown>;
  readonly #sampler = setInterval(() => this.#sample(), SECOND);

  constructor(command: string, args: string[], cwd: string) {
    this.#child = spawn(command, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
    this.#closed = once(this.#child, 'close');
    this.#child.stdout?.on('data', (chunk) => {
      this.output += chunk;
    });
    this.#child.stderr?.on('data', (chunk) => {
      this.log += chunk;
    });
  }

  /** So far, user and system, of every thread. */
  cpu(): Milliseconds {
    this.#requireRunning();
    return sum(this.#tree().map(cpuOf));
  }

  /** The arguments of the processes that it has started and that still run. */
  childCommands(): string[][] {
    return childrenOf(String(this.#child.pid)).map((pid) => proc(`${pid}/cmdline`).split('\0'));
  }

  async until(what: string, isDone: () => unknown, every: Milliseconds = 100): Promise<void> {
    for (const deadline = Date.now() + MINUTE; !isDone(); await sleep(every)) {
      this.#requireRunning();
      if (Date.now() > deadline) throw this.#failure(`gave no ${what} in a minute`);
    }
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    clearInterval(this.#sampler);
    this.#sample();
    this.#child.kill(signal);
    const patience = setTimeout(() => this.#child.kill('SIGKILL'), 10 * SECOND);
    await this.#closed;
    clearTimeout(patience);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  get #hasEnded(): boolean {
    return this.#child.exitCode !== null || this.#child.signalCode !== null;
  }

  #tree(): string[] {
    return this.#hasEnded ? [] : treeOf(String(this.#child.pid));
  }

  #sample(): void {
    this.peakMib = Math.max(this.peakMib, sum(this.#tree().map(peakMibOf)));
  }

  #requireRunning(): void {
    if (this.#hasEnded) throw this.#failure('ended');
  }

  #failure(what: string): Error {
    return new Error(
      `${this.#child.spawnargs.join(' ')} ${what}:\n${(this.output + this.log).slice(-SHOWN_ON_FAILURE)}`,
    );
  }
}
