import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import type { Socket } from 'node:net';
import { constants, setPriority } from 'node:os';
import { crc32 } from 'node:zlib';
import { type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { OperationError } from '../../../foundation/errors.ts';
import { selfCommand } from '../../self-command.ts';
import { type FetchQuery, MOST_PAGE_BYTES, type Page, type PageRequest } from './messages.ts';

/** A request is answered within this time, with whatever is ready. */
const LONGEST_HOLD: Milliseconds = SECOND;
const HEAP_MIB = 256;
const KEPT_OF_STDERR = 2000;

/** One export under way. A child at the lowest priority packs it, and blocks on its pipe until a page is taken. */
export class Transfer {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  /** The stream from `#offset` on. `#crc` covers what came before. */
  #held = Buffer.alloc(0);
  #offset = 0;
  #crc = 0;
  #wanted = 0;
  #stderr = '';
  #hasEnded = false;

  constructor(dataDir: string, query: FetchQuery) {
    const env = { ...process.env, NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` };
    const child = spawn(...selfCommand(['fleet', 'pack-readings', dataDir, JSON.stringify(query)]), { env });
    this.#child = child;
    child.on('error', ({ message }) => {
      this.#stderr = `Its process could not run: ${message}.`;
    });
    child.on('close', () => {
      this.#hasEnded = true;
      this.#changes.emit('change');
    });
    if (!child.pid) return;
    setPriority(child.pid, constants.priority.PRIORITY_LOW);
    // The agent's exit waits for none of this, and the child ends when it finds its pipes closed.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as Socket).unref();
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(0, KEPT_OF_STDERR);
    });
    child.stdout.on('data', (bytes: Buffer) => {
      this.#held = Buffer.concat([this.#held, bytes]);
      this.#advance();
      this.#changes.emit('change');
    });
  }

  /** A service that restarts signals the child as well as the agent. That is no failure of the export. */
  get wasInterrupted(): boolean {
    return this.#child.signalCode === 'SIGTERM' || this.#child.signalCode === 'SIGINT';
  }

  /** Asking twice gives the same bytes: they are let go only when a later offset shows that they arrived. */
  async page({ offset, crc, bytes }: PageRequest): Promise<Page> {
    this.#wanted = Math.max(this.#wanted, offset);
    this.#advance();
    const signal = AbortSignal.timeout(LONGEST_HOLD);
    while (!this.#hasEnded && this.#held.length <= bytes && !signal.aborted) {
      await once(this.#changes, 'change', { signal }).catch(() => {});
    }
    if (this.wasInterrupted) return { state: 'preparing' };
    const lines = this.#stderr.split('\n').filter(Boolean);
    if (this.#hasEnded && this.#child.exitCode !== 0) {
      const isWorded = this.#child.signalCode === null && lines.length > 0;
      throw new OperationError(isWorded ? lines[0] : 'The export was cut short. Try fewer points or a shorter range.');
    }
    if (!this.#hasEnded && this.#held.length === 0) return { state: 'preparing' };
    if (offset !== this.#offset || crc !== this.#crc) return { state: 'changed' };
    const data = this.#held.subarray(0, bytes).toString('base64');
    return this.#hasEnded && this.#held.length <= bytes
      ? { state: 'last', data, notes: lines }
      : { state: 'more', data };
  }

  stop(): void {
    this.#child.kill('SIGKILL');
    this.#child.stdout?.destroy();
  }

  #advance(): void {
    const passed = this.#held.subarray(0, this.#wanted - this.#offset);
    this.#crc = crc32(passed, this.#crc);
    this.#offset += passed.length;
    this.#held = this.#held.subarray(passed.length);
    if (this.#held.length > MOST_PAGE_BYTES) this.#child.stdout?.pause();
    else this.#child.stdout?.resume();
  }
}
