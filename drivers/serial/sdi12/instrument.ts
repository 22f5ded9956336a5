import { type Instrument, Quality } from '../../frame.ts';
import { type FieldPoint, fieldValue, numberedFields, setValue } from '../fields.ts';
import { missingReading } from '../format.ts';
import { Rest } from '../rest.ts';
import { Failure, type Recorder, type Sensor } from './recorder.ts';

export interface Sdi12Point extends FieldPoint {
  readonly field: number;
  /** In place of the device's. */
  readonly measurement?: string;
}

export interface Sdi12Device extends Sensor {
  readonly measurement: string;
  readonly points: readonly Sdi12Point[];
}

/** The protocol has no way to say "no value", and sensors commonly send these. */
const USUAL_SENTINELS: readonly number[] = [-9999, -99_999, -9_999_999, 9_999_999];

export function measurementsOf({ points, measurement }: Sdi12Device): Map<string, Sdi12Point[]> {
  return Map.groupBy(points, (point) => point.measurement ?? measurement);
}

export function sdi12Instrument(recorder: Recorder, device: Sdi12Device): Instrument {
  const { points, address, timeout, retries } = device;
  const measurements = measurementsOf(device);
  const rest = new Rest();
  recorder.sensorCount++;
  return {
    points,
    release: () => void recorder.sensorCount--,
    async poll() {
      const resting = rest.reading;
      if (resting) return resting;
      const reading = missingReading(points.length, Quality.refused);
      let problem: string | undefined;
      for (const [measurement, wanted] of measurements) {
        const values = await recorder.measure(device, measurement);
        for (const point of wanted) {
          const index = points.indexOf(point);
          if (values instanceof Failure) {
            reading.quality[index] = values.quality;
            problem ??= values.problem;
          } else if (point.field > values.length) {
            problem ??= `sensor ${address} gives ${values.length} values for ${measurement}, so none is number ${point.field}`;
          } else {
            const isSentinel = USUAL_SENTINELS.includes(Number(values[point.field - 1]));
            setValue(reading, index, isSentinel ? Number.NaN : fieldValue(point, numberedFields(values)));
          }
        }
      }
      const result = { ...reading, problem };
      if (recorder.sensorCount > 1) rest.note(result, measurements.size * (retries + 1) * timeout);
      return result;
    },
  };
}
