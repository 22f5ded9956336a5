import { formatDuration, type Milliseconds } from '../../foundation/duration.ts';
import { AbsentReplies } from './absent-replies.ts';
import { BusQueue } from './bus-queue.ts';
import { Line, type Wait, type Wire } from './line.ts';
import { gatewayFailure, Messages } from './messages.ts';
import type { Failure, Outcome, ReadRequest } from './request.ts';
import { UnitRecord } from './unit-record.ts';

export type { Wire };

export interface Terms {
  readonly unit?: UnitRecord;
  readonly retries?: number;
  /** The least quiet on the bus before each request. */
  readonly pause?: Milliseconds;
  /** After waiting this long, the read may take the bus from a unit whose reply is overdue. By default it never does. */
  readonly slack?: Milliseconds;
}

/** For one read, with its probes. The next read takes up where these left off. */
const MOST_EXCHANGES = 6;
/** A connection is taken for dead once every unit on it has missed this many replies with not a byte heard. */
const MISSES_OF_A_DEAD_CONNECTION = 2;

/** One bus. It sends one request at a time, in order of asking, and settles each in bounded time. */
export class ModbusLink {
  readonly wire: Wire;
  readonly #line: Line;
  readonly #queue = new BusQueue();
  readonly #absent = new AbsentReplies();
  readonly #messages = new Messages();
  readonly #records = new Set<UnitRecord>();
  /** The record of the latest request to each unit id. */
  readonly #asked = new Map<number, UnitRecord>();
  readonly #missesSinceHeard = new Map<number, number>();
  #missesCountedFrom = 0;
  /** The unit that last left the bus unanswered. A gateway may go on waiting for it, and delay the next read. */
  #leaver: UnitRecord | undefined;

