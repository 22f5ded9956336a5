import { MINUTE, type Milliseconds } from '../../foundation/duration.ts';
import type { Purpose } from './framing.ts';
import { ADDRESS_COUNT, dataLength, EXCEPTION_FLAG, holdsBits, mostPerRead, type ReadRequest } from './request.ts';

/** No reply is expected this long after its request. It is twice the longest timeout that a device may have. */
export const LATEST_REPLY: Milliseconds = 2 * MINUTE;

interface Owed {
  readonly request: ReadRequest;
  readonly functionCode: number;
  readonly purpose: Purpose;
  /** A run of like requests is one entry, so that a dead unit costs little memory. */
  count: number;
  lastSent: number;
}

/**
 * Tells which request a reply answers where replies carry no id (RTU and ASCII).
 *
 * A reply shows only its unit, function and length. A unit answers in order or not at all, so a reply is credited to
 * the oldest request that it fits, and settles all before that one. Data counts only when that is the latest request.
 * A lost reply would leave its like in doubt for ever, so a probe of another length goes first to settle it.
 */
export class UnansweredRequests {
  readonly #byUnit = new Map<number, Owed[]>();
  readonly #now: () => Milliseconds;
  #latest: Owed | undefined;

  constructor(now: () => Milliseconds = () => performance.now()) {
    this.#now = now;
  }

  add(request: ReadRequest, functionCode: number, purpose: Purpose): void {
    const owed = this.#owedBy(request.unitId);
    const lastSent = this.#now();
    const last = owed.at(-1);
    if (last?.purpose === purpose && looksAlike(last.request, request)) {
      last.count++;
      last.lastSent = lastSent;
    } else owed.push({ request, functionCode, purpose, count: 1, lastSent });
    this.#latest = owed.at(-1);
  }

  probeBefore(request: ReadRequest): ReadRequest | undefined {
    const owed = this.#owedBy(request.unitId);
    const doubtful = owed.findLastIndex((entry) => looksAlike(entry.request, request));
    if (doubtful < 0) return undefined;
    const earlier = owed.slice(0, doubtful + 1);
    const last = owed[owed.length - 1];
    for (const count of probeCounts(request)) {
      const probe = { ...request, address: Math.min(request.address, ADDRESS_COUNT - count), count };
      // A device may ignore reads of one length, so a probe that went unanswered is followed by another kind.
      if (last.purpose === 'probe' && looksAlike(last.request, probe)) continue;
      if (!earlier.some((entry) => looksAlike(entry.request, probe))) return probe;
    }
    return request;
  }

  /** Whether a reply that starts with these three bytes fits any request. */
  expects(unitId: number, functionCode: number, byteCount: number): boolean {
    return this.#byUnit.get(unitId)?.some((entry) => fits(entry, functionCode, byteCount)) ?? false;
  }

  fitsLatest(unitId: number, functionCode: number, byteCount: number): boolean {
    return this.#latest?.request.unitId === unitId && fits(this.#latest, functionCode, byteCount);
  }

  forget(unitId: number): void {
    this.#byUnit.delete(unitId);
  }

  owesOne(unitId: number): boolean {
    const owed = this.#owedBy(unitId);
    return owed.length === 1 && owed[0].count === 1;
  }

  /** Credits a sound reply, and says whether it ends the wait for the latest request. */
  credit(unitId: number, functionCode: number, byteCount: number): boolean {
    const owed = this.#byUnit.get(unitId) ?? [];
    const oldest = owed.findIndex((entry) => fits(entry, functionCode, byteCount));
    if (oldest < 0) return false;
    owed.splice(0, oldest);
    const credited = owed[0];
    if (--credited.count === 0) owed.shift();

    const latest = this.#latest;
    if (latest?.request.unitId !== unitId || !fits(latest, functionCode, byteCount)) return false;
    const isCertain = credited === latest && credited.count === 0;
    // Neither an exception nor a probe's reply gives a value, so a likely match will do for them.
    return isCertain || latest.purpose === 'probe' || functionCode >= EXCEPTION_FLAG;
  }

  #owedBy(unitId: number): Owed[] {
    const owed = this.#byUnit.get(unitId) ?? [];
    this.#byUnit.set(unitId, owed);
    while (owed.length > 0 && this.#now() - owed[0].lastSent > LATEST_REPLY) owed.shift();
    return owed;
  }
}

/** Every length of reply, starting with those that a device is likeliest to serve. */
function* probeCounts({ table, count }: ReadRequest): Generator<number> {
  // Some devices will not give half of a 32-bit value.
  if (!holdsBits(table) && count > 2) yield 2;
  for (let probe = 1; probe <= mostPerRead(table); probe += holdsBits(table) ? 8 : 1) yield probe;
}

function looksAlike(one: ReadRequest, other: ReadRequest): boolean {
  return one.table === other.table && dataLength(one) === dataLength(other);
}

function fits(entry: Owed, functionCode: number, byteCount: number): boolean {
  if (functionCode === (entry.functionCode | EXCEPTION_FLAG)) return true;
  return functionCode === entry.functionCode && byteCount === dataLength(entry.request);
}
