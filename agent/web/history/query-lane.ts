import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import { createInterface } from 'node:readline';
import { formatDuration, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { InputError, OperationError } from '../../../foundation/errors.ts';
import { selfCommand } from '../../self-command.ts';
import type { Queries } from './queries.ts';

const HEAP_MIB = 192;
const MOST_WAITING = 32;
/** A query whose asker has gone gets this long to end, since a new process would cost more than most queries do. */
const GRACE: Milliseconds = 300;

export interface LaneOptions {
  readonly command?: [file: string, args: string[]];
  readonly longest?: Milliseconds;
  readonly keptFor?: Milliseconds;
}

/** Runs at the lowest priority. Its `close` event tells of every failure. */
export function spawnLow(command: [file: string, args: string[]], signal: AbortSignal): ChildProcessWithoutNullStreams {
  const env = { ...process.env, NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` };
  const child = spawn(...command, { env, signal, killSignal: 'SIGKILL' }).on('error', () => {});
  if (!child.pid) throw new OperationError('No process could be started to read the history. Try again.');
  setPriority(child.pid, constants.priority.PRIORITY_LOW);
  child.stdin.on('error', () => {});
  child.stderr.resume();
  return child;
}

/** JSON may hold Unicode's line and paragraph separators as they are, but readline ends a line at either. */
export const jsonLine = (value: unknown): string =>
  JSON.stringify(value).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');

interface Job {
  readonly line: string;
  readonly signal: AbortSignal;
  resolve(json: string): void;
  reject(error: unknown): void;
}

/** Puts queries, one at a time, to a process that starts when needed and is ended when it has been idle a while. */
export class QueryLane {
  readonly #options: Required<LaneOptions>;
  readonly #stopped: AbortSignal;
  #waiting: Job[] = [];
  #running?: Job;
  #child?: ChildProcessWithoutNullStreams;
  /** Ends the process: when its query is overdue or abandoned, or when it is idle. */
  #timer?: NodeJS.Timeout;

  constructor(dataDir: string, stopped: AbortSignal, options: LaneOptions = {}) {
    this.#options = {
      command: selfCommand(['query', dataDir]),
      longest: 25 * SECOND,
      keptFor: 30 * SECOND,
      ...options,
    };
    this.#stopped = stopped;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** The answer as JSON text, which the agent need not parse. */
  text<Name extends keyof Queries>(
    name: Name,
    query: Parameters<Queries[Name]>[1],
    signal: AbortSignal,
  ): Promise<string> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      if (this.#waiting.length >= MOST_WAITING)
        throw new OperationError('Too many queries are waiting. Try again shortly.');
      const job = { line: `${jsonLine([name, query])}\n`, signal, resolve, reject };
      signal.addEventListener('abort', () => {
        reject(new OperationError('The client has gone.'));
        this.#waiting = this.#waiting.filter((other) => other !== job);
        if (this.#running === job) this.#endIn(GRACE);
      });
      this.#waiting.push(job);
      this.#next();
    });
  }

  async ask<Name extends keyof Queries>(
    name: Name,
    query: Parameters<Queries[Name]>[1],
    signal: AbortSignal,
  ): Promise<ReturnType<Queries[Name]>> {
    return JSON.parse(await this.text(name, query, signal));
  }

  #next(): void {
    if (this.#running) return;
    const job = this.#waiting.shift();
    this.#endIn(job ? this.#options.longest : this.#options.keptFor);
    if (!job) return;
    try {
      this.#stopped.throwIfAborted();
      this.#child ??= this.#start();
      this.#child.stdin.write(job.line);
      this.#running = job;
    } catch (error) {
      job.reject(error);
      this.#next();
    }
  }

  #start(): ChildProcessWithoutNullStreams {
    const child = spawnLow(this.#options.command, this.#stopped);
    // The end of a dying process's output may be half a line.
    let hasEnded = false;
    child.stdout.on('end', () => {
      hasEnded = true;
    });
    createInterface({ input: child.stdout }).on('line', (line) => {
      if (this.#child !== child || hasEnded) return;
      const json = line.slice(1);
      if (line[0] === '=') this.#running?.resolve(json);
      else this.#running?.reject(new (line[0] === '?' ? InputError : OperationError)(json));
      this.#running = undefined;
      this.#next();
    });
    return child.on('close', () => {
      if (this.#child === child)
        this.#end(`Reading the history failed (${child.signalCode ?? `exit code ${child.exitCode}`}).`);
    });
  }

  #endIn(delay: Milliseconds): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#end(`The query took more than ${formatDuration(delay)}.`), delay).unref();
  }

  #end(reason: string): void {
    this.#child?.kill('SIGKILL');
    this.#running?.reject(new OperationError(`${reason} Try fewer points or a shorter range.`));
    this.#child = this.#running = undefined;
    if (this.#waiting.length > 0) this.#next();
  }
}
