import { spawn } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import { createInterface } from 'node:readline';
import { formatDuration, HOUR, type Milliseconds } from '../../foundation/duration.ts';
import { OperationError } from '../../foundation/errors.ts';
import { selfCommand } from '../self-command.ts';
import type { Job, Message, Outcome } from './job.ts';

const HEAP_MIB = 256;
const KEPT_OF_STDERR = 2000;

export interface TrainerOptions {
  readonly command?: [file: string, args: string[]];
  /** A process that reports no progress for this long has hung. It is real time, whatever the agent's clock. */
  readonly longestSilence?: Milliseconds;
}

export interface Order {
  /** Called when its turn comes, so that the job is up to date. */
  job(): Job;
  onProgress(share: number): void;
  /** Ends the process, or gives up the turn. */
  readonly signal: AbortSignal;
}

export interface Trainer {
  run(order: Order): Promise<Outcome>;
}

/** Runs each job in a process of its own at the lowest priority, one at a time. */
export function createTrainer(options: TrainerOptions = {}): Trainer {
  let last: Promise<unknown> = Promise.resolve();
  return {
    run(order) {
      const outcome = last.then(() => runProcess(order, options));
      last = outcome.catch(() => {});
      return outcome;
    },
  };
}

async function runProcess({ job, onProgress, signal }: Order, options: TrainerOptions): Promise<Outcome> {
  const { command = selfCommand(['learn']), longestSilence = HOUR } = options;
  signal.throwIfAborted();
  const request = JSON.stringify(job());
  const env = { ...process.env, NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` };
  const child = spawn(...command, { env, signal, killSignal: 'SIGKILL' });
  let outcome: Outcome | undefined;
  let failure: string | undefined;
  let complaint = '';
  const closed = new Promise((resolve) => child.on('close', resolve));
  child.on('error', (error) => {
    failure ??= `its process could not run (${error.message})`;
  });
  const watchdog = setTimeout(() => {
    failure = `it made no progress for ${formatDuration(longestSilence)}`;
    child.kill('SIGKILL');
  }, longestSilence);

  if (child.pid) {
    setPriority(child.pid, constants.priority.PRIORITY_LOW);
    // The exit says why a process did not read its job.
    child.stdin.on('error', () => {}).end(request);
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      complaint = (complaint + text).slice(0, KEPT_OF_STDERR);
    });
    createInterface({ input: child.stdout }).on('line', (line) => {
      const message = parseMessage(line);
      watchdog.refresh();
      outcome ??= message.outcome;
      if (message.share !== undefined) onProgress(message.share);
    });
  }
  await closed;
  clearTimeout(watchdog);

  if (outcome) return outcome;
  if (complaint.includes('heap out of memory')) failure ??= `it needs more than ${HEAP_MIB} MiB. Use fewer inputs`;
  if (child.signalCode) failure ??= `its process was ended by ${child.signalCode}`;
  const [firstLine] = complaint.trim().split('\n');
  throw new OperationError(failure ?? (firstLine.replace(/\.$/, '') || `its process exited with ${child.exitCode}`));
}

/** A killed process may leave half a line. */
function parseMessage(line: string): Message {
  try {
    return JSON.parse(line);
  } catch {
    return {};
  }
}
