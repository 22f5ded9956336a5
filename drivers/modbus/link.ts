import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration, type Milliseconds } from '../../foundation/duration.ts';
import { type Connect, Port } from '../ports/port.ts';
import type { Framing, Purpose } from './framing.ts';
import { Messages } from './messages.ts';
import { dataLength, type Failure, type Outcome, type ReadRequest } from './request.ts';
import type { LineSpeed } from './wire-time.ts';

export interface Wire extends LineSpeed {
  readonly connect: Connect;
  readonly framing: Framing;
}

/** The serial line specification asks for 3.5 characters of silence, and 1.75 ms above 19,200 baud. */
const SILENT_CHARACTERS = 3.5;
const LEAST_SILENCE: Milliseconds = 1.75;
/** The bytes of a reply besides its data. */
const REPLY_OVERHEAD = 5;
/** For one read. The next read takes up where these left off. */
const MOST_PROBES = 4;
/** A connection is taken for dead once every unit on it has missed this many replies with not a byte heard. */
const MISSES_OF_A_DEAD_CONNECTION = 2;

/** One bus. It sends one request at a time, in order of asking, and settles each in bounded time. */
export class ModbusLink {
  readonly #port: Port;
  readonly #framing: Framing;
  readonly #characterTime: Milliseconds;
  readonly #messages = new Messages();
  readonly #units = new Set<number>();
  readonly #missesSinceHeard = new Map<number, number>();
  #queue: Promise<unknown> = Promise.resolve();
  #settle: ((result: Buffer | Failure) => void) | undefined;
  #heardNoise = false;
  #lastHeard = 0;

  constructor({ connect, framing, characterTime = 0 }: Wire) {
    this.#framing = framing;
    this.#characterTime = characterTime;
    this.#port = new Port(connect, {
      onBytes: (bytes) => this.#receive(bytes),
      onLost: (problem) => {
        framing.reset();
        this.#missesSinceHeard.clear();
        this.#settle?.({ quality: 'no-link', problem });
      },
    });
  }

  /** Never rejects. The timeout leaves out the wait for the bus, and the time that the bytes take on a serial line. */
  read(request: ReadRequest, timeout: Milliseconds): Promise<Outcome> {
    this.#units.add(request.unitId);
    const outcome = this.#queue.then(async () => {
      const wasOpen = this.#port.isOpen;
      const first = await this.#attempt(request, timeout);
      // Devices and routers drop idle connections, which shows only on use.
      const wasStale = wasOpen && !this.#port.isOpen && 'quality' in first && first.quality === 'no-link';
      return wasStale ? this.#attempt(request, timeout) : first;
    });
    this.#queue = outcome;
    return outcome;
  }

  /** Settles every waiting request as `no-link`. */
  async close(): Promise<void> {
    await this.#port.close();
    await this.#queue;
  }

  async #attempt(request: ReadRequest, timeout: Milliseconds): Promise<Outcome> {
    if (!this.#port.isOpen && !(await this.#port.open(timeout))) return this.#noLink();
    for (let probes = 0; ; probes++) {
      const probe = this.#framing.probeBefore(request);
      if (!probe) break;
      if (probes === MOST_PROBES) {
        return { quality: 'bad-reply', problem: `replies from unit ${request.unitId} may belong to earlier requests` };
      }
      const probed = await this.#exchange(probe, timeout, 'probe');
      if (!Buffer.isBuffer(probed)) return probed;
    }
    const reply = await this.#exchange(request, timeout, 'read');
    return Buffer.isBuffer(reply) ? this.#messages.parse(request, reply) : reply;
  }

  async #exchange(request: ReadRequest, timeout: Milliseconds, purpose: Purpose): Promise<Buffer | Failure> {
    if (this.#characterTime > 0 && !(await this.#awaitSilence(timeout))) {
      return { quality: 'bad-reply', problem: 'the line is never silent; look for a second master or a wiring fault' };
    }
    if (!this.#port.isOpen) return this.#noLink();

    const bytes = this.#framing.wrap(request, this.#messages.build(request), purpose);
    const onTheWire = (bytes.length + REPLY_OVERHEAD + dataLength(request)) * this.#characterTime;
    return new Promise((resolve) => {
      const settle = (result: Buffer | Failure): void => {
        clearTimeout(timer);
        this.#settle = undefined;
        resolve(result);
      };
      // After a stall timers run before I/O, so a reply that has already arrived gets one turn to be read.
      const expire = (): void => void setImmediate(() => this.#settle === settle && this.#giveUp(request, timeout));
      const timer = setTimeout(expire, Math.ceil(timeout + onTheWire));
      this.#settle = settle;
      this.#heardNoise = false;
      this.#port.write(bytes);
    });
  }

  async #awaitSilence(timeout: Milliseconds): Promise<boolean> {
    const silence = Math.max(LEAST_SILENCE, SILENT_CHARACTERS * this.#characterTime);
    const deadline = performance.now() + silence + timeout;
    while (this.#port.isOpen) {
      const now = performance.now();
      const remaining = this.#lastHeard + silence - now;
      if (remaining <= 0) break;
      if (now > deadline) return false;
      await sleep(Math.ceil(remaining));
    }
    return true;
  }

  #receive(bytes: Buffer): void {
    this.#lastHeard = performance.now();
    if (this.#missesSinceHeard.size > 0) this.#missesSinceHeard.clear();
    const received = this.#framing.receive(bytes);
    if (received === 'noise') this.#heardNoise = true;
    else if (received === 'broken') {
      const problem = 'the connection carried bytes that are not Modbus TCP';
      this.#settle?.({ quality: 'bad-reply', problem });
      this.#port.drop(problem);
    } else if (Buffer.isBuffer(received)) this.#settle?.(received);
  }

  #giveUp({ unitId }: ReadRequest, timeout: Milliseconds): void {
    if (this.#heardNoise) {
      const problem = `a damaged reply came for unit ${unitId}; check the baud rate, parity and wiring`;
      this.#settle?.({ quality: 'bad-reply', problem });
      return;
    }
    const problem = `no reply from unit ${unitId} within ${formatDuration(timeout)}`;
    this.#settle?.({ quality: 'timeout', problem });
    if (this.#characterTime > 0) return;
    const misses = (unit: number): number => this.#missesSinceHeard.get(unit) ?? 0;
    this.#missesSinceHeard.set(unitId, misses(unitId) + 1);
    if (this.#units.values().every((unit) => misses(unit) >= MISSES_OF_A_DEAD_CONNECTION)) this.#port.drop(problem);
  }

  #noLink(): Failure {
    return { quality: 'no-link', problem: this.#port.problem };
  }
}
