import { MINUTE, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { Quality, type Reading } from '../frame.ts';
import { type PlannedRead, splitRead } from './plan.ts';
import type { ModbusPoint } from './point.ts';
import { PointDecoder } from './point-decoder.ts';
import type { Failure, Outcome, ReadRequest } from './request.ts';

export type Ask = (request: ReadRequest) => Promise<Outcome>;

const ILLEGAL_ADDRESS = 2;
/** What a device answers to a read that is longer than it allows. */
const ILLEGAL_VALUE = 3;
const FIRST_HOLD: Milliseconds = SECOND;
const LONGEST_HOLD: Milliseconds = MINUTE;
const FIRST_REJOIN: Milliseconds = MINUTE;
const LONGEST_REJOIN: Milliseconds = 30 * MINUTE;
const MOST_NAMES = 3;

/** One planned read. Where the device will not serve it whole, it becomes two smaller steps. */
export class ReadStep {
  readonly #read: PlannedRead;
  readonly #points: readonly ModbusPoint[];
  readonly #request: ReadRequest;
  readonly #decoders: readonly PointDecoder[];
  #parts: ReadStep[] | undefined;
  #refusal: Failure | undefined;
  #hasWorked = false;
  /** The whole read is not sent before this time. */
  #heldUntil = 0;
  #holds = 0;

  constructor(unitId: number, read: PlannedRead, points: readonly ModbusPoint[]) {
    this.#read = read;
    this.#points = points;
    this.#request = { unitId, table: read.table, address: read.address, count: read.count };
    this.#decoders = read.points.map((index) => new PointDecoder(points[index], index, read.address));
  }

  /** Fills in its points, and gives the first failure among them. */
  async run(ask: Ask, reading: Reading): Promise<Failure | undefined> {
    if (this.#holds === 0 || performance.now() >= this.#heldUntil) {
      const outcome = await ask(this.#request);
      if (outcome instanceof Uint8Array) {
        this.#decode(outcome, reading);
        this.#hasWorked = true;
        this.#parts = undefined;
        this.#holds = 0;
        return undefined;
      }
      if (outcome.exception !== ILLEGAL_ADDRESS && outcome.exception !== ILLEGAL_VALUE) {
        // Some devices ignore a read that covers an unused address.
        if (outcome.quality === 'timeout' && !outcome.isAssumed && !this.#hasWorked) this.#split(1);
        return this.#fail(outcome, reading);
      }
      if (!this.#split(0)) {
        this.#refusal = { ...outcome, problem: `${outcome.problem}, which holds ${this.#names()}` };
        this.#hold(FIRST_HOLD, LONGEST_HOLD);
      }
    }
    return this.#parts ? runSteps(this.#parts, ask, reading) : this.#fail(this.#refusal as Failure, reading);
  }

  #decode(data: Uint8Array, reading: Reading): void {
    const decoders = this.#decoders;
    for (let index = 0; index < decoders.length; index++) decoders[index].decode(data, reading);
  }

  #split(leastGap: number): boolean {
    const split = splitRead(this.#read, this.#points);
    if (!split || (split.gap < leastGap && !this.#parts)) return false;
    this.#parts ??= split.parts.map((part) => new ReadStep(this.#request.unitId, part, this.#points));
    this.#hold(FIRST_REJOIN, LONGEST_REJOIN);
    return true;
  }

  #hold(first: Milliseconds, longest: Milliseconds): void {
    this.#heldUntil = performance.now() + Math.min(longest, first * 2 ** this.#holds++);
  }

  #fail(failure: Failure, { values, quality }: Reading): Failure {
    for (const index of this.#read.points) {
      values[index] = Number.NaN;
      quality[index] = Quality[failure.quality];
    }
    return failure;
  }

  #names(): string {
    const names = this.#read.points.map((index) => `"${this.#points[index].name}"`);
    const more = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : '';
    return names.slice(0, MOST_NAMES).join(', ') + more;
  }
}

/** Runs the steps in order. The first that gets no answer goes last from now on, in case it alone is ignored. */
export async function runSteps(steps: ReadStep[], ask: Ask, reading: Reading): Promise<Failure | undefined> {
  let first: Failure | undefined;
  let unanswered: Failure | undefined;
  const order = steps.slice();
  for (let index = 0; index < order.length; index++) {
    const step = order[index];
    const failure = await step.run(ask, reading);
    first ??= failure;
    if (unanswered || failure?.quality !== 'timeout') continue;
    unanswered = failure;
    if (!failure.isAssumed) steps.push(...steps.splice(steps.indexOf(step), 1));
  }
  return unanswered ?? first;
}