  constructor(wire: Wire) {
    this.wire = wire;
    this.#line = new Line(wire, {
      onNoise: () => this.#absent.heardNoise(),
      onLost: (failure) => {
        this.#missesSinceHeard.clear();
        this.#absent.lost(failure);
      },
    });
    wire.framing.onDropped = (frame) => {
      const unit = this.#asked.get(frame[0]);
      if (unit) unit.faults.late++;
      this.#absent.heard(frame);
    };
  }

  get deadUnits(): number {
    return this.#records.values().reduce((count, unit) => count + Number(unit.isDead), 0);
  }

  /** Never rejects. The timeout leaves out the wait for the bus, and the time that the bytes take on a serial line. */
  async read(request: ReadRequest, timeout: Milliseconds, terms: Terms = {}): Promise<Outcome> {
    const { unit = this.#asked.get(request.unitId) ?? new UnitRecord(), pause = 0, slack = Infinity } = terms;
    const { port } = this.#line;
    this.#records.add(unit);
    this.#asked.set(request.unitId, unit);
    const isWholeWait = unit.isDead && unit.claimWholeWait(timeout, this.deadUnits);
    let retries = unit.misses === 0 ? (terms.retries ?? 0) : 0;
    let keepsBus = isWholeWait;
    // A whole wait has its own share of the bus.
    if (!isWholeWait) unit.cost = 0;
    const mayEnd = (heardNoise: boolean): boolean => {
      if (heardNoise && unit.slowest !== undefined) return true;
      return !keepsBus && (unit.misses > 0 ? this.#queue.isWanted : this.#queue.isOverdue);
    };

    for (;;) {
      const wait = { timeout, usual: unit.usualWait, mayEnd };
      const queued = this.#queue.take(unit.isDead ? Infinity : slack);
      if (queued) await queued;
      const start = performance.now();
      const wasOpen = port.isOpen;
      let outcome = await this.#attempt(request, unit, wait, pause);
      // Devices and routers drop idle connections, which shows only on use.
      if (wasOpen && !port.isOpen && isNoLink(outcome)) outcome = await this.#attempt(request, unit, wait, pause);
      if (!isWholeWait) unit.cost += this.#queue.delaySince(start);
      if (this.#leaver && outcome !== 'left') this.#leaver.cost += performance.now() - start;
      this.#leaver = outcome === 'left' ? unit : undefined;
      this.#queue.release();

      if (outcome === 'left') {
        const failure = await this.#listenOn(request, unit, timeout);
        keepsBus = !failure;
        if (!failure) continue;
        outcome = failure;
      }
      if (outcome instanceof Uint8Array) return outcome;
      if ((outcome.quality !== 'timeout' && outcome.quality !== 'bad-reply') || retries-- === 0) return outcome;
    }
  }

  /** The unit is polled no more, so it neither counts as dead nor speaks for a connection that is. */
  forget(unit: UnitRecord): void {
    this.#records.delete(unit);
    for (const [unitId, asked] of this.#asked) if (asked === unit) this.#asked.delete(unitId);
  }

  /** Settles every waiting request as `no-link`. */
  async close(): Promise<void> {
    await this.#line.port.close();
    await this.#queue.emptied();
  }

  async #attempt(request: ReadRequest, unit: UnitRecord, wait: Wait, pause: Milliseconds): Promise<Outcome | 'left'> {
    const line = this.#line;
    if (!line.port.isOpen) await line.port.open(wait.timeout);
    for (let exchanges = 0; exchanges < MOST_EXCHANGES; exchanges++) {
      const silence = line.silenceDue(pause);
      if (silence > 0 && !(await line.awaitSilence(silence, wait.timeout))) {
        unit.faults.damaged++;
        return {
          quality: 'bad-reply',
          problem: 'the line is never silent; look for a second master or a wiring fault',
        };
      }
      if (!line.port.isOpen) return { quality: 'no-link', problem: line.port.problem };

      const probe = this.wire.framing.probeBefore(request);
      const asked = probe ?? request;
      const ending = await line.exchange(asked, this.#messages.build(asked), probe ? 'probe' : 'read', wait);
      if (ending === 'repeat') continue;
      if (ending === 'left') return ending;
      if (ending === 'silent') return this.#silent(request, unit, wait.timeout);
      if (ending === 'damaged') {
        const problem = `a damaged reply came for unit ${request.unitId}; check the baud rate, parity and wiring`;
        return failed(unit, { quality: 'bad-reply', problem });
      }
      if (!Buffer.isBuffer(ending)) return failed(unit, ending);

      const unreached = gatewayFailure(asked, ending);
      if (unreached) return failed(unit, unreached);
      unit.answered(line.lastWait);
      if (probe) continue;
      const outcome = this.#messages.parse(request, ending);
      if ('quality' in outcome) unit.faults[outcome.quality === 'refused' ? 'exceptions' : 'damaged']++;
      return outcome;
    }
    return { quality: 'bad-reply', problem: `replies from unit ${request.unitId} may belong to earlier requests` };
  }

  /** Waits out the timeout off the bus. No failure means that the unit may be only slow, and should be asked again. */
  async #listenOn(request: ReadRequest, unit: UnitRecord, timeout: Milliseconds): Promise<Failure | undefined> {
    const start = performance.now() - this.#line.lastWait;
    // A slow reply that collides with a neighbour's is heard as noise.
    const heedsNoise = unit.slowest === undefined && unit.misses === 0;
    const sign = await this.#absent.listen(request.unitId, start + timeout - performance.now(), heedsNoise);
    if (sign === 'silent') return this.#silent(request, unit, timeout);
    if (sign === 'noise') return undefined;
    if (!Buffer.isBuffer(sign)) return sign;
    const unreached = gatewayFailure(request, sign);
    if (unreached) return failed(unit, unreached);
    unit.answered(performance.now() - start);
    return undefined;
  }

  #silent({ unitId }: ReadRequest, unit: UnitRecord, timeout: Milliseconds): Failure {
    const problem = `no reply from unit ${unitId} within ${formatDuration(timeout)}`;
    if (!this.wire.characterTime) {
      if (this.#line.lastHeard !== this.#missesCountedFrom) this.#missesSinceHeard.clear();
      this.#missesCountedFrom = this.#line.lastHeard;
      const misses = (id: number): number => this.#missesSinceHeard.get(id) ?? 0;
      this.#missesSinceHeard.set(unitId, misses(unitId) + 1);
      if (this.#asked.keys().every((id) => misses(id) >= MISSES_OF_A_DEAD_CONNECTION)) this.#line.port.drop(problem);
    }
    return failed(unit, { quality: 'timeout', problem });
  }
}

function isNoLink(outcome: Outcome | 'left'): boolean {
  return outcome !== 'left' && 'quality' in outcome && outcome.quality === 'no-link';
}

/** A lost link is no fault of the unit's. */
function failed(unit: UnitRecord, failure: Failure): Failure {
  if (failure.quality === 'no-link') return failure;
  unit.faults[failure.quality === 'timeout' ? 'timeouts' : 'damaged']++;
  unit.missed();
  return failure;
}
