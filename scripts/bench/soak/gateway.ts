import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import type { Status } from '../../../agent/status/status.ts';
import { MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import type { Machine, Order, Usage } from './driven-agent.ts';
import { START } from './true-time.ts';

const PATIENCE: Milliseconds = 2 * MINUTE;

/** The agent's process, as seen from outside. Its warnings go to `agent.log`. */
export class Gateway {
  /** What it wrote to stderr, which should be nothing. */
  errors = '';
  starts = 0;
  machine: Machine;
  readonly #command: readonly string[];
  #process: ChildProcess | undefined;

  constructor(command: readonly string[], folder: string) {
    this.#command = command;
    this.machine = { folder, booted: START, skew: 0 };
  }

  async start(): Promise<void> {
    const [file, ...args] = this.#command;
    const log = openSync(join(this.machine.folder, 'agent.log'), 'a');
    this.#process = spawn(file, [...args, 'soak', JSON.stringify(this.machine)], {
      stdio: ['ignore', log, 'pipe', 'ipc'],
    });
    closeSync(log);
    this.#process.stderr?.on('data', (text) => {
      this.errors += text;
    });
    this.starts++;
    await this.#answer('its start');
  }

  runUntil = (time: number): Promise<void> => this.#ask({ runUntil: time });
  reload = (): Promise<void> => this.#ask('reload');
  measure = (): Promise<Usage> => this.#ask('measure');
  status = (): Promise<Status> => this.#ask('status');

  setSkew(skew: Milliseconds): Promise<void> {
    this.machine = { ...this.machine, skew };
    return this.#ask({ skew });
  }

  /** The process must run out by itself: a handle that is left open would keep it. */
  async stop(): Promise<void> {
    await this.#ask('stop');
    await this.#end((child) => child.disconnect());
  }

  kill(): Promise<void> {
    return this.#end((child) => child.kill('SIGKILL'));
  }

  async #end(how: (child: ChildProcess) => void): Promise<void> {
    const child = this.#process;
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    how(child);
    await once(child, 'exit', { signal: AbortSignal.timeout(PATIENCE) });
  }

  #ask<Answer>(order: Order): Promise<Answer> {
    this.#process?.send(order, () => {});
    return this.#answer(JSON.stringify(order));
  }

  #answer<Answer>(task: string): Promise<Answer> {
    const child = this.#process;
    return new Promise((resolve, reject) => {
      const fail = (what: string): void => {
        clearTimeout(timer);
        reject(new Error(`The agent ${what} during ${task}. ${this.errors}`));
      };
      const onExit = (): void => fail('ended');
      const timer = setTimeout(fail, PATIENCE, 'hung');
      child?.once('exit', onExit).once('message', ({ answer }: { answer: Answer }) => {
        clearTimeout(timer);
        child.off('exit', onExit);
        resolve(answer);
      });
    });
  }
}
