import type { Milliseconds } from '../../foundation/duration.ts';
import { type Instrument, Quality, type Reading } from '../frame.ts';
import type { ModbusLink } from './link.ts';
import { type PlannedRead, planReads, type ReadLimits } from './plan.ts';
import type { ModbusPoint } from './point.ts';
import { type Ask, ReadStep, runSteps } from './read-step.ts';
import type { Failure } from './request.ts';
import { UnitRecord } from './unit-record.ts';
import { type LineSpeed, spareBytes } from './wire-time.ts';

export interface ModbusDevice extends ReadLimits {
  readonly unitId: number;
  readonly timeout: Milliseconds;
  readonly points: readonly ModbusPoint[];
  /** The interval between polls, if they are regular. */
  readonly every?: Milliseconds;
  readonly retries?: number;
  readonly pause?: Milliseconds;
}

/** The reads of one poll, until the device refuses one. */
export function plannedReads(device: ModbusDevice, speed: LineSpeed): PlannedRead[] {
  return planReads(device.points, { ...device, spareBytes: spareBytes(speed, device.pause) });
}

export function modbusInstrument(link: ModbusLink, device: ModbusDevice): Instrument {
  const { unitId, timeout, points, retries, pause, every = Infinity } = device;
  const steps = plannedReads(device, link.wire).map((read) => new ReadStep(unitId, read, points));
  const unit = new UnitRecord();
  const terms = { unit, retries, pause, slack: every / 2 };
  let lastFailure: Failure | undefined;
  let probing: Promise<Reading> | undefined;

  async function readAll(): Promise<Reading> {
    const reading = { values: new Float64Array(points.length), quality: new Uint8Array(points.length) };
    let unreachable: Failure | undefined;
    const ask: Ask = async (request) => {
      if (unreachable) return unreachable;
      const outcome = await link.read(request, timeout, terms);
      if (outcome instanceof Uint8Array) return outcome;
      lastFailure = outcome;
      const endsPoll = outcome.quality === 'timeout' || outcome.quality === 'no-link' || unit.isDead;
      if (endsPoll) unreachable = { ...outcome, isAssumed: true };
      return outcome;
    };
    const failure = await runSteps(steps, ask, reading);
    return failure ? { ...reading, problem: failure.problem } : reading;
  }

  function unread({ quality, problem }: Failure): Reading {
    const values = new Float64Array(points.length).fill(Number.NaN);
    return { values, quality: new Uint8Array(points.length).fill(Quality[quality]), problem };
  }

  /** A dead unit gives a frame in each slot: a probe that outlasts half of one goes on in the background. */
  async function pollDead(failure: Failure): Promise<Reading> {
    if (probing || unit.isResting(link.deadUnits)) return unread(failure);
    probing = readAll().finally(() => {
      probing = undefined;
    });
    if (every === Infinity) return probing;
    const slotEnding = Promise.withResolvers<undefined>();
    const timer = setTimeout(() => slotEnding.resolve(undefined), every / 2);
    const reading = await Promise.race([probing, slotEnding.promise]);
    clearTimeout(timer);
    return reading ?? unread(failure);
  }

  return {
    points,
    poll: () => (lastFailure && (unit.isDead || probing) ? pollDead(lastFailure) : readAll()),
    faults: () => ({ ...unit.faults }),
    release: () => void Promise.resolve(probing).then(() => link.forget(unit)),
  };
}
