import type { Milliseconds } from '../../foundation/duration.ts';
import { type Instrument, Quality, type Reading } from '../frame.ts';
import type { ModbusLink } from './link.ts';
import { planReads } from './plan.ts';
import type { ModbusPoint } from './point.ts';
import { PointDecoder } from './point-decoder.ts';
import type { Failure, Outcome, ReadRequest } from './request.ts';

export interface ModbusDevice {
  readonly unitId: number;
  readonly timeout: Milliseconds;
  readonly points: readonly ModbusPoint[];
}

interface Step {
  readonly request: ReadRequest;
  readonly decoders: readonly PointDecoder[];
}

export function modbusInstrument(link: ModbusLink, { unitId, timeout, points }: ModbusDevice): Instrument {
  let steps: readonly Step[] = planReads(points).map(({ points: indices, ...span }) => ({
    request: { unitId, ...span },
    decoders: indices.map((index) => new PointDecoder(points[index], index, span.address)),
  }));

  async function poll(): Promise<Reading> {
    const reading = { values: new Float64Array(points.length), quality: new Uint8Array(points.length) };
    let problem: string | undefined;
    let unreachable: Failure | undefined;
    for (const step of steps) {
      const outcome: Outcome = unreachable ?? (await link.read(step.request, timeout));
      if (outcome instanceof Uint8Array) {
        for (const decoder of step.decoders) decoder.decode(outcome, reading);
        continue;
      }
      for (const { index } of step.decoders) {
        reading.values[index] = Number.NaN;
        reading.quality[index] = Quality[outcome.quality];
      }
      problem ??= outcome.problem;
      if (!unreachable && (outcome.quality === 'timeout' || outcome.quality === 'no-link')) {
        // A dead unit costs the bus one timeout a poll. The read goes last from now on, in case it alone is ignored.
        unreachable = outcome;
        steps = [...steps.filter((other) => other !== step), step];
      }
    }
    return problem === undefined ? reading : { ...reading, problem };
  }

  return { points, poll };
}
